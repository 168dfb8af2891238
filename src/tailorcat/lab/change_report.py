"""`change`: two tests of the same people, matched by id."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from tailorcat.errors import UserError
from tailorcat.formats.options import ResponseOptions, options_of
from tailorcat.grading import Percent
from tailorcat.lab.change import Change, Difference, change_between, check_same_reference
from tailorcat.lab.inputs import read_matched
from tailorcat.lab.score import recorded_fit
from tailorcat.responses import Numbered
from tailorcat.results import REPORTED_ROWS, SHOWN_ROWS, Result, Results, Table, plain

VERDICTS = "grew", "no clear change", "declined"
NOISE = (
    "Change is in points of percent. It counts as growth or decline only if its 90% interval leaves out 0. Even so, "
    "up to one unchanged person in ten can be called changed. No clear change does not mean that there was none."
)


@dataclass(frozen=True, eq=False, repr=False)
class Changes(Result):
    """Of those who have both results, in the order of the first test."""

    ids: list[str]
    before: Percent
    after: Percent
    found: Change
    notes: tuple[str, ...]

    drawn_by = "change"

    @property
    def title(self) -> str:
        return "Change between two tests"

    @property
    def differences(self) -> list[Difference]:
        return [each for each in self.found.persons if each]

    @property
    def summary(self) -> dict[str, Any]:
        verdicts: list[str] = [each.verdict for each in self.differences]
        means = {"before": self.before.estimate.mean(), "after": self.after.estimate.mean()}
        counts = {verdict.replace(" ", "_"): verdicts.count(verdict) for verdict in VERDICTS}
        return dict(
            plain({"persons": len(self.ids), **means, **_fields(self.found.group), **counts, "notes": self.notes})
        )

    def persons(self) -> list[dict[str, Any]]:
        rows = zip(self.ids, plain(self.before.estimate), plain(self.after.estimate), self.differences, strict=True)
        return [{"id": name, "before": old, "after": new, **_fields(each)} for name, old, new, each in rows]

    def to_dict(self) -> dict[str, Any]:
        return {"persons": self.persons(), "summary": self.summary}

    def sections(self) -> list[Table | str]:
        return [self._table(SHOWN_ROWS if len(self.ids) > 2 * SHOWN_ROWS else len(self.ids)), *self._overview()]

    def report_sections(self) -> tuple[list[Table | str], list[Table | str]]:
        return self._overview(), [self._table(REPORTED_ROWS)]

    def _table(self, most: int) -> Table:
        title = "Persons" if len(self.ids) <= most else f"The first {most:,} of {len(self.ids):,} persons"
        return Table(
            title, ("person", *_HEADER), [(each["id"], *_cells(each)) for each in self.persons()[:most]], digits=0
        )

    def _overview(self) -> list[Table | str]:
        summary = self.summary
        counts = ", ".join(f"{verdict} {summary[verdict.replace(' ', '_')]:,}" for verdict in VERDICTS)
        whole = Table("The class", ("persons", *_HEADER), [(len(self.ids), *_cells(summary))], digits=0)
        return [*[whole] * (self.found.group is not None), f"Persons: {counts}.", NOISE, *self.notes]


def change(before: Any, after: Any, *, bank: Any = None, **options: Any) -> Changes:
    """How each person, and the class, changed. Give two Results, or two sets of responses and their `bank`."""
    notes: tuple[str, ...] = ()
    if isinstance(before, Results) != isinstance(after, Results):
        raise UserError("Give two results, or two sets of responses, not one of each.")
    if isinstance(before, Results):
        if bank is not None or options:
            raise UserError("Results are already scored, so they take no bank and no options.")
        banks, percents = (before.bank, after.bank), (before.percent, after.percent)
    else:
        before, first = read_matched(before, bank, dict(options))
        second = first if bank is not None else read_matched(after, None, dict(options))[1]
        check_same_reference(first, second)
        after, _ = read_matched(after, first if bank is None else bank, options)
        options_of(ResponseOptions, options)
        fit, notes = recorded_fit(first, before), tuple(dict.fromkeys((*before.notes, *after.notes)))
        banks, percents = (first, second), (fit.percent(), recorded_fit(first, after, fit).percent())
    check_same_reference(*banks)
    if isinstance(before.ids, Numbered) or isinstance(after.ids, Numbered):
        if len(before.ids) != len(after.ids):
            raise UserError("Without ids, people are matched by row, but the numbers of rows differ. Add ids to both.")
        notes += ("There were no ids, so people were matched by row.",)
    old, new = (
        {name: row for row, name in enumerate(test.ids) if not np.isnan(percent.estimate[row])}
        for test, percent in zip((before, after), percents, strict=True)
    )
    if not (ids := [name for name in old if name in new]):
        raise UserError("Nobody has answers in both tests. Use the same person ids in both.")
    if alone := len(old.keys() ^ new.keys()):
        notes += (f"People with answers in only one of the tests were left out: {alone:,}.",)
    pair = [
        Percent(*(column[[rows[name] for name in ids]] for column in (each.estimate, each.low, each.high)))
        for each, rows in zip(percents, (old, new), strict=True)
    ]
    found = change_between(*pair, questions=int(banks[0].reference.sum()), bank=banks[0])
    return Changes(ids, pair[0], pair[1], found, notes)


_HEADER = "before", "after", "change (90%)", "verdict"


def _fields(found: Difference | None) -> dict[str, Any]:
    return asdict(found) | {"verdict": found.verdict} if found else dict.fromkeys(("change", "low", "high", "verdict"))


def _cells(row: dict[str, Any]) -> tuple[object, ...]:
    shown = None if row["change"] is None else "{change:+z.1f} ({low:+z.1f} to {high:+z.1f})".format(**row)
    return row["before"], row["after"], shown, row["verdict"]
