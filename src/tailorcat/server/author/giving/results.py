"""A class's results."""

from collections import Counter
from collections.abc import Callable
from statistics import median
from typing import Any

import numpy as np
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from tailorcat.server.author.giving import charts, meters
from tailorcat.server.author.giving.findings import findings
from tailorcat.server.author.giving.frame import of_test, page_of, show
from tailorcat.server.author.giving.length import shortfall
from tailorcat.server.author.giving.roster import folded, sought
from tailorcat.server.models import Test
from tailorcat.server.services import gradebook, learners, releases
from tailorcat.server.services.engines import engine_of
from tailorcat.server.services.gradebook import Line, Score, State
from tailorcat.server.services.standings import Standings, whole

_STATES = {state: rank for rank, state in enumerate(State)} | {State.INCOMPLETE: -1}
"""Those that wait for the author's decision come first."""
COLUMNS: dict[str, tuple[Any, Callable[[Line], Any]]] = {
    "name": (_("Name"), lambda line: folded(line.seat.name)),
    "percent": (_("Percent"), lambda line: line.grade and line.grade.percent),
    "level": (_("Level"), lambda line: line.level and line.score and line.score.percent),
    "right": (_("Right"), lambda line: line.score and line.score.right),
    "state": (_("State"), lambda line: _STATES[line.seat.state]),
}
"""Each column's heading, and what it sorts by. Those with None come last, whichever the direction."""


@of_test
def results(request: HttpRequest, test: Test) -> HttpResponse:
    if "chart" in request.GET:
        return charts.of_class(test, request.GET["chart"])
    standings = releases.standings_of(test)
    lines = gradebook.everyone(test, standings)
    percents = [line.grade.percent for line in lines if line.grade]
    counts = Counter(line.seat.state for line in lines)
    sort = request.GET.get("sort", "")
    sort = sort if sort.removeprefix("-") in COLUMNS else "name"
    wanted = {seat.pk for seat in sought(request, (line.seat for line in lines))}
    page = page_of(request, _sorted([line for line in lines if line.seat.pk in wanted], sort))
    remarks = gradebook.remarks(test, [line.seat for line in page])
    return show(
        request,
        test,
        "results",
        final=standings.final,
        counts=gradebook.in_order(counts),
        undecided=sum(line.seat.state == State.INCOMPLETE and line.score is not None for line in lines),
        median=whole(median(percents)) if percents else None,
        cuts=meters.cuts(test.levels),
        levels=_by_level(test, lines),
        topics=_by_topic(test, standings),
        suspects=[each for each in findings(test, standings) if each.suspect],
        short=shortfall(test, lines),
        page=page,
        rows=[(line, figures(line.grade), remarks.get(line.seat.pk)) for line in page],
        moved=_sorted([line for line in lines if line.moved], "name") if standings.final else [],
        namesakes=_namesakes(lines),
        headings=_headings(test, sort),
    )


def figures(score: Score | None) -> dict[str, Any] | None:
    """A percent and its interval, as they are written and drawn."""
    if score is None:
        return None
    values = {name: getattr(score, name) for name in ("percent", "low", "high")}
    drawn = {f"{name}_at": meters.across(value) for name, value in values.items()}
    return {name: whole(value) for name, value in values.items()} | drawn


def _namesakes(lines: list[Line]) -> set[int]:
    """An open link lets someone start again under the same name, which the author should see."""
    seats = (line.seat for line in lines if line.seat.attempt and line.seat.state != State.VOIDED)
    names = {seat.pk: learners.key_of(seat.name) for seat in seats}
    counts = Counter(names.values())
    return {person for person, name in names.items() if counts[name] > 1}


def _sorted(lines: list[Line], sort: str) -> list[Line]:
    key = COLUMNS[sort.removeprefix("-")][1]
    keyed = [(key(line), line) for line in lines]
    known = sorted((pair for pair in keyed if pair[0] is not None), key=lambda pair: pair[0], reverse=sort[0] == "-")
    return [line for _value, line in known] + [line for value, line in keyed if value is None]


def _headings(test: Test, sort: str) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "label": label,
            "order": {name: "ascending", f"-{name}": "descending"}.get(sort),
            "next": name if sort == f"-{name}" or (name in ("name", "state") and sort != name) else f"-{name}",
        }
        for name, (label, _key) in COLUMNS.items()
        if name != "level" or test.levels
    ]


def _by_level(test: Test, lines: list[Line]) -> list[dict[str, Any]]:
    counts = Counter((line.given, bool(line.level.others) and not line.seat.set_level) for line in lines if line.level)
    return [
        {"name": name, "cut": cut, "count": counts[name, False] + counts[name, True], "borderline": counts[name, True]}
        for name, cut in reversed(test.levels)
    ]


def _by_topic(test: Test, standings: Standings) -> list[dict[str, Any]]:
    """Since each person is given questions that suit them, the share answered right says less than `expected`."""
    names = standings.summary["topics"]
    if names == [""] or not standings.rows:
        return []
    revisions = engine_of(test).revisions
    rows = {name: row for row, name in enumerate(names)}
    topic_of = [rows[revisions[place].item.topic] for place in standings.items["place"].tolist()]
    expected = 100 * np.bincount(topic_of, standings.items["expected"]) / np.bincount(topic_of)
    right, asked = (standings.persons[name].sum(axis=0).tolist() for name in ("topic_right", "topic_asked"))
    return [
        {
            "name": name,
            "expected": round(share),
            "width": meters.across(share),
            "right": right[row],
            "asked": asked[row],
        }
        for row, (name, share) in enumerate(zip(names, expected.tolist(), strict=True))
    ]
