"""A bank's reference set: the questions that `percent` is a share of, whatever is added or retired later."""

import uuid

from django.db.models import Q

from tailorcat.server.models import Attempt, QuestionBank, Revision, Test
from tailorcat.server.services import banks


def is_binding(bank: QuestionBank) -> bool:
    """Whether some result rests on it. Until then it follows the bank."""
    sat = Attempt.objects.filter(test__bank=bank, test__mode=Test.Mode.EXAM, test__reference=bank.reference)
    return bank.reference == banks.IMPORTED or sat.filter(preview=False).exists()


def for_a_test(bank: QuestionBank, *, anew: bool = False) -> tuple[list[Revision], str]:
    """The revisions that a new test gets, each marked as in the reference set or not, and that set's name."""
    if not anew and is_binding(bank):
        wanted = Q(in_reference=True) | Q(current=True, retired=False)
        return list(bank.revisions.filter(wanted).order_by("position", "-pk")), bank.reference
    revisions = list(banks.in_use(bank))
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
