"""A bank's reference set: the questions that `percent` is a share of, whatever is added or retired later."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from tailorcat.errors import UserError
from tailorcat.server.models import Attempt, QuestionBank, Revision, Test
from tailorcat.server.services import banks
from tailorcat.server.services.writing import writing


@dataclass(frozen=True)
class Reference:
    size: int
    added: int
    """Scored questions in use that are outside it. A new wording is one."""
    gone: int
    """Its questions that have been retired or reworded."""


def is_binding(bank: QuestionBank) -> bool:
    """Whether some result rests on it. Until then it follows the bank."""
    sat = Attempt.objects.filter(test__bank=bank, test__mode=Test.Mode.EXAM, test__reference=bank.reference)
    return bank.reference == banks.IMPORTED or sat.filter(preview=False).exists()


def for_a_test(
    bank: QuestionBank, *, anew: bool = False, sample: Callable[[int], list[int]] | None = None
) -> tuple[list[Revision], str]:
    """The revisions that a new test gets, each marked as in the reference set or not, and that set's name.

    `sample` gives, from their number, the places of the only ones to load. The name then means nothing.
    """
    kept, wanted = not anew and is_binding(bank), Q(current=True, retired=False)
    found = bank.revisions.filter(wanted | Q(in_reference=True) if kept else wanted).order_by("position", "-current")
    if sample:
        pks = list(found.values_list("pk", flat=True))
        found = found.filter(pk__in=[pks[place] for place in sample(len(pks))])
    revisions = list(found)
    if kept:
        return revisions, bank.reference
    marked = set(bank.revisions.filter(in_reference=True).values_list("pk", flat=True))
    for revision in revisions:
        revision.in_reference = not revision.pilot
    same = marked == {revision.pk for revision in revisions if revision.in_reference}
    return revisions, bank.reference if same else uuid.uuid4().hex


def adopt(test: Test) -> None:
    """Make a newly published exam's reference set the bank's. Call it within `writing()`."""
    if test.mode == Test.Mode.EXAM and test.reference != test.bank.reference:
        test.bank.revisions.update(in_reference=False)
        Revision.objects.filter(entries__test=test, entries__in_reference=True).update(in_reference=True)
        test.bank.reference = test.reference
        test.bank.save(update_fields=["reference"])


def present(bank: QuestionBank) -> Reference | None:
    """None while it still follows the bank."""
    if not is_binding(bank):
        return None
    members = bank.revisions.filter(in_reference=True)
    added = banks.in_use(bank).filter(in_reference=False, pilot=False).count()
    return Reference(members.count(), added, members.exclude(current=True, retired=False).count())


def to_keep(bank: QuestionBank) -> list[Revision]:
    """What a file must hold to give the same tests again."""
    revisions = for_a_test(bank)[0]
    if not is_binding(bank):
        for revision in revisions:
            revision.in_reference = False
    return revisions


def set_pilot(bank: QuestionBank, revisions: QuerySet[Revision], pilot: bool) -> int:
    """Make questions pilots in tests published from now on, or promote them. Returns how many."""
    with writing():
        if pilot and revisions.filter(in_reference=True).exists():
            if is_binding(bank):
                raise UserError(
                    _("This question is in the reference set, so it cannot be a pilot. To stop asking it, retire it.")
                )
            # It is another set now, though a test that nobody has sat yet keeps the old one.
            bank.reference = uuid.uuid4().hex
            bank.save(update_fields=["reference"])
        return revisions.update(pilot=pilot, in_reference=False) if pilot else revisions.update(pilot=False)
