"""A whole group: everyone's percent, the lengths of their tests, and the use of the bank."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from tailorcat.arrays import Ints
from tailorcat.reports.canvas import BLUE, GREY, SKY, Chart, label
from tailorcat.reports.charts.marks import NAMED, evenly, name_rows, rows_size, whole_ticks
from tailorcat.results import Percent

PERCENT = "percent of the whole bank"
Cuts = Sequence[tuple[str, float]]
"""Levels, each with the percent at which it starts."""


def mark_cuts(axes: Axes, cuts: Cuts) -> None:
    """On an axis of percent that runs across."""
    shown = [(name, cut) for name, cut in cuts if cut > 0]
    for _, cut in shown:
        axes.axvline(cut, color=GREY, lw=1, ls="--")
    if shown:
        top = axes.secondary_xaxis("top")
        top.set_xticks([cut for _, cut in shown], [label(name, 12) for name, _ in shown], ha="left")
        top.spines["top"].set_visible(False)


def percents(ids: Sequence[str], percent: Percent, cuts: Cuts = ()) -> Chart:
    """Someone must have a percent."""
    order = np.argsort(-percent.estimate, kind="stable")[: np.count_nonzero(~np.isnan(percent.estimate))]
    rows = evenly(len(order), 300)
    estimate, low, high = (each[order[rows]] for each in (percent.estimate, percent.low, percent.high))
    named = len(order) <= NAMED

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        if named:
            axes.hlines(rows, low, high, color=SKY, lw=3)
            axes.plot(estimate, rows, "o", color=BLUE, ms=5, clip_on=False)
            name_rows(axes, [ids[person] for person in order])
        else:
            axes.fill_betweenx(rows + 1, low, high, color=SKY, alpha=0.45, lw=0, step="mid")
            axes.plot(estimate, rows + 1, color=BLUE, lw=2)
            axes.set(ylim=(len(order), 1), ylabel=f"{len(order):,} people, highest first")
        axes.set(xlim=(0, 100), xlabel=PERCENT, axisbelow=True)
        axes.grid(axis="x")
        mark_cuts(axes, cuts)

    marks = ("A dot", "its bar") if named else ("The line", "the band")
    caption = (
        f"{marks[0]} is the share of the whole bank that a person would get right, and {marks[1]} is the 90% interval. "
        f"The median is {np.nanmedian(percent.estimate):.1f}%."
    )
    return Chart("percent", "Everyone's percent", caption, draw, rows_size(len(order)) if named else (7.0, 3.6))


def distribution(percent: Percent, cuts: Cuts = ()) -> Chart:
    known = percent.estimate[~np.isnan(percent.estimate)]

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        axes.hist(known, range(0, 101, 10 if len(known) < 100 else 5), color=BLUE, rwidth=0.92)
        axes.set(xlim=(0, 100), xlabel=PERCENT, ylabel="people")
        whole_ticks(axes, "y")
        mark_cuts(axes, cuts)

    caption = "The middle half of the group lies between {:.0f}% and {:.0f}%.".format(*np.percentile(known, [25, 75]))
    return Chart("distribution", "How the percents spread", caption, draw, (7.0, 2.8))


def lengths(counts: Ints) -> Chart:
    """From each person's number of answers."""
    least, most = int(counts.min()), int(counts.max())
    width = (most - least) // 50 + 1

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        axes.hist(counts, (np.arange(least, most + width + 1, width) - 0.5).tolist(), color=BLUE, rwidth=0.9)
        axes.set(xlim=(0, most + width + 1), xlabel="items asked", ylabel="people")
        whole_ticks(axes, "xy")

    caption = f"Tests ran from {least:,} to {most:,} items, with a median of {np.median(counts):g}."
    caption = caption if least < most else f"Everyone was asked {most:,}."
    return Chart("lengths", "Lengths of the tests", caption, draw, (7.0, 2.6 if least < most else 1.6))


def exposure(item_ids: Sequence[str], asked: Ints, persons: int) -> Chart:
    """`asked` counts each item's answers."""
    order = np.argsort(-asked, kind="stable")
    share, rows = 100 * asked[order] / persons, evenly(len(order), 400)

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        if len(order) <= NAMED:
            axes.bar(rows + 0.5, share, color=BLUE)
            axes.set_xticks(rows + 0.5, [label(item_ids[item], 12) for item in order], rotation=90)
        else:
            axes.stairs(share[rows], [*rows, len(order)], fill=True, color=BLUE)
        axes.axhline(share.mean(), color=GREY, ls="--", lw=1)
        axes.set(xlim=(0, len(order)), ylim=(0, None), xlabel="items, most used first", ylabel="people asked")
        axes.yaxis.set_major_formatter(PercentFormatter())

    caption = (
        f"{np.count_nonzero(asked):,} of {len(asked):,} items were used. The most used, {label(item_ids[order[0]])}, "
        f"went to {share[0]:.0f}% of the people. The dashed line is an even share."
    )
    return Chart("exposure", "Exposure of the items", caption, draw, (7.0, 2.8))
