"""From `percent` to a pass or a level."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from tailorcat.arrays import Floats, Ints

ROUNDING = 1e-9
"""A percent that equals a cut reaches it, however it was rounded."""


@dataclass(frozen=True, eq=False)
class Percent:
    """The share of the reference set that each person would get right, 0 to 100, with a 90% interval.

    All are (persons,), and NaN for someone with no answers.
    """

    estimate: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class Placement:
    """`chances` is (persons, levels): that each one's percent on the whole reference set lies in each level."""

    names: tuple[str, ...]
    chances: Floats

    @classmethod
    def of(cls, levels: Mapping[str, float], reaching: Callable[[float], Floats]) -> "Placement":
        """`levels` gives where each starts, rising from 0; `reaching` everyone's chance of at least some percent."""
        above = np.column_stack([reaching(start) for start in levels.values()])
        return cls(tuple(levels), -np.diff(above, append=0) + 0.0)

    def fields(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for name, places in zip(
            ("likeliest", "runner_up"), np.argsort(-self.chances, axis=1, kind="stable").T, strict=False
        ):
            chance = np.take_along_axis(self.chances, places[:, None], axis=1)[:, 0]
            found[name] = np.where(chance > 0, np.array(self.names, object)[places], np.array(None))
            found[f"{name}_probability"] = chance
        return found


def level_places(starts: Iterable[float], percent: Floats | float) -> Ints:
    """The level that is given is the one that holds the percent, so that anyone can check it against the cuts.

    Where the interval is wide, a broad level beside it can be a little likelier.
    """
    return np.asarray(np.searchsorted(list(starts), percent + ROUNDING, side="right") - 1)


def level_fields(levels: Mapping[str, float], percent: Percent, reaching: Callable[[float], Floats]) -> dict[str, Any]:
    given = np.array(list(levels), object)[level_places(levels.values(), percent.estimate)]
    return {"level": np.where(np.isnan(percent.estimate), np.array(None), given)} | Placement.of(
        levels, reaching
    ).fields()


def pass_fields(cut: float, percent: Percent, chance: Floats) -> dict[str, Any]:
    passed = np.where(np.isnan(percent.estimate), np.array(None), percent.estimate >= cut - ROUNDING)
    return {"passed": passed, "pass_probability": chance}
