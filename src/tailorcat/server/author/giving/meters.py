"""Where the marks of the small inline meters go: in percent of the width, so that they fit a phone."""

from collections.abc import Sequence
from typing import Any


def across(percent: float) -> str:
    return f"{percent:.2f}%"


def cuts(levels: Sequence[Sequence[Any]]) -> list[str]:
    return [across(cut) for _name, cut in levels[1:]]
