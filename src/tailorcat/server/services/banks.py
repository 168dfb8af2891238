"""Stored banks: importing, editing, and what their closed exams have taught."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from django.contrib.auth.models import User
from django.db.models import Max, QuerySet
from django.utils.translation import gettext as _

from tailorcat import limits
from tailorcat.bank import Bank, Item
from tailorcat.content import Question
from tailorcat.errors import UserError
from tailorcat.models.joint.evidence import Evidence
from tailorcat.models.joint.final import bank_knowing
from tailorcat.server.models import Entry, Media, QuestionBank, Revision
from tailorcat.server.services.writing import writing
from tailorcat.server.stored import item_to_json

LEARNED = "a", "b", "c", "se_a", "se_b", "se_c", "answers", "evidence"
STATISTICS = *LEARNED, "d", "p_value", "item_total", "local_discrimination"


def store(owner: User, bank: Bank, *, name: str = "", source: str = "", draft: bool = False) -> QuestionBank:
    remarks = [
        {"where": remark.where, "reason": remark.reason, "skipped": skipped}
        for skipped, found in ((True, bank.skipped), (False, bank.notes))
        for remark in found
    ]
    contents = [item_to_json(item) for item in bank]
    with writing():
        stored = QuestionBank.objects.create(
            owner=owner, name=(name or bank.name)[:200], remarks=remarks, source=source, draft=draft
        )
        Revision.objects.bulk_create(Revision(bank=stored, position=n, data=data) for n, data in enumerate(contents))
        add_media(stored, bank.media)
    return stored


def add_media(bank: QuestionBank, files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        Media.objects.get_or_create(bank=bank, name=name, defaults={"data": data})


def in_use(bank: QuestionBank) -> QuerySet[Revision]:
    """The revisions that a new test would get."""
    return bank.revisions.filter(current=True, retired=False).order_by("position")


def add(bank: QuestionBank, item: Item) -> Revision:
    with writing():
        limits.ITEMS.check(in_use(bank).count() + 1, bank.name)
        if any(data["id"] == item.id for data in bank.revisions.filter(current=True).values_list("data", flat=True)):
            raise UserError(_("This bank already has a question with the id “%s”. Choose another.") % item.id)
        last = bank.revisions.aggregate(last=Max("position"))["last"]
        return Revision.objects.create(bank=bank, position=0 if last is None else last + 1, data=item_to_json(item))


def revise(old: Revision, item: Item, *, current: bool = True) -> Revision:
    """Store an edit. Published tests keep the revision that they have. A new wording or key starts a new item."""
    item = replace(item, id=old.item.id)
    new = Revision(bank_id=old.bank_id, position=old.position, retired=old.retired, current=current)
    if _as_asked(item.question) == _as_asked(old.item.question):
        new.lineage = old.lineage
    else:
        item = replace(item, **{name: getattr(Item(item.id), name) for name in STATISTICS})
    new.data = item_to_json(item)
    with writing():
        if current and not Revision.objects.filter(pk=old.pk, current=True).update(current=False):
            raise UserError(_("This question was changed while you were editing it. Open it again."))
        new.save()
    return new


def retire(revision: Revision, retired: bool = True) -> None:
    """Keep a question out of tests published from now on, or let it back in."""
    with writing():
        Revision.objects.filter(bank_id=revision.bank_id, position=revision.position).update(retired=retired)


def _as_asked(question: Question | None) -> Question | None:
    """All of a question that bears on how hard it is."""
    if question is None:
        return None
    options = tuple(replace(option, feedback=None, pinned=False) for option in question.options)
    return replace(question, options=options, feedback=None, shuffle=True)


def without_absent_enemies(items: Sequence[Item], name: str) -> Bank:
    present = {item.id for item in items}
    kept = (
        replace(item, enemies=tuple(enemy for enemy in item.enemies if enemy in present)) if item.enemies else item
        for item in items
    )
    return Bank(tuple(kept), name)


def as_learned(bank: QuestionBank, revisions: Sequence[Revision]) -> Bank:
    """These revisions, with all that the bank's closed exams have taught of them. Media is left out."""
    items = without_absent_enemies([revision.item for revision in revisions], bank.name)
    rows = {revision.lineage: row for row, revision in enumerate(revisions)}
    taught = np.zeros((len(items), 10))
    lessons = Entry.objects.filter(test__bank=bank, taught__isnull=False).values_list("revision__lineage", "taught")
    for lineage, numbers in lessons:
        if lineage in rows:
            taught[rows[lineage]] += numbers
    return bank_knowing(items, Evidence.unpacked(taught)) if taught.any() else items
