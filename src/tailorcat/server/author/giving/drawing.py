"""A test's charts, by the code that draws the command line's. Importing this loads Matplotlib, so do it in a view."""

from collections.abc import Sequence

import numpy as np

from tailorcat.questions.render import as_plain
from tailorcat.reports.canvas import Chart, label
from tailorcat.reports.charts import cohort, path
from tailorcat.reports.charts.results import method_charts, record_charts
from tailorcat.reports.gallery import charts_of
from tailorcat.reports.page import as_page
from tailorcat.responses import Responses
from tailorcat.results import REPORTED_ROWS, Percent, Table
from tailorcat.server.models import Attempt, Test
from tailorcat.server.services import insight
from tailorcat.server.services.engines import engine_of
from tailorcat.server.services.gradebook import Line
from tailorcat.server.services.standings import Standings, whole


def of_grades(test: Test, lines: Sequence[Line]) -> list[Chart]:
    graded = [(line.seat.name, line.grade[:3]) for line in lines if line.grade]
    if not graded:
        return []
    names, figures = zip(*graded, strict=True)
    percent = Percent(*np.array(figures).T)
    return [cohort.distribution(percent, test.levels), cohort.percents(names, percent, test.levels)]


def of_method(test: Test) -> list[Chart]:
    if test.options["method"] not in ("stradaptive", "tailor"):
        return []
    responses, _rows = insight.responses_of(test)
    return method_charts(test.options["method"], responses.ids, insight.scores_of(test, responses))


def of_person(attempt: Attempt, standings: Standings, name: str) -> list[Chart]:
    test, answers = attempt.test, insight.answers_of(attempt)
    if attempt.voided or not len(answers.items):
        return []
    if name == "path":
        standing = standings.of_attempt(attempt.pk)
        reported = None
        if standing and standing.asked == len(answers.items):
            reported = standing.percent, standing.low, standing.high
        return [path.closing_in(insight.running(test, standings, answers), answers.marks, reported)]
    if test.options["method"] == "tailor":
        responses, rows = insight.responses_of(test)
        place = rows[attempt.pk]
    else:
        responses, place = Responses([""], engine_of(test).bank.ids, answers), 0
    return record_charts(test.options["method"], insight.scores_of(test, responses), place, answers.marks)


def of_analysis(test: Test, standings: Standings, **about: str) -> list[Chart]:
    return charts_of(insight.analysis(test, standings), **about)


def report(test: Test, standings: Standings, lines: Sequence[Line]) -> str:
    """Like the other downloads, it is in English."""
    so_far = (
        "Each result is final on finishing."
        if test.frozen
        else "These results are provisional until the test is closed."
    )
    parts: list[Table | Chart | str] = ["These results are final." if standings.final else so_far]
    if test.mode == Test.Mode.SIMULATED:
        parts.append("Simulated: a computer made up these people and their answers.")
    parts += of_grades(test, lines)
    if standings.rows:
        analysis = insight.analysis(test, standings)
        findings, details = analysis.report_sections()
        parts += [
            *of_method(test),
            _people(lines),
            *findings,
            *charts_of(analysis),
            *details,
            _questions(test, standings),
        ]
    return as_page(test.title, parts)


def _questions(test: Test, standings: Standings) -> Table:
    """The analysis names items by their ids, which an author may never have seen."""
    asked = (item for item, count in zip(engine_of(test).bank, standings.items["answers"], strict=True) if count)
    rows = [(item.id, label(as_plain(item.question.text), 200)) for item in asked if item.question]
    return Table("The questions asked", ("item", "question"), rows)


def _people(lines: Sequence[Line]) -> Table:
    rows = [
        (
            line.seat.name,
            line.grade and whole(line.grade.percent),
            line.grade and f"{whole(line.grade.low)} to {whole(line.grade.high)}",
            line.level and line.given + _qualified(line),
            ", ".join(f"{name} {chance}%" for name, chance in line.chances) or None,
            line.seat.state.value,
        )
        for line in lines[:REPORTED_ROWS]
    ]
    caption = f"These are the first {len(rows):,} of {len(lines):,}. The CSV lists all." if lines[len(rows) :] else ""
    return Table("Each person", ("name", "percent", "likely range", "level", "likeliest", "state"), rows, caption)


def _qualified(line: Line) -> str:
    if line.seat.set_level:
        return " (set by the author)"
    return " (borderline)" if line.level and line.level.others else ""
