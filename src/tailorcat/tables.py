"""What results are shown as: tables for people, and JSON's types for programs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tailorcat.errors import listed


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


def summary_table(summary: Mapping[str, Any]) -> Table:
    """The fields that have a value. Notes are left for paragraphs."""
    rows = [
        (name.replace("_", " "), _spelt_out(value))
        for name, value in summary.items()
        if name != "notes" and value not in (None, [])
    ]
    return Table("Summary", ("", ""), rows)


def _spelt_out(value: Any) -> Any:
    if isinstance(value, list):
        return listed(value)
    if not isinstance(value, dict):
        return value
    return ", ".join(f"{name} {round(each, 3) if isinstance(each, float) else each}" for name, each in value.items())


def as_chance(share: float) -> str:
    """Nothing is rounded up to a certainty."""
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"
