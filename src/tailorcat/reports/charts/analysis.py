"""The charts of an item analysis."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tailorcat.lab.analysis.analyze import Analysis
from tailorcat.lab.analysis.telling import by_gravity
from tailorcat.reports.canvas import BLUE, GREY, ORANGE, VERMILION, Chart
from tailorcat.reports.charts import fairness, persons
from tailorcat.reports.charts.item_curves import ABILITY, curve_chart, option_chart, sheets

MOST_CURVES, MOST_SUSPECTS = 120, 4


def charts(result: Analysis, item: str | None = None) -> list[Chart]:
    """With `item`, its curve and then its option curves, if the options chosen are known."""
    if item is not None:
        place = result.place_of(str(item))
        return [curve_chart(result, place), *option_chart(result, place)]
    items = result.per_item
    if not items.answers.any():
        return []
    order = [place for place in by_gravity(result) if items.answers[place]]
    suspects = [place for place in order[:MOST_SUSPECTS] if items.suspect[place]]
    return [
        Chart(
            "map",
            "People and items on one scale",
            "People by ability, above the items by difficulty. An item measures best near its difficulty, so people "
            "with no items beneath them are measured poorly. The end bars hold everything beyond.",
            partial(_map, result),
        ),
        Chart(
            "precision",
            "Precision by ability",
            "Left: the information in all items with answers. Right: the standard error that they all would give, and "
            "that of people's own scores, which also draw on what is known of the group. Lower is better.",
            partial(_precision, result),
            (7.0, 3.0),
        ),
        *(each for j in suspects for each in option_chart(result, j, f"options {result.bank.ids[j]}")),
        *sheets(result, sorted(order[:MOST_CURVES]), len(order)),
        *persons.charts(result.person_fit),
        *(fairness.charts(result.fairness) if result.fairness else []),
    ]


def _map(result: Analysis, figure: Figure) -> None:
    above, below = figure.subplots(2, sharex=True)
    items, ability = result.per_item, result.estimates.ability
    edges = np.linspace(-4, 4, 33 if len(ability) > 200 else 17)
    difficulty = result.basis.curves.b.clip(-4, 4)
    above.stairs(np.histogram(ability.clip(-4, 4), edges)[0], edges, fill=True, color=BLUE)
    below.stairs(np.histogram(difficulty[items.judged], edges)[0], edges, fill=True, color=ORANGE)
    if (items.known & ~items.judged).any():
        counts = np.histogram(difficulty[items.known], edges)[0]
        below.stairs(counts, edges, color=GREY, linestyle="--", label="with those on few answers")
        below.legend(loc="lower right")
    below.invert_yaxis()
    above.set(ylabel="People", xlim=(-4, 4))
    below.set(ylabel="Items", xlabel="Ability or difficulty (SDs from the group's mean)")
    for axes in (above, below):
        axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))


def _precision(result: Analysis, figure: Figure) -> None:
    left, right = figure.subplots(1, 2)
    found = result.per_test.precision
    left.plot(found["ability"], found["information"], color=BLUE)
    left.set(xlabel=ABILITY, ylabel="Information", ylim=(0, None))
    right.plot(found["ability"], found["se"], color=BLUE, label="every item")
    right.plot(found["ability"], found["se_achieved"], "o", color=VERMILION, markersize=4, label="people's scores")
    right.set(xlabel=ABILITY, ylabel="Standard error", ylim=(0, 1.2))
    right.legend(loc="upper center")
