"""Where the marks of each chart go. Across is in percent of the width, so that words keep their size on a phone."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tailorcat.server.services.standings import whole

BAND = 10
TOP, FLOOR = 24, 150
"""In pixels from the top of a chart."""


def across(percent: float) -> str:
    return f"{percent:.2f}%"


def cuts(levels: Sequence[Sequence[Any]]) -> list[str]:
    return [across(cut) for _name, cut in levels[1:]]


def down(share: float) -> int:
    """The height at which to draw a share of the chart's range."""
    return round(FLOOR - share * (FLOOR - TOP))


def distribution(percents: Sequence[float]) -> list[dict[str, Any]]:
    """A bar for each band of ten points. The last takes in 100."""
    counts = np.histogram(list(map(whole, percents)), range(0, 101, BAND))[0].tolist()
    tallest = max(*counts, 1)
    return [
        {
            "low": low,
            "high": 100 if low + BAND == 100 else low + BAND - 1,
            "count": count,
            "x": across(low + 0.4),
            "middle": across(low + BAND / 2),
            "y": down(count / tallest),
            "height": FLOOR - down(count / tallest),
        }
        for low, count in zip(range(0, 100, BAND), counts, strict=True)
    ]


def path(steps: Sequence[tuple[int, float, bool]]) -> list[dict[str, Any]]:
    """A point for each step's number, the share expected to get it right, and its mark. Harder is higher."""
    last = max((number for number, _expected, _right in steps), default=1)
    points: list[dict[str, Any]] = []
    for number, expected, right in steps:
        point = {"x": across(100 * (number - 0.5) / last), "y": down(1 - expected), "right": right}
        points.append(point | {"before": points[-1] if points else None})
    return points
