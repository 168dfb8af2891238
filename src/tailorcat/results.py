"""What a test found, as plain data."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from tailorcat.arrays import Floats, Ints
from tailorcat.bank import Bank
from tailorcat.errors import UserError, suggestion
from tailorcat.grading import Percent as Percent
from tailorcat.persons_table import persons_table
from tailorcat.responses import Answers
from tailorcat.scores import Scores as Scores
from tailorcat.scores import Stop as Stop
from tailorcat.tables import Table as Table
from tailorcat.tables import as_chance as as_chance
from tailorcat.tables import plain as plain
from tailorcat.tables import summary_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SHOWN_ROWS = 20
REPORTED_ROWS = 5000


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
            rest.append(persons_table(self, range(min(count, REPORTED_ROWS)), title))
        return [summary], rest

    @property
    def score(self) -> Floats:
        return self.scores.score

    @cached_property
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
            return [persons_table(self, range(count), "Persons"), *self.overview()]
        title = f"The first {SHOWN_ROWS} of {count:,} persons (the JSON lists everyone)"
        return [persons_table(self, range(SHOWN_ROWS), title), *self.overview()]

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
        return [*record, persons_table(self, [place], "Result")]

    def overview(self) -> list[Table | str]:
        """The summary and the notes."""
        return [summary_table(self.summary), *self.scores.sections(), *self.notes]
