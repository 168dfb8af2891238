"""The table of results with one row a person."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from tailorcat.grading import Percent
from tailorcat.scores import Stop
from tailorcat.tables import Table, as_chance

if TYPE_CHECKING:
    from tailorcat.results import Results

_GRADE_HEADINGS = {"passed": "result", "level": "level", "likeliest": "likeliest", "runner_up": "runner-up"}
_CAPTION = "A percentage beside a grade is the chance that the whole reference set would give it."


def persons_table(results: "Results", persons: Sequence[int], title: str) -> Table:
    """Grades take the place of the method's own score, so that the table fits a terminal."""
    answers, grades = results.answers, results.grades()
    shown = [name for name in _GRADE_HEADINGS if name in grades]

    def row(person: int) -> tuple[object, ...]:
        counts = answers.lengths[person], answers.marks[answers.span(person)].sum()
        own = results.score[person], results.se[person], Stop(results.stops[person]).name.lower()
        last = [_grade_cell(grades, name, person) for name in shown] or own
        return results.ids[person], *counts, _percent_cell(results.percent, person), *last

    last_headings = [_GRADE_HEADINGS[name] for name in shown] or ["score", "se", "stop"]
    header = "person", "asked", "right", "percent (90%)", *last_headings
    return Table(title, header, [row(person) for person in persons], _CAPTION if shown else "", digits=2)


def _percent_cell(percent: Percent, person: int) -> str | None:
    if np.isnan(percent.estimate[person]):
        return None
    return f"{percent.estimate[person]:.0f} ({percent.low[person]:.0f} to {percent.high[person]:.0f})"


def _grade_cell(grades: Mapping[str, Any], name: str, person: int) -> str | None:
    if (value := grades[name][person]) is None or name == "level":
        return value and str(value)
    if name == "passed":
        chance = grades["pass_probability"][person]
        return f"pass {as_chance(chance)}" if value else f"fail {as_chance(1 - chance)}"
    return f"{value} {as_chance(grades[f'{name}_probability'][person])}"
