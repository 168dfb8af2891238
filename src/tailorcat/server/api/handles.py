"""From a caller's name for an examinee to their attempt, at a cost that does not grow with the test."""

from collections.abc import Iterable
from functools import reduce
from operator import or_

from django.db.models import QuerySet

from tailorcat.errors import UserError
from tailorcat.server.api.models import Handle
from tailorcat.server.models import Act, Examinee, Test
from tailorcat.server.services import attempts, hot_queries, people
from tailorcat.server.services.engines import engine_of
from tailorcat.server.services.writing import writing

_HANDLE = f"SELECT examinee_id FROM {Handle._meta.db_table} WHERE test_id = %s AND name = %s"
_ADDED = f"SELECT 1 FROM {Act._meta.db_table} WHERE test_id = %s AND kind = 'add_people' LIMIT 1"


def begin(test_id: int, name: str, prior: float | None) -> attempts.Turn:
    """Start or resume. `prior` counts only at the start."""
    with writing(f"name {name} in {test_id}"):
        test = hot_queries.test_where("id", test_id)
        assert test is not None
        if test.mode == Test.Mode.SIMULATED:
            raise attempts.NotOpen("This test is sat by simulated examinees only.")
        known = hot_queries.fetch(_HANDLE, test_id, name)
        turn = _begin(test, known[0][0], prior) if known else _first(test, name, prior)
        if turn.attempt.voided:
            standing = test.examinees.filter(name=name, learner__examinees=turn.attempt.examinee_id)
            if again := standing.exclude(attempt__voided=True).first():
                Handle.objects.filter(test=test, name=name).update(examinee=again)
                return _begin(test, again.pk, prior)
        return turn


def enlist(examinees: Iterable[Examinee]) -> None:
    """Spare the search of the roster. It is for people whom the author named."""
    handles = (Handle(test_id=each.test_id, name=each.name, examinee=each) for each in examinees)
    Handle.objects.bulk_create(
        handles, update_conflicts=True, update_fields=["examinee"], unique_fields=["test", "name"]
    )


def _begin(test: Test, examinee_id: int, prior: float | None) -> attempts.Turn:
    if started := hot_queries.attempt_id_of(examinee_id):
        return attempts.current(started)
    if prior is not None:
        engine_of(test).chooser.next(0, prior, [])  # It refuses a prior that the method cannot use.
    return attempts.begin(Examinee.objects.get(pk=examinee_id), prior)


def _first(test: Test, name: str, prior: float | None) -> attempts.Turn:
    if test.access == Test.Access.ROSTER or hot_queries.fetch(_ADDED, test.pk):
        if listed := _named_by_author(test).filter(name=name).order_by("pk").last():
            enlist([listed])
            return _begin(test, listed.pk, prior)
        if test.access == Test.Access.ROSTER:
            raise UserError(f"The roster has no '{name}'. Check the spelling and the capitals, or add them to it.")
    [examinee] = people.enrol(test, [people.Person(name, prior=prior)])
    hot_queries.insert(Handle(test_id=test.pk, name=name, examinee_id=examinee.pk))
    return attempts.begin(examinee)


def _named_by_author(test: Test) -> QuerySet[Examinee]:
    everyone = test.examinees.filter(preview=False)
    if test.access == Test.Access.ROSTER:
        return everyone
    added = test.acts.filter(kind="add_people").values_list("detail", flat=True)
    # People added together have ids in one run, and a long list of ids would pass the database's limit.
    runs = [everyone.filter(pk__range=(min(each["people"]), max(each["people"]))) for each in added if each["people"]]
    return reduce(or_, runs, everyone.none())
