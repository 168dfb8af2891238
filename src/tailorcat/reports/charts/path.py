"""One person's estimate closing in, answer by answer."""

import numpy as np
from matplotlib.figure import Figure

from tailorcat.arrays import Ints
from tailorcat.reports.canvas import GREY, SKY, Chart
from tailorcat.reports.charts.cohort import PERCENT
from tailorcat.reports.charts.marks import legend_above, mark_answers, whole_ticks
from tailorcat.results import Percent


def closing_in(running: Percent, marks: Ints, reported: tuple[float, float, float] | None) -> Chart:
    """`running` starts before the first answer. The path ends on what was `reported`: a percent, its low and high."""
    estimate, low, high = figures = np.array((running.estimate, running.low, running.high))
    if reported:
        figures[:, -1] = reported
    steps = np.arange(len(estimate))

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        axes.plot(steps, estimate, color=GREY, lw=1.2)
        mark_answers(axes, steps[1:], estimate[1:], marks)
        axes.fill_between(steps, low, high, color=SKY, alpha=0.3, lw=0, label="90% interval")
        axes.set(xlim=(0, len(marks) * 1.02), ylim=(-2, 102), xlabel="answers so far", ylabel=PERCENT, axisbelow=True)
        axes.grid(axis="y")
        whole_ticks(axes, "x")
        legend_above(axes)

    caption = (
        f"With {marks.sum()} of {len(marks)} right, the estimate ends at {estimate[-1]:.0f}% "
        f"({low[-1]:.0f} to {high[-1]:.0f}). Each step uses what is now known of the items."
    )
    return Chart("path", "The estimate closing in", caption, draw)
