"""Two tests of the same people."""

from itertools import compress

from django.utils.translation import gettext as _

from tailorcat.errors import UserError, listed
from tailorcat.server.models import Test
from tailorcat.server.services import gradebook, releases
from tailorcat.server.services.engines import engine_of
from tailorcat.server.services.gradebook import Line


def shared_reference(before: Test, after: Test) -> int:
    """The size of the reference set that both percents are shares of. If there is none, the refusal says why."""
    if before.bank_id != after.bank_id:
        raise UserError(_("These tests are from different banks, so their percents are shares of different questions."))
    if before.reference != after.reference:
        raise UserError(
            _("The bank’s reference set changed between these tests, so their percents are shares of other questions.")
        )
    old, new = _reference(before), _reference(after)
    if odd := sorted((old | new)[position] for position in old.keys() ^ new.keys()):
        raise UserError(
            _("Only one of these tests counts %s, so their percents differ in meaning. Withdraw the same in both.")
            % listed(odd)
        )
    return len(old)


def _reference(test: Test) -> dict[int, str]:
    """Ids by position in the bank. A test's own ids would not do, since an earlier wording gets another."""
    engine = engine_of(test)
    members = (engine.revisions[place] for place in compress(engine.places, engine.bank.reference))
    return {revision.position: revision.item.id for revision in members}


def paired(before: Test, after: Test) -> tuple[list[tuple[Line, Line]], list[Line]]:
    """Each person who has a grade in both, and then those who have one only in the later test."""
    earlier = {line.seat.learner: line for line in _graded(before) if line.seat.learner}
    later = _graded(after)
    pairs = [(earlier[line.seat.learner], line) for line in later if line.seat.learner in earlier]
    return pairs, [line for line in later if line.seat.learner not in earlier]


def _graded(test: Test) -> list[Line]:
    lines = gradebook.everyone(test, releases.standings_of(test))
    return [line for line in lines if line.grade]
