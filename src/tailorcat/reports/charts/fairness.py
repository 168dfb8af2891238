"""The charts of differential item functioning, one for each group compared."""

import numpy as np
from matplotlib.figure import Figure

from tailorcat.lab.analysis.fairness import TOO_FEW, Comparison, Fairness
from tailorcat.reports.canvas import BLUE, FAINT, GREY, ORANGE, VERMILION, Chart, label

MOST_GROUPS, MOST_ITEMS = 6, 20
_STYLES = {
    "A": (BLUE, "o", "A: negligible or unsure"),
    "B": (ORANGE, "s", "B: moderate"),
    "C": (VERMILION, "D", "C: large"),
}


def charts(found: Fairness) -> list[Chart]:
    judged = [each for each in found.comparisons if set(each.classes) != {TOO_FEW}]
    return [_chart(found, each, place) for place, each in enumerate(judged[:MOST_GROUPS])]


def _chart(found: Fairness, compared: Comparison, place: int) -> Chart:
    classes, delta, se = np.array(compared.classes), compared.mh.delta, compared.mh.se
    judged = np.flatnonzero(classes != TOO_FEW)
    shown = judged[np.lexsort((compared.mh.p[judged], classes[judged] == "A"))][:MOST_ITEMS]
    shown = shown[np.argsort(delta[shown])]
    focal, reference = label(compared.group), label(found.reference)

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        axes.axvspan(-1, 1, color=FAINT)
        axes.axvline(0, color=GREY, linewidth=0.8)
        for name, (colour, marker, meaning) in _STYLES.items():
            if len(rows := np.flatnonzero(classes[shown] == name)):
                items = shown[rows]
                axes.errorbar(delta[items], rows, xerr=1.96 * se[items], fmt=marker, color=colour, label=meaning)
        reach = max(2, 1.05 * np.max(np.abs(delta[shown]) + 1.96 * se[shown]))
        axes.set_yticks(range(len(shown)), [label(found.item_ids[item]) for item in shown])
        axes.set(xlim=(-reach, reach), ylim=(len(shown) - 0.5, -0.5), ylabel="Item")
        axes.set_xlabel(f"← harder for {focal}      ETS delta      harder for {reference} →")
        figure.legend(loc="outside lower center", ncols=3)

    which = "Each item" if len(shown) == len(judged) else f"The {len(shown)} clearest of {len(judged):,} items"
    caption = f"{which}, with a 95% interval, among equally able people. Differences in the grey band are negligible."
    name = f"fairness_{place + 1}" if place else "fairness"
    return Chart(name, f"Fairness: {focal} against {reference}", caption, draw, (7.0, 1.3 + 0.19 * len(shown)))
