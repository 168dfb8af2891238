"""Everyone in a test, with where they stand. A fixed number of queries, and no model instance for each person."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from django.db.models import Count, QuerySet, TextChoices
from django.utils.translation import gettext_lazy as _

from tailorcat.server.models import Answer, Attempt, Examinee, Release, Test
from tailorcat.server.services.engines import engine_of
from tailorcat.server.services.standings import Level, Standings, level_of


class State(TextChoices):
    FINISHED = "finished", _("Finished")
    ACCEPTED = "accepted", _("Incomplete, accepted")
    INCOMPLETE = "incomplete", _("Incomplete")
    SITTING = "sitting", _("Still sitting")
    ABSENT = "absent", _("Not started")
    VOIDED = "voided", _("Voided")


GRADED = State.FINISHED, State.ACCEPTED


class Seat(NamedTuple):
    """One person, whether or not they came."""

    pk: int
    name: str
    extra_time: int
    attempt: int | None
    state: State
    learner: int | None
    first_level: str
    set_level: str


class Remark(NamedTuple):
    """What the author decided about someone."""

    added: str = ""
    """Empty, "late" or "reissued"."""
    reason: str = ""
    """For voiding the attempt, or for setting its level."""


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

    @property
    def given(self) -> str:
        """The level that stands: the author's decision, or else the one earned."""
        return self.seat.set_level or self.level.name if self.level else ""

    @property
    def moved(self) -> bool:
        """Whether the level earned is no longer the one that they had on finishing."""
        return self.level is not None and self.seat.first_level not in ("", self.level.name)

    @property
    def chances(self) -> list[tuple[str, str]]:
        """The likeliest level and the runner-up, each with a percent that never claims certainty by rounding."""
        return [
            (name, "<1" if 0 < chance < 0.01 else ">99" if 0.99 < chance < 1 else str(round(100 * chance)))
            for name, chance in (self.level.likeliest if self.level else ())
            if chance > 0
        ]


@cache
def state_of(stop: str | None, accepted: bool | None, voided: bool | None) -> State:
    """`stop` is None where there is no attempt."""
    if stop is None:
        return State.ABSENT
    if voided:
        return State.VOIDED
    attempt = Attempt(stop=stop, accepted=bool(accepted))
    if attempt.incomplete:
        return State.ACCEPTED if attempt.graded else State.INCOMPLETE
    return State.FINISHED if attempt.graded else State.SITTING


def examinees(test: Test) -> QuerySet[Examinee]:
    """In the order of enrolling, without the author's preview."""
    return test.examinees.filter(preview=False).order_by("pk")


_STATE = "attempt__stop", "attempt__accepted", "attempt__voided"


def seats(people: QuerySet[Examinee]) -> list[Seat]:
    found = people.values_list(
        "pk", "name", "extra_time", "attempt__pk", "learner_id", "attempt__first_level", "attempt__set_level", *_STATE
    )
    return [
        Seat(pk, name, extra, attempt, state_of(*state), learner, first or "", level or "")
        for pk, name, extra, attempt, learner, first, level, *state in found
    ]


def head_count(test: Test) -> Counter[State]:
    counts: Counter[State] = Counter()
    for *state, count in examinees(test).order_by().values_list(*_STATE).annotate(Count("pk")):
        counts[state_of(*state)] += count
    return counts


def in_order(counts: Counter[State]) -> list[tuple[State, int]]:
    return [(state, counts[state]) for state in State if counts[state]]


def lines(test: Test, standings: Standings, people: Sequence[Seat]) -> list[Line]:
    columns = (standings.persons[name].tolist() for name in Score._fields)
    scores = dict(zip(standings.persons["attempt"].tolist(), map(Score, *columns), strict=True))
    chances = dict(zip(scores, standings.persons["chances"].tolist(), strict=True))
    if test.frozen and not standings.final:
        # These are called final, so none may come from a fit made before the person's last answer.
        counts = answer_counts(test, people)
        scores = {attempt: score for attempt, score in scores.items() if score.asked == counts.get(attempt)}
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


def everyone(test: Test, standings: Standings) -> list[Line]:
    return lines(test, standings, seats(examinees(test)))


def answer_counts(test: Test, people: Sequence[Seat]) -> dict[int, int]:
    """By attempt: the answers that count, so not those to pilots or withdrawn questions."""
    engine, few = engine_of(test), len(people) <= 500
    answers = Answer.objects.filter(attempt__in=[seat.attempt for seat in people]) if few else test.answers.all()
    counted = answers.exclude(place__in=engine.revisions.keys() - engine.indexes.keys())
    return dict(counted.values_list("attempt_id").annotate(Count("pk")))


def remarks(test: Test, people: Sequence[Seat], release: Release | None = None) -> dict[int, Remark]:
    """By person, for those who have any: now, or as they stood in that release."""
    added: dict[int, str] = {}
    reasons: dict[int | None, str] = {}
    for kind, detail in _decisions(test, release):
        if kind == "add_people":
            added |= dict.fromkeys(detail["people"], "late")
        else:
            reasons[detail["attempt"]] = detail["reason"] if kind == "void" or detail["level"] else ""
            added[detail.get("reissued") or 0] = "reissued"
    found = (seat for seat in people if seat.pk in added or reasons.get(seat.attempt))
    return {seat.pk: Remark(added.get(seat.pk, ""), reasons.get(seat.attempt, "")) for seat in found}


def _decisions(test: Test, release: Release | None) -> list[tuple[str, dict[str, Any]]]:
    acts = test.acts.filter(kind__in=("add_people", "void", "set_level")).order_by("pk").values_list("kind", "detail")
    return [(kind, detail) for kind, detail in acts if release is None or detail.get("after_release", 0) < release.pk]


def seats_under(release: Release) -> list[Seat]:
    """Everyone, with the author's decisions as they were while this release stood."""
    test = release.test
    present = seats(examinees(test))
    following = test.releases.filter(final=True, pk__gt=release.pk).order_by("pk").first()
    if following is None:
        return present
    acts = test.acts.filter(kind__in=("accept", "unaccept"), at__lt=following.created).order_by("pk")
    accepted = {detail["attempt"]: kind == "accept" for kind, detail in acts.values_list("kind", "detail")}
    decisions, stops = _decisions(test, release), dict(test.attempts.values_list("pk", "stop"))
    voided = {detail["attempt"] for kind, detail in decisions if kind == "void"}
    levels = {detail["attempt"]: detail["level"] for kind, detail in decisions if kind == "set_level"}
    return [
        seat._replace(
            state=state_of(stops[seat.attempt], accepted.get(seat.attempt), seat.attempt in voided),
            set_level=levels.get(seat.attempt, ""),
        )
        if seat.attempt
        else seat
        for seat in present
    ]
