"""What a test found, as plain data."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

import numpy as np

from tailorcat.arrays import Floats, Ints
from tailorcat.bank import Bank
from tailorcat.errors import UserError, listed, suggestion
from tailorcat.grading import Percent as Percent
from tailorcat.responses import Answers, offsets_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from tailorcat.methods.tailor.outcome import Outcome

SHOWN_ROWS = 20
REPORTED_ROWS = 5000


class Stop(IntEnum):
    """Why a person's test ended. JSON holds the name in lower case."""

    UNFINISHED = 0
    LENGTH = 1
    OUT_OF_ITEMS = 2
    CEILING = 3
    TOP_USED_UP = 4
    CONSISTENT = 5
    ALL_IMPLIED = 6
    PRECISION = 7
    DECIDED = 8


def plain(value: Any) -> Any:
    """`value` in JSON's types, with null for NaN and infinity."""
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind == "f":
            value = np.where(np.isfinite(value), value, np.array(None))
        return value.tolist()
    if isinstance(value, Mapping):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


@dataclass(frozen=True)
class Table:
    """Rows for a terminal or a notebook. Floats are shown to `digits` places, and None or NaN as a dash."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    caption: str = ""
    digits: int = 3

    def cells(self) -> list[list[str]]:
        def show(value: object) -> str:
            if isinstance(value, float):
                return f"{value:.{self.digits}f}"
            return "–" if value is None else str(value)

        return [[show(value) for value in plain(list(row))] for row in self.rows]


class Result(ABC):
    """Anything that a command prints and a notebook shows."""

    drawn_by: ClassVar[str]
    """The module of `reports/charts` that draws it."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""

    @abstractmethod
    def sections(self) -> Sequence[Table | str]:
        """What people read: tables and paragraphs, in order."""

    @property
    def title(self) -> str:
        """Of its report."""
        return type(self).__name__

    def report_sections(self) -> tuple[Sequence[Table | str], Sequence[Table | str]]:
        """What a report puts before the charts, and what after."""
        return [], self.sections()

    def plot(self, chart: str | None = None, **about: Any) -> "Figure":
        """The chart of that name, or the first, as a Matplotlib figure. `person=ID` or `item=ID` draws that one's."""
        from tailorcat.reports.notebook import plot

        return plot(self, chart, **about)

    def report(self, path: str | PathLike[str], **about: Any) -> None:
        """Save the tables and charts as one HTML file."""
        from tailorcat.reports.notebook import report

        report(self, path, **about)

    def _repr_html_(self) -> str:
        from tailorcat.reports.notebook import as_html

        return as_html(self.sections())

    def __repr__(self) -> str:
        from tailorcat.reports.notebook import as_text

        return as_text(self.sections())


class Joint(Protocol):
    """Items and persons fitted together, on first use (models/joint/final.py)."""

    def percent(self) -> Percent: ...

    def reaching(self, percent: float) -> Floats: ...

    def learned(self) -> Bank: ...


@dataclass(frozen=True, eq=False)
class Scores:
    """A method's own scores. `score` and `se` are (persons,), NaN where undefined.

    The rest is computed when asked for: `details` gives further JSON fields, each with one entry a person,
    `overall` gives top-level JSON fields, `sections` what to show of them, and `sheet` one person's record.
    """

    meaning: str
    score: Floats
    se: Floats | None = None
    details: Callable[[], Mapping[str, Any]] = dict
    overall: Callable[[], Mapping[str, Any]] = dict
    sections: Callable[[], list[Table | str]] = list
    sheet: Callable[[int], list[Table | str]] = lambda person: []
    joint: Joint | None = None
    """The fit behind the scores, where a method has made one already."""
    summary: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    outcome: "Outcome | None" = None
    """TAILOR's joint order, for its chart."""

    @classmethod
    def gather(cls, parts: Sequence["Scores"], order: Ints) -> "Scores":
        """The scores of several groups as one; person i of the whole is entry order[i] of the parts in turn."""

        def details() -> dict[str, Any]:
            found = [plain(part.details()) for part in parts]
            joined = {name: [value for part in found for value in part[name]] for name in found[0]}
            return {name: [values[place] for place in order] for name, values in joined.items()}

        def sheet(person: int) -> list[Table | str]:
            starts = offsets_of(np.array([len(part.score) for part in parts]))
            group = int(np.searchsorted(starts, order[person], side="right")) - 1
            return parts[group].sheet(int(order[person] - starts[group]))

        errors = [part.se for part in parts if part.se is not None]
        score = np.concatenate([part.score for part in parts])[order]
        return cls(parts[0].meaning, score, np.concatenate(errors)[order] if errors else None, details, sheet=sheet)


@dataclass(frozen=True, eq=False, repr=False)
class Results(Result):
    """Everyone's answers and scores. Arrays have one entry a person."""

    method: str
    bank: Bank
    ids: Sequence[str]
    answers: Answers
    stops: Ints
    scores: Scores
    predict: Callable[[], Percent]
    learned_bank: Callable[[], Bank]
    """Call it for the bank with all that these answers taught, for the next cohort to start from."""
    notes: tuple[str, ...] = ()
    measure: Callable[[], Mapping[str, Any]] = field(default=dict)
    """Further fields of the summary, such as agreement with a criterion."""
    grades: Callable[[], Mapping[str, Any]] = field(default=dict)
    """Further fields of each person: their pass, or their level."""
    theta: Floats | None = None
    """The true abilities, which only a simulation knows."""
    origin: "Results | None" = None
    """The results that `only` took these from, whose fit the charts need."""

    drawn_by = "results"

    @property
    def title(self) -> str:
        whose = f" of {self.ids[0]}" if len(self.ids) == 1 else ""
        return f"{super().title}{whose}: {self.method} on {self.bank.name}"

    def report(self, path: str | PathLike[str], person: str | None = None, **about: Any) -> None:
        """Save the tables and charts as one HTML file. With `person`, it names nobody else."""
        Result.report(self if person is None else self.only(self.place_of(person)), path, **about)

    def report_sections(self) -> tuple[Sequence[Table | str], Sequence[Table | str]]:
        count = len(self.ids)
        if count == 1:
            *record, result = self.sheet(self.ids[0])
            return [result], [*record, *self.notes]
        summary, *rest = self.overview()
        if self.theta is None:
            title = "Persons" if count <= REPORTED_ROWS else f"The first {REPORTED_ROWS:,} of {count:,} persons"
            rest.append(self._persons_table(range(min(count, REPORTED_ROWS)), title))
        return [summary], rest

    @property
    def score(self) -> Floats:
        return self.scores.score

    @property
    def se(self) -> Floats:
        return np.full(len(self.ids), np.nan) if self.scores.se is None else self.scores.se

    @cached_property
    def percent(self) -> Percent:
        """Computed on first use, so a simulation that does not ask for it does not pay for it."""
        return self.predict()

    @cached_property
    def summary(self) -> dict[str, Any]:
        lengths = self.answers.lengths
        exposure = self.answers.tally().sum(axis=1)
        reasons = {Stop(code).name.lower(): count for code, count in enumerate(np.bincount(self.stops)) if count}
        some = len(lengths) > 0
        found: dict[str, Any] = plain(
            {
                "method": self.method,
                "score": self.scores.meaning,
                "persons": len(self.ids),
                "items": len(self.bank),
                "mean_length": lengths.mean() if some else None,
                "median_length": np.median(lengths) if some else None,
                "min_length": lengths.min() if some else None,
                "max_length": lengths.max() if some else None,
                "items_used": np.count_nonzero(exposure),
                "max_exposure": np.max(exposure) / len(lengths) if some else None,
                "stops": reasons,
                **self.scores.summary,
                **self.measure(),
                "notes": self.notes,
            }
        )
        return found

    def only(self, person: int) -> "Results":
        """One person's results, which show nothing of the others'."""
        rows = np.array([person])
        return Results(
            self.method,
            self.bank,
            [self.ids[person]],
            self.answers.take(rows),
            self.stops[rows],
            Scores.gather([self.scores], rows),
            lambda: Percent(self.percent.estimate[rows], self.percent.low[rows], self.percent.high[rows]),
            self.learned_bank,
            self.notes,
            grades=lambda: {name: column[rows] for name, column in self.grades().items()},
            origin=self.origin or self,
        )

    def persons(self) -> list[dict[str, Any]]:
        """One record a person, as in the JSON."""
        names = np.array(self.bank.ids, dtype=object)
        spans = [self.answers.span(person) for person in range(len(self.ids))]
        columns = {
            "id": list(self.ids),
            "score": plain(self.score),
            "se": plain(self.se),
            "percent": plain(self.percent.estimate),
            "percent_low": plain(self.percent.low),
            "percent_high": plain(self.percent.high),
            "items": [names[self.answers.items[span]].tolist() for span in spans],
            "answers": [self.answers.marks[span].tolist() for span in spans],
            "stop": [Stop(code).name.lower() for code in self.stops.tolist()],
            **plain(self.grades()),
            **plain(self.scores.details()),
        }
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def to_dict(self) -> dict[str, Any]:
        return {"persons": self.persons(), **plain(self.scores.overall()), "summary": self.summary}

    def sections(self) -> list[Table | str]:
        count = len(self.ids)
        if count <= 2 * SHOWN_ROWS:
            return [self._persons_table(range(count), "Persons"), *self.overview()]
        title = f"The first {SHOWN_ROWS} of {count:,} persons (the JSON lists everyone)"
        return [self._persons_table(range(SHOWN_ROWS), title), *self.overview()]

    def place_of(self, person: str) -> int:
        person = str(person)  # People without ids are numbered.
        if person not in self.ids:
            raise UserError(f"There is no person '{person}'. {suggestion(person, self.ids[:1000])}")
        return self.ids.index(person)

    def sheet(self, person: str) -> list[Table | str]:
        """One person's record: the method's own form of it, or else their answers in order."""
        place = self.place_of(person)
        span = self.answers.span(place)
        asked = zip(self.answers.items[span], self.answers.marks[span], strict=True)
        rows = [(step, self.bank.ids[item], "right" if mark else "wrong") for step, (item, mark) in enumerate(asked, 1)]
        record = self.scores.sheet(place) or [Table("Answers", ("step", "item", "answer"), rows)]
        return [*record, self._persons_table([place], "Result")]

    def overview(self) -> list[Table | str]:
        """The summary and the notes."""
        rows = [
            (name.replace("_", " "), _spelt_out(value))
            for name, value in self.summary.items()
            if name != "notes" and value not in (None, [])
        ]
        return [Table("Summary", ("", ""), rows), *self.scores.sections(), *self.notes]

    def _persons_table(self, persons: Sequence[int], title: str) -> Table:
        """Grades take the place of the method's own score, so that the table fits a terminal."""
        percent, grades = self.percent, self.grades()
        shown = [name for name in _GRADE_CELLS if name in grades]

        def rest(p: int) -> list[object]:
            cells: list[object] = [_grade_cell(grades, name, p) for name in shown]
            return cells or [self.score[p], self.se[p], Stop(self.stops[p]).name.lower()]

        rows = [
            (
                self.ids[p],
                self.answers.lengths[p],
                self.answers.marks[self.answers.span(p)].sum(),
                None
                if np.isnan(percent.estimate[p])
                else f"{percent.estimate[p]:.0f} ({percent.low[p]:.0f} to {percent.high[p]:.0f})",
                *(rest(p)),
            )
            for p in persons
        ]
        caption = "A percentage beside a grade is the chance that the whole reference set would give it." * bool(shown)
        return Table(
            title,
            (
                "person",
                "asked",
                "right",
                "percent (90%)",
                *([_GRADE_CELLS[name] for name in shown] or ("score", "se", "stop")),
            ),
            rows,
            caption,
            digits=2,
        )


_GRADE_CELLS = {"passed": "result", "level": "level", "likeliest": "likeliest", "runner_up": "runner-up"}


def _grade_cell(grades: Mapping[str, Any], name: str, person: int) -> str | None:
    if (value := grades[name][person]) is None or name == "level":
        return value and str(value)
    if name == "passed":
        chance = grades["pass_probability"][person]
        return f"pass {as_chance(chance)}" if value else f"fail {as_chance(1 - chance)}"
    return f"{value} {as_chance(grades[f'{name}_probability'][person])}"


def as_chance(share: float) -> str:
    """Nothing is rounded up to a certainty."""
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def _spelt_out(value: Any) -> Any:
    if isinstance(value, list):
        return listed(value)
    if not isinstance(value, dict):
        return value
    return ", ".join(f"{name} {round(each, 3) if isinstance(each, float) else each}" for name, each in value.items())
