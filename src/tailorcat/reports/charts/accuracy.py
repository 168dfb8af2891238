"""Simulated people's scores beside their true abilities."""

import numpy as np
from matplotlib.figure import Figure

from tailorcat.arrays import Floats
from tailorcat.models.agreement import pearson
from tailorcat.reports.canvas import BLUE, GREY, VERMILION, Chart
from tailorcat.reports.charts.marks import evenly, legend_above

MOST_DOTS = 600
TRUE = "true ability"


def against_truth(theta: Floats, score: Floats, on_scale: bool) -> Chart:
    """`on_scale` says whether the score is itself an ability."""
    shown = np.argsort(theta)[evenly(len(theta), MOST_DOTS)]

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        axes.plot(theta[shown], score[shown], "o", color=BLUE, mew=0, ms=4, alpha=1 if len(shown) < 100 else 0.5)
        if on_scale:
            axes.axline((theta.mean(), theta.mean()), slope=1, color=GREY, lw=1, ls="--")
        axes.set(xlabel=TRUE, ylabel="estimated ability" if on_scale else "score")

    r = pearson(score, theta)
    caption = "A dot is a person." if np.isnan(r) else f"A dot is a person. The correlation is {r:.2f}."
    caption += " On the dashed line an estimate is exact." if on_scale else ""
    caption += f" {len(shown)} of {len(theta):,} are shown, evenly spread." if len(shown) < len(theta) else ""
    return Chart("truth", "Estimate against truth", caption, draw, (7.0, 4.0))


def error_by_ability(theta: Floats, score: Floats, se: Floats, on_scale: bool) -> Chart:
    estimate = score if on_scale else theta.mean() + (score - score.mean()) * theta.std() / (score.std() or 1)
    groups = np.array_split(np.argsort(theta), int(np.clip(len(theta) // 40, min(len(theta), 3), 15)))

    def means(values: Floats) -> Floats:
        return np.array([values[group].mean() for group in groups])

    def draw(figure: Figure) -> None:
        axes, across = figure.subplots(), means(theta)
        axes.axhline(0, color=GREY, lw=0.8)
        axes.plot(across, np.sqrt(means((estimate - theta) ** 2)), "o-", color=BLUE, ms=4, label="RMSE")
        axes.plot(across, means(estimate - theta), "s-", color=VERMILION, ms=4, label="bias")
        if on_scale and np.isfinite(se).all():
            axes.plot(across, np.sqrt(means(se**2)), "--", color=GREY, label="standard error reported")
        axes.set(xlabel=TRUE, ylabel="error")
        legend_above(axes)

    caption = f"People are in {len(groups)} equal groups by true ability. Bias above zero means estimates too high."
    caption += "" if on_scale else " The score is not an ability, so it was first given the true mean and SD."
    return Chart("error", "Error by ability", caption, draw, (7.0, 3.2))
