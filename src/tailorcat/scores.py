"""What a method reports: why each test ended, and its own scores."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from tailorcat.arrays import Floats, Ints
from tailorcat.bank import Bank
from tailorcat.grading import Percent
from tailorcat.responses import offsets_of
from tailorcat.tables import Table, plain

if TYPE_CHECKING:
    from tailorcat.methods.tailor.outcome import Outcome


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
