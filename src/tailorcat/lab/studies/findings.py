"""What a study found."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import isfinite, nan
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from tailorcat.formats.table_writing import table_bytes, write_table
from tailorcat.lab.studies import words
from tailorcat.lab.studies.estimates import Samples, samples_of, with_error
from tailorcat.lab.studies.experiment import Cells, Condition, Experiment
from tailorcat.lab.studies.sources import Recording
from tailorcat.results import Result, Table, plain

LEADING = ("condition", "measure", "ability", "estimate", "mc_error", "difference", "difference_mc_error", "baseline")


class Figure(NamedTuple):
    """NaN where undefined. The difference is from the baseline's figure."""

    estimate: float
    mc_error: float
    difference: float = nan
    difference_mc_error: float = nan


UNDEFINED = Figure(nan, nan)


@dataclass(frozen=True)
class Finding:
    """One condition's figures, by measure and ability. The ability is None overall."""

    condition: Condition
    baseline: Condition | None
    figures: dict[tuple[str, float | None], Figure]


@dataclass(frozen=True, eq=False, repr=False)
class Findings(Result):
    drawn_by = "study"

    experiment: Experiment
    found: list[Finding]

    @property
    def title(self) -> str:
        return self.experiment.heading.title or Path(self.experiment.name).stem

    @property
    def replayed(self) -> bool:
        return isinstance(self.experiment.situations[0].source, Recording)

    @property
    def notes(self) -> list[str]:
        scaled = {"error"} & set(self.experiment.groups) or any(each.condition.reading.detail for each in self.found)
        equated = [each.condition.method.name for each in self.found if each.condition.reading.scale == "equated"]
        notes = [words.FLATTERED] if self.replayed else []
        notes += [words.EQUATED.format(", ".join(dict.fromkeys(equated)))] if scaled and equated else []
        return [*notes, *self.experiment.notes]

    def rows(self) -> list[dict[str, Any]]:
        """The tidy table: a row for each condition, measure and ability, with a column for each setting."""
        factors = [self._factors(each.condition) for each in self.found]
        blank = dict.fromkeys(key for each in factors for key in each)
        rows: list[dict[str, Any]] = []
        for number, (each, settings) in enumerate(zip(self.found, factors, strict=True), 1):
            baseline = each.baseline and each.baseline.method.label
            for key, figure in each.figures.items():
                rows.append(
                    dict(zip(LEADING, plain([number, *key, *figure, baseline]), strict=True)) | blank | settings
                )
        return rows

    def save(self, path: str | PathLike[str]) -> None:
        """Write `rows` as CSV or xlsx."""
        rows = self.rows()
        write_table(path, list(rows[0]) if rows else LEADING, [list(row.values()) for row in rows])

    @staticmethod
    def wrote(path: Path) -> bool:
        """Whether a file is such a CSV."""
        start = table_bytes(path, LEADING, []).rstrip()
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return file.read(len(start)) == start

    def to_dict(self) -> dict[str, Any]:
        heading = self.experiment.heading
        about = {"replications": heading.replications, "seed": heading.seed, "cut": heading.cut}
        return {"title": self.title, **about, "rows": self.rows(), "notes": self.notes}

    def sections(self) -> list[Table | str]:
        return [*self._tables(differences=False), *self._tables(differences=True), *self._lead()]

    def report_sections(self) -> tuple[Sequence[Table | str], Sequence[Table | str]]:
        tables = [*self._tables(differences=False), *self._tables(differences=True)]
        factors = {each.label: each for place in self.experiment.situations for each in place.variants}
        factors |= {each.condition.method.label: each.condition.method for each in self.found}
        design = [(each.kind, label, words.settings(each.values)) for label, each in factors.items()]
        return self._lead(), [*tables, Table("The design", ("table", "name", "settings given"), design)]

    def by_situation(self) -> Iterator[tuple[str, list[Finding]]]:
        for place, found in groupby(self.found, lambda each: each.condition.situation):
            yield self.experiment.situations[place].label, list(found)

    def _factors(self, condition: Condition) -> dict[str, Any]:
        scale = {"scale": condition.reading.scale} if condition.reading.scale else {}
        return self.experiment.factors(condition) | {"engine": condition.plan.design.method} | scale

    def _lead(self) -> list[str]:
        heading = self.experiment.heading
        return [*filter(None, [heading.about]), words.how_run(heading, self.replayed), *self.notes]

    def _tables(self, *, differences: bool) -> Iterator[Table]:
        some_undefined = any(each.figures.get(("undefined", None), UNDEFINED).estimate > 0 for each in self.found)
        several = len({each.condition.situation for each in self.found}) > 1
        part = 2 if differences else 0
        for title, meanings in words.TABLES.items():
            defined = [
                (each, {name for name in meanings if isfinite(each.figures.get((name, None), UNDEFINED)[part])})
                for each in self.found
            ]
            found = [each for each, names in defined if names]
            shown = [name for name in meanings if any(name in names for _, names in defined)]
            shown = [name for name in shown if some_undefined or name not in ("undefined", "r_defined")]
            rows = [
                [
                    *[self.experiment.situations[each.condition.situation].label] * several,
                    each.condition.method.label,
                    *([each.baseline.method.label] if differences and each.baseline else []),
                    *(_cell(each.figures.get((name, None), UNDEFINED), differences) for name in shown),
                ]
                for each in found
            ]
            if shown:
                header = [*["on"] * several, "method", *["minus"] * differences, *shown]
                caption = " ".join(f"{name}: {meanings[name]}." for name in shown)
                yield Table(title + ": paired differences" * differences, header, rows, "" if differences else caption)


def _cell(figure: Figure, difference: bool) -> str | None:
    value, error = figure[2:] if difference else figure[:2]
    if not isfinite(value):
        return None
    digits = 1 if abs(value) >= 10 else 3
    return f"{value:z.{digits}f}" + (f"\u00a0±\u00a0{error:.{digits}f}" if isfinite(error) else "")


def findings_of(experiment: Experiment, cells: Cells) -> Findings:
    found = []
    for place, group in groupby(enumerate(experiment.conditions), lambda pair: pair[1].situation):
        conditions, levels = dict(group), experiment.situations[place].source.levels
        samples: dict[int, Samples] = {}
        for number, condition in conditions.items():
            samples[number] = samples_of([cells[number, run] for run in range(experiment.heading.replications)], levels)
            if condition.reading.scale == "equated":
                samples[number].pop(("bias", None), None)  # Equating makes it zero.
        for number, condition in conditions.items():
            other = _baseline(experiment, conditions, number)
            theirs = {} if other is None else samples[other]
            figures = {
                key: Figure(*with_error(own), *(with_error(own - theirs[key]) if key in theirs else ()))
                for key, own in samples[number].items()
                if isfinite(own[0]) or (key[1] is None and key[0] != "stated_se")
            }
            found.append(Finding(condition, None if other is None else conditions[other], figures))
    return Findings(experiment, found)


def _baseline(experiment: Experiment, conditions: dict[int, Condition], number: int) -> int | None:
    """The baseline's variant that shares most settings with this one. A lone method is compared with its first."""
    name = experiment.heading.baseline or experiment.conditions[0].method.name
    candidates = [place for place, each in conditions.items() if each.method.name == name]
    own = conditions[number].method.values

    def shared(place: int) -> int:
        return sum(own.get(key) == value for key, value in conditions[place].method.values.items())

    lone = all(each.method.name == name for each in experiment.conditions)
    best = candidates[0] if lone else max(candidates, key=shared, default=None)
    return None if best == number else best
