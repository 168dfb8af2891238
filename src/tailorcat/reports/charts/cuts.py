"""The chart of a bank's cuts."""

from itertools import pairwise

from matplotlib.figure import Figure

from tailorcat.lab.cut_advice import Cuts
from tailorcat.lab.cuts import ABILITIES, is_learned, percent_curve
from tailorcat.reports.canvas import BLUE, FAINT, Chart, label


def charts(found: Cuts) -> list[Chart]:
    if not is_learned(found.bank):
        return []

    def draw(figure: Figure) -> None:
        axes, spans = figure.subplots(), list(pairwise([*found.levels.values(), 100]))
        for start, end in spans[1::2]:
            axes.axhspan(start, end, color=FAINT, linewidth=0)
        marked = [(each.theta, each.percent) for each in found.starts if each.theta is not None]
        axes.plot(ABILITIES, percent_curve(found.bank), color=BLUE)
        axes.plot([theta for theta, _ in marked], [percent for _, percent in marked], "o", color=BLUE)
        axes.set(xlim=(-4, 4), ylim=(0, 100), xlabel="Ability (theta)", ylabel="Percent of the reference set")
        names = axes.secondary_yaxis("right")
        names.set_ticks([(start + end) / 2 for start, end in spans], [label(name, 16) for name in found.levels])
        names.tick_params(length=0)

    caption = "The curve gives the percent to expect at each ability. Each band is a level, and each mark a cut."
    return [Chart("cuts", "The levels, in percent and in ability", caption, draw)]
