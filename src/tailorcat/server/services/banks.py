"""Stored banks: importing, editing, and what their closed exams have taught."""

import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from hashlib import sha256
from itertools import chain, count
from pathlib import PureWindowsPath
from typing import Any

import numpy as np
from django.contrib.auth.models import User
from django.db.models import Max, Q, QuerySet, TextField, Value
from django.db.models.fields.json import KT
from django.db.models.functions import Concat
from django.utils.translation import gettext as _

from tailorcat import limits
from tailorcat.bank import Bank, Item
from tailorcat.content import Question
from tailorcat.errors import UserError
from tailorcat.formats.difficulty import levels_of
from tailorcat.models.joint.evidence import Evidence
from tailorcat.models.joint.final import bank_knowing
from tailorcat.questions.render import media_names
from tailorcat.server.fields import searchable
from tailorcat.server.models import Entry, Media, QuestionBank, Revision
from tailorcat.server.services.writing import writing
from tailorcat.server.stored import item_to_json

LEARNED = "a", "b", "c", "se_a", "se_b", "se_c", "answers", "evidence"
STATISTICS = *LEARNED, "d", "p_value", "item_total", "local_discrimination"
IMPORTED = "imported"
"""The name of a reference set that came with the file."""


def store(owner: User, bank: Bank, *, name: str = "", source: str = "", draft: bool = False) -> QuestionBank:
    contents = [item_to_json(item) for item in bank]
    with writing():
        stored = QuestionBank.objects.create(
            owner=owner, name=(name or bank.name)[:200], remarks=remarks_of(bank), source=source, draft=draft
        )
        append(stored, contents)
        add_media(stored, bank.media)
    return stored


def remarks_of(bank: Bank) -> list[dict[str, Any]]:
    return [
        {"where": remark.where, "reason": remark.reason, "skipped": skipped}
        for skipped, found in ((True, bank.skipped), (False, bank.notes))
        for remark in found
    ]


def append(bank: QuestionBank, contents: Sequence[dict[str, Any]]) -> list[Revision]:
    """Put items, as stored JSON, after the last. Call it within `writing()`."""
    limits.ITEMS.check(in_use(bank).count() + len(contents), bank.name)
    last = bank.revisions.aggregate(last=Max("position"))["last"]
    made = []
    for position, given in enumerate(contents, 0 if last is None else last + 1):
        data = dict(given)
        use, counted = data.pop("use", ""), data.pop("in_reference", False) and last is None
        part = {"retired": use == "retired", "pilot": use == "pilot", "in_reference": counted}
        made.append(Revision(bank_id=bank.pk, position=position, data=data, **part))
    if last is None:
        bank.reference = IMPORTED if any(revision.in_reference for revision in made) else ""
        bank.save(update_fields=["reference"])
    return Revision.objects.bulk_create(made)


def item_of(revision: Revision) -> Item:
    """With its part in tests."""
    if revision.retired or not revision.current:
        return replace(revision.item, use="retired", in_reference=revision.in_reference)
    return replace(revision.item, use="pilot" if revision.pilot else "", in_reference=revision.in_reference)


def rename(bank: QuestionBank, name: str) -> None:
    with writing():
        QuestionBank.objects.filter(pk=bank.pk).update(name=name)


def delete(bank: QuestionBank) -> None:
    with writing():
        if bank.tests.exists():
            raise UserError(_("This bank has tests, whose results rest on its questions. It cannot be deleted."))
        bank.delete()


def media_used(item: Item) -> set[str]:
    return {name for text in item.question.texts() for name in media_names(text)} if item.question else set()


def media_of(bank: QuestionBank) -> QuerySet[Media]:
    """Its pictures and sounds. A draft keeps its upload in the same table, under names that no picture can have."""
    return bank.media.exclude(name__contains="/")


def lasting_name(name: str, data: bytes) -> str:
    """The name for a file that joins a bank later. By its own name, it could turn up in a published question."""
    file = PureWindowsPath(name)
    return f"{file.stem[:36]}-{sha256(data).hexdigest()[:12]}{file.suffix}"


def add_media(bank: QuestionBank, files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        Media.objects.get_or_create(bank=bank, name=name, defaults={"data": data})


def in_use(bank: QuestionBank) -> QuerySet[Revision]:
    """The revisions that a new test would get."""
    return bank.revisions.filter(current=True, retired=False).order_by("position")


def column(revisions: QuerySet[Revision], field: str) -> list[str]:
    """One text field of each item, without loading the rest."""
    found = revisions.alias(fields=searchable("data")).annotate(value=KT(f"fields__{field}"))
    return [str(value or "") for value in found.values_list("value", flat=True)]


def search(revisions: QuerySet[Revision], words: str) -> QuerySet[Revision]:
    """Those with every word in their id, topic or text. SQLite's LIKE would fold the case of ASCII alone."""
    parts = (KT(f"fields__{field}") for field in ("id", "topic", "question__text__source"))
    joined = Concat(*chain.from_iterable((part, Value(" ")) for part in parts), output_field=TextField())
    found = revisions.alias(fields=searchable("data")).alias(words=joined)
    return found.filter(*(Q(words__iregex=re.escape(word)) for word in words.split()[:8]))


def levels_in(bank: QuestionBank, labels: Sequence[str], but: int = -1) -> tuple[dict[str, float], dict[str, str]]:
    """As `levels_of`, on the scale that the bank's questions use already, the one at position `but` aside."""
    usual = column(in_use(bank).filter(data__level__isnull=False).exclude(position=but)[:1], "difficulty")
    return levels_of([*usual * (len(labels) + 1), *labels])


def free_id(wanted: str, taken: Container[str]) -> str:
    return next(name for name in chain([wanted], (f"{wanted}-{n}" for n in count(2))) if name not in taken)


def add(bank: QuestionBank, item: Item) -> Revision:
    """An item with an empty id is numbered."""
    with writing():
        taken = set(column(bank.revisions.filter(current=True), "id"))
        if item.id in taken:
            raise UserError(_("This bank already has a question with the id “%s”. Choose another.") % item.id)
        return append(bank, [item_to_json(replace(item, id=item.id or free_id(str(len(taken) + 1), taken)))])[0]


def revise(old: Revision, item: Item, *, current: bool = True) -> Revision:
    """Store an edit. Published tests keep the revision that they have. A new wording or key starts a new item."""
    item = replace(item, id=old.item.id)
    new = Revision(bank_id=old.bank_id, position=old.position, retired=old.retired, pilot=old.pilot, current=current)
    if _as_asked(item.question) == _as_asked(old.item.question):
        new.lineage = old.lineage
    else:
        item = replace(item, **{name: getattr(Item(item.id), name) for name in STATISTICS})
    new.data = item_to_json(item)
    with writing():
        if current and not Revision.objects.filter(pk=old.pk, current=True).update(current=False):
            raise UserError(_("This question was changed while you were editing it. Open it again."))
        if old.item.question and item.question and same_but_for_key(old.item.question, item.question):
            new.in_reference = bool(Revision.objects.filter(pk=old.pk, in_reference=True).update(in_reference=False))
        if not current and not new.in_reference:
            # The bank may have this correction already, from another class's test. Then both teach one question.
            present = Revision.objects.get(bank_id=old.bank_id, position=old.position, current=True)
            if _as_asked(present.item.question) == _as_asked(item.question):
                new.lineage = present.lineage
        new.save()
    return new


def retire(revision: Revision, retired: bool = True) -> None:
    """Keep a question out of tests published from now on, or let it back in."""
    with writing():
        Revision.objects.filter(bank_id=revision.bank_id, position=revision.position).update(retired=retired)
        if not retired:
            limits.ITEMS.check(in_use(revision.bank).count(), revision.bank.name)


def _as_asked(question: Question | None) -> Question | None:
    """All of a question that bears on how hard it is."""
    if question is None:
        return None
    options = tuple(replace(option, feedback=None, pinned=False) for option in question.options)
    return replace(question, options=options, feedback=None, shuffle=True)


def without_key(question: Question) -> Question:
    options = tuple(replace(option, correct=False) for option in question.options)
    return replace(question, options=options, accepted=(), spans=(), case_sensitive=False)


def same_but_for_key(one: Question, other: Question) -> bool:
    return _as_asked(without_key(one)) == _as_asked(without_key(other))


def bank_of(items: Sequence[Item], name: str) -> Bank:
    """An earlier wording that is still in the reference set gets an id of its own, and absent enemies are dropped."""
    taken: set[str] = set()
    named = []
    for item in items:
        named.append(replace(item, id=free_id(f"{item.id} (earlier)", taken)) if item.id in taken else item)
        taken.add(named[-1].id)
    return Bank(tuple(named), name).take(range(len(named)))


def as_learned(bank: QuestionBank, revisions: Sequence[Revision]) -> Bank:
    """These revisions, with all that the bank's closed exams have taught of them. Media is left out."""
    items = bank_of(list(map(item_of, revisions)), bank.name)
    rows = {revision.lineage: row for row, revision in enumerate(revisions)}
    taught = np.zeros((len(items), 10))
    lessons = Entry.objects.filter(test__bank=bank, taught__isnull=False).values_list("revision__lineage", "taught")
    lessons = lessons.order_by("pk")  # So that the sums round alike on any database.
    for lineage, numbers in lessons:
        if lineage in rows:
            taught[rows[lineage]] += numbers
    return bank_knowing(items, Evidence.unpacked(taught)) if taught.any() else items
