"""The chart of change between two tests."""

import numpy as np
from matplotlib.figure import Figure

from tailorcat.lab.change_report import Changes
from tailorcat.reports.canvas import BLUE, GREY, INK, SKY, VERMILION, Chart, label

MOST_MARKS, MOST_NAMES = 120, 40
LOOKS = {"grew": (BLUE, "^"), "no clear change": (GREY, "o"), "declined": (VERMILION, "v")}


def charts(found: Changes) -> list[Chart]:
    ranked = sorted(zip(found.ids, found.differences, strict=True), key=lambda pair: pair[1].change)
    shown = ranked[:: -(-len(ranked) // MOST_MARKS)]

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        if group := found.found.group:
            axes.axvspan(group.low, group.high, color=SKY, alpha=0.35, linewidth=0, label="The class (90%)")
        axes.axvline(0, color=INK, linewidth=0.8)
        for verdict, (colour, marker) in LOOKS.items():
            rows = [(row, d.change, d.low, d.high) for row, (_, d) in enumerate(shown) if d.verdict == verdict]
            if rows:
                places, change, low, high = np.array(rows).T
                axes.hlines(places, low, high, color=colour, linewidth=0.8)
                axes.plot(change, places, marker, color=colour, markersize=4, label=verdict.capitalize())
        names = [label(name, 18) for name, _ in shown] if len(shown) <= MOST_NAMES else []
        axes.set_yticks(range(len(names)), names)
        axes.set(xlabel="Change, in points of percent", ylabel="People, in order of change")
        figure.legend(loc="outside lower center", ncols=4)

    caption = "Each line is a person's 90% interval. One that crosses 0 shows no clear change."
    caption += f" {len(shown)} of {len(ranked):,} people are drawn." * (len(shown) < len(ranked))
    return [Chart("change", "How each person changed", caption, draw, (7.0, 2 + 0.14 * min(len(shown), MOST_NAMES)))]
