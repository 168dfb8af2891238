"""Items' curves, and where a bank measures well."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from tailorcat.arrays import Floats
from tailorcat.bank import Bank
from tailorcat.errors import UserError, suggestion
from tailorcat.models.curves import Curves
from tailorcat.reports.canvas import BLUE, GREY, MARKERS, VERMILION, Chart, label
from tailorcat.reports.charts.marks import evenly

ABILITY = "ability"
MOST_CURVES = 120


def of_bank(bank: Bank, item: str | None = None, mean: float = 0, sd: float = 1) -> list[Chart]:
    """Of the items that have parameters, or of that one, for a group of this mean and SD."""
    if item is not None and item not in bank.index:
        raise UserError(f"There is no item '{item}'. {suggestion(item, bank.ids)}")
    known = Bank(tuple(each for each in bank if each.b is not None and item in (None, each.id)))
    if not len(known):
        return []
    curves, theta = Curves.of(known), mean + max(sd, 1) * np.linspace(-4, 4, 65)
    found = [item_curves(known.ids, curves, theta), information(curves, theta)]
    return found if item else [*found, parameters(known)]


def item_curves(ids: Sequence[str], curves: Curves, theta: Floats) -> Chart:
    shown = np.argsort(curves.b, kind="stable")[evenly(len(ids), MOST_CURVES)]
    chances, backwards = curves[shown].probability(theta[:, None]).T, curves.a[shown] < 0
    few = len(ids) <= len(MARKERS)

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        if few:
            lines = [
                axes.plot(theta, row, marker=each, markevery=8, ms=4)[0]
                for row, each in zip(chances, MARKERS, strict=False)
            ]
            figure.legend(lines, [label(ids[item], 18) for item in shown], loc="outside right center")
        else:
            axes.plot(theta, chances[~backwards].T, color=BLUE, lw=1, alpha=0.6 if len(shown) < 40 else 0.3)
            axes.plot(theta, chances[backwards].T, color=VERMILION, lw=1.5, ls="--")
        axes.set(xlim=theta[[0, -1]], ylim=(0, 1), xlabel=ABILITY, ylabel="chance of a right answer")

    caption = "A harder item lies further right. A steeper one tells people apart more sharply."
    caption += " Dashed curves fall, so check their keys." if backwards.any() and not few else ""
    caption += f" {len(shown)} of {len(ids):,} are shown, evenly spread." if len(shown) < len(ids) else ""
    return Chart("curves", "Item curves", caption, draw)


def information(curves: Curves, theta: Floats) -> Chart:
    total = curves.information(theta[:, None]).sum(axis=1)

    def draw(figure: Figure) -> None:
        left, right = figure.subplots(1, 2)
        left.fill_between(theta, total, color=BLUE, alpha=0.2, lw=0)
        left.plot(theta, total, color=BLUE)
        left.set(xlim=theta[[0, -1]], ylim=(0, None), xlabel=ABILITY, ylabel="information")
        error = np.maximum(total, 1e-6) ** -0.5
        right.plot(theta, error, color=VERMILION)
        right.set(xlim=theta[[0, -1]], ylim=(0, min(error.max() * 1.05, 5 * error.min())))
        right.set(xlabel=ABILITY, ylabel="standard error")

    caption = f"With every item asked, measurement is most precise near ability {theta[total.argmax()]:.1f}."
    return Chart("information", "Information", caption, draw, (7.0, 2.8))


def parameters(bank: Bank) -> Chart:
    shown = np.argsort(bank.column("b"), kind="stable")[evenly(len(bank), 500)]
    a, b = bank.column("a", 1.0)[shown], bank.column("b")[shown]

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        axes.axhline(0, color=GREY, lw=0.8)
        # A nearly flat item can have a difficulty in the hundreds, which would squeeze the rest into a line.
        axes.plot(b.clip(-6, 6), a, "o", color=BLUE, ms=4.5, mew=0, alpha=1 if len(shown) < 100 else 0.5)
        axes.set(xlabel="difficulty (b)", ylabel="discrimination (a)")

    caption = "A dot is an item. Those near or below the line say little of ability."
    caption += " Difficulties beyond ±6 are drawn at ±6." if np.abs(b).max() > 6 else ""
    caption += f" {len(shown)} of {len(bank):,} are shown, evenly spread." if len(shown) < len(bank) else ""
    return Chart("parameters", "Difficulty and discrimination", caption, draw, (7.0, 3.2))
