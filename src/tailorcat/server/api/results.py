"""Results as `replay` gives them, with the figures and decisions that the author's pages show."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from django.db.models import Count, Max
from django.http import HttpRequest, HttpResponse
from ninja import Query, Router
from pydantic import BaseModel, ConfigDict, Field

from tailorcat.grading import ROUNDING, Placement
from tailorcat.results import plain
from tailorcat.server.api.access import test_at
from tailorcat.server.api.errors import or_error
from tailorcat.server.api.shapes import Counted, Paging, unchecked
from tailorcat.server.models import Test
from tailorcat.server.services import gradebook, releases
from tailorcat.server.services.cohorts import Cohort
from tailorcat.server.services.engines import engine_of
from tailorcat.server.services.standings import Standings, compute, for_scoring
from tailorcat.sitting.scoring import results_of

router = Router(tags=["Results"])
_FIGURES = {"score": "score", "se": "se", "percent": "percent", "percent_low": "low", "percent_high": "high"}


class Result(BaseModel):
    """A method adds fields of its own, and so do `cut` and `levels`."""

    model_config = ConfigDict(extra="allow")
    id: str = Field(description="The examinee.")
    score: float | None
    se: float | None
    percent: float | None
    percent_low: float | None
    percent_high: float | None
    items: list[str] = Field(description="Those that count, in the order asked.")
    answers: list[int]
    stop: str
    attempt: int
    state: gradebook.State
    graded: bool = Field(description="Whether the percent may stand as a grade.")


class Results(Counted):
    model_config = ConfigDict(extra="allow")
    persons: list[Result]
    summary: dict[str, Any]
    final: bool = Field(description="Whether these are the released results of a closed test.")


@dataclass(frozen=True)
class Scored:
    standings: Standings
    persons: dict[int, dict[str, Any]]
    """By attempt, for those with an answer that counts."""
    overall: dict[str, Any]


@router.get("/tests/{int:test_id}/results", response=or_error(Results))
def get_results(request: HttpRequest, test_id: int, paging: Query[Paging]) -> HttpResponse:
    """Everyone who has started, finished or not. There is one page, unless you give `limit` or `offset`."""
    test = test_at(test_id)
    releases.release(test)
    scored = _scored(test, test.slug, test.revision, test.released, *_extent(test))
    started = gradebook.examinees(test).filter(attempt__isnull=False)
    paged = bool(request.GET.keys() & Paging.model_fields.keys())
    seats = gradebook.seats(paging.of(started) if paged else started)
    attempts = test.attempts.filter(preview=False)
    among = attempts.filter(pk__in=[seat.attempt or 0 for seat in seats]) if paged else attempts
    stops = dict(among.values_list("pk", "stop"))
    fields = next(iter(scored.persons.values()), Result.model_fields)
    blank: dict[str, Any] = dict.fromkeys(fields) | {"items": [], "answers": []}
    persons = [
        scored.persons.get(line.seat.attempt or 0, blank) | _decided(test, line, stops.get(line.seat.attempt or 0))
        for line in gradebook.lines(test, scored.standings, seats)
    ]
    ended = Counter({stop or "unfinished": n for stop, n in attempts.values_list("stop").annotate(Count("pk"))})
    summary = {name: value for name, value in scored.standings.summary.items() if name != "topics"}
    place = paging.place(request, ended.total()) if paged else {"count": len(persons), "next": None}
    summary |= {"persons": place["count"], "stops": ended}
    return unchecked({"persons": persons, **scored.overall, "summary": summary, "final": test.released, **place})


def _extent(test: Test) -> tuple[Any, ...]:
    return tuple(test.answers.aggregate(Count("pk"), Max("pk")).values())


@lru_cache(maxsize=2)
def _scored(test: Test, *version: object) -> Scored:
    """A release keeps the scores. A method's further details are worked out from the log again."""
    cohort = Cohort(test, engine_of(test))
    cohort.catch_up()
    log, names = cohort.log(), dict(test.attempts.values_list("pk", "examinee__name"))
    standings = releases.standings_of(test)
    if not standings.final and standings.persons["asked"].sum() != log.size:
        standings, _ = compute(cohort)  # A page can show the worker's last fit, but a program expects its last answer.
    method = for_scoring(cohort.engine.plan).build(cohort.engine.bank)
    ids = [names.get(attempt, "") for attempt in cohort.rows]
    found = results_of(method, log, ids, np.zeros(log.n_persons, np.int8))
    persons = dict(zip(cohort.rows, found.persons(), strict=True)) if ids else {}
    stored = {name: standings.persons[column] for name, column in _FIGURES.items()}
    if test.options["levels"]:
        stored |= Placement(tuple(dict(test.levels)), standings.persons["chances"]).fields()
    elif test.options["cut"]:
        stored["pass_probability"] = standings.persons["chances"][:, -1]
    for attempt, *figures in zip(standings.rows, *plain(stored).values(), strict=True):
        persons.get(attempt, {}).update(zip(stored, figures, strict=True))
    return Scored(standings, persons, plain(found.scores.overall()))


def _decided(test: Test, line: gradebook.Line, stop: str | None) -> dict[str, Any]:
    seat, grade = line.seat, line.grade
    found = {"id": seat.name, "stop": stop or "unfinished", "attempt": seat.attempt, "state": seat.state}
    found["graded"] = grade is not None
    if test.levels:
        found |= {"level": line.given or None, "overridden": bool(line.given and seat.set_level)}
    if (cut := test.options["cut"]) is not None:
        # Setting a level puts someone wholly on one side of the pass mark, unless that level straddles it.
        starts = [start for _, start in test.levels] + [np.inf]
        low, high = 0, np.inf
        if grade and seat.set_level:
            place = list(dict(test.levels)).index(seat.set_level)
            low, high = starts[place], starts[place + 1]
        found["passed"] = grade and (low >= cut or (high > cut and grade.percent >= cut - ROUNDING))
    return found
