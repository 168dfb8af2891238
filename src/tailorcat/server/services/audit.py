"""Checks that a closed test's final results follow from its log. It uses no cache, and changes nothing."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from django.utils.translation import gettext as _

from tailorcat.errors import UserError
from tailorcat.questions.marking import AskAgain, mark
from tailorcat.server.models import Attempt, Step, Test
from tailorcat.server.services.attempts import Given
from tailorcat.server.services.cohorts import Cohort
from tailorcat.server.services.engines import Engine
from tailorcat.server.services.standings import Columns, Standings, compute

TOLERANCE = 1e-6


@dataclass(frozen=True)
class Audit:
    results: int
    gap: float
    """The largest difference between a stored number and the same one worked out again."""
    log_faults: list[str]
    result_faults: list[str]
    """Both name people by attempt id alone."""


def audit(test: Test) -> Audit:
    """Mark every response again, fit from cold, and compare each person's and each item's figures with the release."""
    test.refresh_from_db()
    release = test.releases.filter(final=True).order_by("pk").last()
    if release is None or not test.released:
        raise UserError(_("This test has no final results yet. Close it first."))
    if release.revision != test.revision:
        raise UserError(_("Someone was deleted after these results were made, so the log no longer holds their fit."))
    engine = Engine.load(test.pk)
    cohort = Cohort(test, engine)
    cohort.catch_up()
    stored, fresh = Standings.of(release), compute(cohort)[0]
    gaps = dict(_gaps(stored.persons, fresh.persons, "attempt")) | dict(_gaps(stored.items, fresh.items, "place"))
    wrong = [f"{what} is out by {gap:.3g}" for what, gap in gaps.items() if gap > TOLERANCE]
    return Audit(len(stored.rows), max(gaps.values(), default=0.0), list(_log_faults(test, engine)), wrong)


def _gaps(stored: Columns, fresh: Columns, key: str) -> Iterator[tuple[str, float]]:
    """For each row, its worst column. A row that only one side has is out by infinity."""
    old, new = ({each: row for row, each in enumerate(side[key].tolist())} for side in (stored, fresh))
    for each in sorted(old.keys() ^ new.keys()):
        yield f"{key} {each}", np.inf
    for each in sorted(old.keys() & new.keys()):
        gap, name = max((_gap(stored[name][old[each]], fresh[name][new[each]]), name) for name in stored)
        yield f"{name} of {key} {each}", gap


def _gap(stored: object, fresh: object) -> float:
    one, other = np.asarray(stored, float), np.asarray(fresh, float)
    same = (one == other) | (np.isnan(one) & np.isnan(other))
    return float(np.nan_to_num(np.abs(one[~same] - other[~same]), nan=np.inf, posinf=np.inf).max(initial=0))


def _log_faults(test: Test, engine: Engine) -> Iterator[str]:
    asked, answered = defaultdict[int, list[tuple[int, int]]](list), defaultdict[int, list[tuple[int, int]]](list)
    steps = Step.objects.filter(attempt__test=test).order_by("number").values_list("attempt", "number", "place")
    for attempt, number, place in steps.iterator():
        asked[attempt].append((number, place))
    answers = test.answers.order_by("number").values_list("attempt", "number", "place", "response", "counted")
    for attempt, number, place, response, counted in answers.iterator():
        answered[attempt].append((number, place))
        if _marked_again(engine, place, response) != counted:
            yield f"attempt {attempt}: answer {number} has the wrong mark"
    for attempt, stop in test.attempts.filter(preview=False).values_list("pk", "stop"):
        put, given = asked[attempt], answered[attempt]
        unanswered = (0, 1) if stop in (Attempt.TIME_UP, Attempt.CLOSED) else (0,)
        if [number for number, _place in put] != list(range(len(put))):
            yield f"attempt {attempt}: a step is missing"
        if given != put[: len(given)] or len(put) - len(given) not in unanswered:
            yield f"attempt {attempt}: the answers are not those to the questions asked"


def _marked_again(engine: Engine, place: int, response: Given) -> int:
    if isinstance(response, dict):  # The caller did the marking, so no key bears on it.
        return int(response["correct"])
    question = engine.revisions[place].item.question
    assert question is not None
    try:
        return int(mark(question, response).correct)
    except AskAgain:
        return 0
