"""Charts as images. A page's own address with `?chart=NAME` gives one, so no page waits for a drawing."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import replace
from threading import Lock
from typing import TYPE_CHECKING

from django.http import Http404, HttpResponse

from tailorcat.server.models import Attempt, Test
from tailorcat.server.services import gradebook, insight, releases
from tailorcat.server.services.engines import engine_of

if TYPE_CHECKING:
    from tailorcat.reports.canvas import Chart

WIDEST = 6.0
"""In inches. Wider, and the words would be too small in half of a page."""
KEPT = 32
_drawn: OrderedDict[Hashable, str] = OrderedDict()
"""Kept here and not in the browser, which may be on a shared computer."""
_keeping = Lock()


def of_class(test: Test, name: str) -> HttpResponse:
    from tailorcat.server.author.giving import drawing

    standings = releases.standings_of(test)
    key = insight.version_of(test, standings)
    if name in ("trace", "order"):
        return _image(key, name, lambda: drawing.of_method(test) if standings.rows else [])
    lines = gradebook.everyone(test, standings)
    # Accepting an incomplete attempt changes who has a grade, and nothing else.
    graded = hash(tuple((line.seat.pk, line.grade) for line in lines))
    return _image((key, graded), name, lambda: drawing.of_grades(test, lines))


def of_person(attempt: Attempt, name: str) -> HttpResponse:
    from tailorcat.server.author.giving import drawing

    standings = releases.standings_of(attempt.test)
    key = insight.version_of(attempt.test, standings), standings.final, attempt.pk, attempt.answers.count()
    return _image(key, name, lambda: drawing.of_person(attempt, standings, name))


def of_questions(test: Test, name: str, place: int | None = None) -> HttpResponse:
    """Of them all, or of the one at that place."""
    from tailorcat.server.author.giving import drawing

    standings, engine = releases.standings_of(test), engine_of(test)
    if not standings.rows or (place is not None and place not in engine.indexes):
        raise Http404
    about = {} if place is None else {"item": engine.revisions[place].item.id}
    key = insight.version_of(test, standings), "questions", place
    return _image(key, name, lambda: drawing.of_analysis(test, standings, **about))


def _image(key: Hashable, name: str, charts: "Callable[[], list[Chart]]") -> HttpResponse:
    svg = _drawn.get((key, name))
    if svg is None:
        chart = next((each for each in charts() if each.name == name), None)
        if chart is None:
            raise Http404
        svg = replace(chart, size=(min(chart.size[0], WIDEST), chart.size[1])).svg()
        with _keeping:
            _drawn[key, name] = svg
            if len(_drawn) > KEPT:
                _drawn.popitem(last=False)
    return HttpResponse(svg, content_type="image/svg+xml; charset=utf-8")
