"""The stradaptive record and trace lines: Figures 4 and 11 of Weiss (1973)."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from tailorcat.arrays import Floats, Ints
from tailorcat.reports.canvas import COLOURS, FAINT, GREY, MARKERS, Chart, label
from tailorcat.reports.charts.marks import mark_answers, whole_ticks

Trace = Mapping[Any, float]
"""The share right in each stratum that a person was asked from, by its number."""
STRATUM = "stratum, from easy to hard"


def record(person: Mapping[str, Any], marks: Ints, numbers: Sequence[int]) -> Chart:
    """`person` holds the method's JSON fields, and `numbers` are the pool's strata."""
    strata, stages = np.array(person["strata"]), np.arange(1, len(marks) + 1)
    shares = {int(number): share for number, share in person["trace_line"].items()}
    bounds = {person[name]: name for name in ("basal", "ceiling") if person[name] is not None}

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        for number in bounds:
            axes.axvspan(number - 0.5, number + 0.5, color=FAINT, lw=0)
        axes.plot(strata, stages, color=GREY, lw=1)
        mark_answers(axes, strata, stages, marks)
        axes.set(xlim=(min(numbers) - 0.5, max(numbers) + 0.5), ylim=(len(marks) + 1, 0), ylabel="stage")
        axes.set_xticks(numbers, [f"{shares[number]:.2f}" if number in shares else "" for number in numbers])
        axes.set_xlabel("share right")
        top = axes.secondary_xaxis("top")
        top.set_xticks(numbers, [f"{bounds.get(number, '')}\n{number}" for number in numbers])
        top.set_xlabel(STRATUM)
        whole_ticks(axes, "y")
        figure.legend(loc="outside right center")

    found = "".join(f" The {name} stratum is {number}." for number, name in bounds.items())
    rule = "A right answer leads to a harder stratum, and a wrong one to an easier, while they have items left."
    caption = f"Read downwards. {rule}{found}"
    return Chart("record", "The stradaptive record", caption, draw, (7.0, min(1.9 + 0.11 * len(marks), 8.5)))


def trace_lines(names: Sequence[str], traces: Sequence[Trace]) -> Chart:
    """A few people are drawn one by one, and more as thirds of the group, in the order given: the weakest first."""
    numbers = sorted({int(number) for trace in traces for number in trace})
    shares = np.full((len(traces), len(numbers)), np.nan)
    for row, trace in zip(shares, traces, strict=True):
        row[np.searchsorted(numbers, list(map(int, trace)))] = list(trace.values())
    caption = "The share right in each stratum. A line that falls steeply places a person precisely."
    if len(traces) > len(COLOURS):
        names = ["lowest third", "middle third", "highest third"]
        shares = np.array([_mean_of(part) for part in np.array_split(shares, 3)])
        caption = "The mean share right in each stratum, by score. Strata that under a tenth reached are left out."

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        axes.axhline(0.5, color=GREY, lw=0.8, ls=":")
        lines = []
        for row, marker in zip(shares, MARKERS, strict=False):
            known = ~np.isnan(row)
            lines += axes.plot(np.array(numbers)[known], row[known], marker=marker, ms=5)
        axes.set(xticks=numbers, ylim=(-0.04, 1.04), xlabel=STRATUM, ylabel="share right")
        if len(lines) > 1:
            figure.legend(lines, [label(name, 18) for name in names], loc="outside right center")

    return Chart("trace", "Trace lines" if len(traces) > 1 else "The trace line", caption, draw, (7.0, 3.2))


def _mean_of(shares: Floats) -> Floats:
    reached = np.count_nonzero(~np.isnan(shares), axis=0)
    return np.asarray(np.nansum(shares, axis=0) / np.where(reached >= len(shares) / 10, reached, np.nan))
