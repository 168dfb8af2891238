"""Everyone in a test, with where they stand. A fixed number of queries, and no model instance for each person."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from django.db.models import Count, QuerySet, TextChoices
from django.utils.translation import gettext_lazy as _

from tailorcat.server.models import Attempt, Examinee, Release, Test
from tailorcat.server.services.standings import Level, Standings, level_of


class State(TextChoices):
    FINISHED = "finished", _("Finished")
    ACCEPTED = "accepted", _("Incomplete, accepted")
    INCOMPLETE = "incomplete", _("Incomplete")
    SITTING = "sitting", _("Still sitting")
    ABSENT = "absent", _("Not started")


GRADED = State.FINISHED, State.ACCEPTED


class Seat(NamedTuple):
    """One person, whether or not they came."""

    pk: int
    name: str
    extra_time: int
    attempt: int | None
    state: State


class Score(NamedTuple):
    percent: float
    low: float
    high: float
    right: int
    asked: int


class Line(NamedTuple):
    """`score` is None for someone with no answer that counts, and `level` for anyone not graded."""

    seat: Seat
    score: Score | None
    level: Level | None

    @property
    def grade(self) -> Score | None:
        """The score, if it may stand as a grade. Otherwise quitting after a lucky start would pay."""
        return self.score if self.seat.state in GRADED else None


@cache
def state_of(stop: str | None, accepted: bool | None) -> State:
    """`stop` is None where there is no attempt."""
    if stop is None:
        return State.ABSENT
    attempt = Attempt(stop=stop, accepted=bool(accepted))
    if attempt.incomplete:
        return State.ACCEPTED if attempt.graded else State.INCOMPLETE
    return State.FINISHED if attempt.graded else State.SITTING


def examinees(test: Test) -> QuerySet[Examinee]:
    """In the order of enrolling, without the author's preview."""
    return test.examinees.filter(preview=False).order_by("pk")


def seats(people: QuerySet[Examinee]) -> list[Seat]:
    found = people.values_list("pk", "name", "extra_time", "attempt__pk", "attempt__stop", "attempt__accepted")
    return [Seat(pk, name, extra, attempt, state_of(stop, ok)) for pk, name, extra, attempt, stop, ok in found]


def head_count(test: Test) -> Counter[State]:
    groups = examinees(test).order_by().values_list("attempt__stop", "attempt__accepted").annotate(Count("pk"))
    counts: Counter[State] = Counter()
    for stop, accepted, count in groups:
        counts[state_of(stop, accepted)] += count
    return counts


def in_order(counts: Counter[State]) -> list[tuple[State, int]]:
    return [(state, counts[state]) for state in State if counts[state]]


def lines(test: Test, standings: Standings, people: Iterable[Seat]) -> list[Line]:
    columns = (standings.persons[name].tolist() for name in Score._fields)
    scores = dict(zip(standings.persons["attempt"].tolist(), map(Score, *columns), strict=True))
    chances = dict(zip(scores, standings.persons["chances"].tolist(), strict=True))
    found = []
    for seat in people:
        score = scores.get(seat.attempt)
        graded = score and seat.state in GRADED
        level = (
            level_of(test.levels, score.percent, score.low, score.high, chances[seat.attempt])
            if score and graded
            else None
        )
        found.append(Line(seat, score, level))
    return found


def seats_under(release: Release) -> list[Seat]:
    """Everyone, with incomplete attempts accepted or not as they were while this release stood."""
    test = release.test
    present = seats(examinees(test))
    following = test.releases.filter(final=True, pk__gt=release.pk).order_by("pk").first()
    if following is None:
        return present
    acts = test.acts.filter(kind__in=("accept", "unaccept"), at__lt=following.created).order_by("pk")
    accepted = {detail["attempt"]: kind == "accept" for kind, detail in acts.values_list("kind", "detail")}
    return [
        seat._replace(state=State.ACCEPTED if accepted.get(seat.attempt) else State.INCOMPLETE)
        if seat.state in (State.ACCEPTED, State.INCOMPLETE)
        else seat
        for seat in present
    ]
