"""Figures 1 and 2 of Cliff, Cudeck and McCormick (1979), with our runs beside the printed ones."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from tailorcat.lab.cliff1979_report import Reproduction
from tailorcat.reports.canvas import BLUE, GREY, VERMILION, Chart
from tailorcat.reports.charts.marks import legend_above


def charts(reproduction: Reproduction) -> list[Chart]:
    return [_figure(number, name, reproduction.figures["conditions"]) for number, name in enumerate(("tau", "r"), 1)]


def _figure(number: int, measure: str, cells: Sequence[Mapping[str, Any]]) -> Chart:
    ours, printed = (
        np.array([(row[f"complete_{measure}"], row[f"tailored_{measure}"]) for row in rows])
        for rows in (cells, [cell["paper"] for cell in cells])
    )

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        axes.plot(*ours.T, "o", color=BLUE, ms=5, label="here")
        axes.plot(*printed.T, "s", color=VERMILION, mfc="none", ms=5, label="printed")
        axes.axline((1, 1), slope=1, color=GREY, lw=1, ls="--")
        reach = min(ours.min(), printed.min()) - 0.03, 1
        axes.set(xlim=reach, ylim=reach, xlabel=f"complete test {measure}", ylabel=f"tailored test {measure}")
        legend_above(axes)

    caption = (
        f"Each mark is one of the {len(cells)} conditions: how well its scores agree with true ability. "
        "On the dashed line the tailored test is as valid as the complete one."
    )
    return Chart(measure, f"Figure {number}. Tailored {measure} against complete {measure}", caption, draw, (5.0, 4.4))
