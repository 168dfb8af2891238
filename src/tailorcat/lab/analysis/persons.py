"""Person fit: whose answers are unlike those of others at their level."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from tailorcat.arrays import Bools, Floats
from tailorcat.lab.analysis.basis import Basis
from tailorcat.lab.analysis.clean_records import clean_records
from tailorcat.models.person_fit import FEWEST_ANSWERS, Statistics, statistics, tail_chances
from tailorcat.results import SHOWN_ROWS, Table, plain

LEVEL = 0.05
_SOURCES = {
    "same_items": "who were given the same items",
    "plan": "who were tested by the same design",
    "imitated": "whose items were chosen as these answers suggest; the design itself was not rerun",
}


@dataclass(frozen=True, eq=False)
class PersonFit:
    """Arrays are (persons,), NaN for those whose record is too short, all right or all wrong."""

    ids: Sequence[str]
    found: Statistics
    clean: Statistics
    """Of the simulated people."""
    design: str
    lz_star_p: Floats
    guttman_p: Floats

    words: ClassVar[Mapping[str, str]] = {
        "misfit": "This person missed easy questions and got hard ones right more than others at their level, so "
        "their score is less sure. It is not evidence of cheating."
    }

    @property
    def flagged(self) -> Bools:
        """By lz* alone: a second test at the same level would add its own false alarms."""
        return self.lz_star_p <= LEVEL

    def columns(self) -> dict[str, list[Any]]:
        errors = np.where(self.found.lengths > 0, self.found.guttman, np.nan)
        return {
            "lz_star": plain(np.where(self.found.judged, self.found.lz_star, np.nan)),
            "lz_star_p": plain(self.lz_star_p),
            "guttman_errors": [None if count is None else int(count) for count in plain(errors)],
            "guttman_share": plain(self.found.guttman_share),
            "guttman_p": plain(self.guttman_p),
            "flags": [["misfit"] if flagged else [] for flagged in self.flagged.tolist()],
        }

    def summary(self) -> dict[str, Any]:
        judged = int(np.isfinite(self.lz_star_p).sum())
        return {
            "judged": judged,
            "flagged": int(self.flagged.sum()),
            "expected_by_chance": LEVEL * judged,
            "level": LEVEL,
            "cut_offs": self.design,
            "simulated": len(self.clean.theta),
        }

    def sections(self) -> list[Table | str]:
        summary, found = self.summary(), self.found
        rule = f"It takes {FEWEST_ANSWERS} answers or more, some right and some wrong, to items that differ."
        if not summary["judged"]:
            return [f"Nobody's pattern of answers could be judged. {rule}"]
        said = (
            f"Unusual patterns of answers: {summary['flagged']:,} of {summary['judged']:,} people, where chance alone "
            f"gives about {summary['expected_by_chance']:,.0f}. The cut-offs come from {summary['simulated']:,} "
            f"simulated people {_SOURCES[self.design]}."
        )
        if left := len(self.ids) - summary["judged"]:
            said += f" Not judged: {left:,}. {rule}"
        flagged = np.flatnonzero(self.flagged)
        worst = flagged[np.lexsort((found.lz_star[flagged], self.lz_star_p[flagged]))][:SHOWN_ROWS].tolist()
        rows = [
            (self.ids[p], found.lengths[p], found.lz_star[p], self.lz_star_p[p], int(found.guttman[p])) for p in worst
        ]
        header = ("person", "answers", "lz*", "p", "Guttman errors")
        return [said, Table("The most unusual patterns", header, rows, self.words["misfit"])] if rows else [said]


def person_fit(basis: Basis, seed: int) -> PersonFit:
    answers, difficulty = basis.responses.answers, basis.curves.b
    if not basis.adaptive:
        counts = answers.tally()
        difficulty = counts[:, 0] / np.maximum(counts.sum(axis=1), 1)
    records, design = clean_records(basis, seed) if len(answers.items) else (answers, "same_items")
    found, clean = (statistics(each, basis.curves, difficulty) for each in (answers, records))
    return PersonFit(basis.responses.ids, found, clean, design, *tail_chances(found, clean))
