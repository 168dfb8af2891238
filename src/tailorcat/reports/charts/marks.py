"""Ways of drawing that several charts share."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from tailorcat.arrays import Floats, Ints
from tailorcat.reports.canvas import BLUE, VERMILION, label

NAMED = 40
"""The most rows or columns that are labelled one by one."""


def evenly(count: int, most: int) -> Ints:
    """At most that many of the places below `count`, evenly spread, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def legend_above(axes: Axes) -> None:
    """Where it hides nothing."""
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=6, borderaxespad=0.2, columnspacing=1, handlelength=1)


def whole_ticks(axes: Axes, which: str) -> None:
    for name in which:
        getattr(axes, f"{name}axis").set_major_locator(
            MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)
        )


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    """Row 0 is at the top."""
    axes.set_yticks(range(len(names)), [label(name) for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)


def rows_size(count: int) -> tuple[float, float]:
    return 7.0, 1.2 + 0.2 * count


def mark_answers(axes: Axes, x: Floats | Ints, y: Floats | Ints, marks: Ints) -> None:
    size = 6.5 if len(marks) <= 60 else 3.5
    for mark, marker, colour, name in (1, "o", BLUE, "right"), (0, "X", VERMILION, "wrong"):
        axes.plot(x[marks == mark], y[marks == mark], marker, color=colour, ms=size + 1 - mark, mew=0, label=name)
