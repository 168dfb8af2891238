"""The chart of a link between two calibrations."""

import numpy as np
from matplotlib.figure import Figure

from tailorcat.lab.link import Link
from tailorcat.reports.canvas import BLUE, GREY, VERMILION, Chart, label

MOST_MARKS, MOST_NAMES = 300, 8


def charts(found: Link) -> list[Chart]:
    steady, drifted = (np.flatnonzero(each) for each in (~found.drifted, found.drifted))
    steady, drifted = (each[:: len(each) // MOST_MARKS + 1] for each in (steady, drifted))

    def draw(figure: Figure) -> None:
        panels = ("Difficulty (b)", found.old.b, found.moved.b), ("Discrimination (a)", found.old.a, found.moved.a)
        for axes, (title, old, new) in zip(figure.subplots(1, 2), panels, strict=True):
            axes.axline((old.mean(), old.mean()), slope=1, color=GREY, linewidth=0.8)
            axes.plot(old[steady], new[steady], "o", color=BLUE, markersize=4, label="Steady")
            if len(drifted):
                axes.plot(old[drifted], new[drifted], "D", color=VERMILION, label="Drifting")
            for item in drifted[:MOST_NAMES]:
                name, at = label(found.common[item], 14), (old[item], new[item])
                axes.annotate(name, at, xytext=(5, 4), textcoords="offset points")
            axes.set(title=title, xlabel="Old", ylabel="New, on the old scale")
            axes.margins(0.1)
        figure.axes[0].legend()

    caption = "Each mark is an item in both calibrations. One that works as it did lies near the line."
    return [Chart("link", "The common items after linking", caption, draw)]
