import classroom
import pytest

from tailorcat.errors import UserError
from tailorcat.server.models import Answer
from tailorcat.server.services import amending, releases
from tailorcat.server.services.audit import audit
from tailorcat.server.services.standings import Standings

pytestmark = pytest.mark.django_db


@pytest.fixture
def closed():
    test = classroom.published()
    classroom.crowd(test, 12)
    classroom.sit(test, "Stopped early", answers=2)
    classroom.sit(test, "Never answered", answers=0)
    releases.close(test, None)
    return test


def test_results_follow_from_the_log_after_closing_and_after_rescoring(closed):
    before = audit(closed)
    amending.withdraw(closed, 3, classroom.author())
    for found in before, audit(closed):
        assert (found.results, found.log_faults, found.result_faults) == (13, [], [])


@pytest.mark.parametrize(("part", "name"), [("persons", "percent"), ("persons", "se"), ("items", "b")])
@pytest.mark.parametrize(("shift", "noticed"), [(2e-6, 1), (float("nan"), 1), (5e-7, 0)])
def test_a_stored_figure_that_is_out_by_over_a_millionth_is_named(closed, part, name, shift, noticed):
    release = closed.releases.get()
    stored = Standings.of(release)
    getattr(stored, part)[name][2] += shift
    release.data = stored.to_bytes()
    release.save()
    assert [fault.split()[0] for fault in audit(closed).result_faults] == [name] * noticed


def test_a_response_that_does_not_earn_its_mark_is_found(closed):
    Answer.objects.filter(pk=closed.answers.filter(counted=1).first().pk).update(response=[1])
    (fault,) = audit(closed).log_faults
    assert "wrong mark" in fault


def test_a_missing_last_answer_is_found(closed):
    closed.answers.filter(number=4).first().delete()
    found = audit(closed)
    assert len(found.log_faults) == 1 and found.result_faults


def test_what_cannot_be_audited_is_refused(closed):
    with pytest.raises(UserError, match="Close it first"):
        audit(classroom.published())
    amending.delete_person(closed.examinees.first(), classroom.author())
    with pytest.raises(UserError, match="deleted"):
        audit(closed)
