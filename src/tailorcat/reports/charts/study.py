"""A study's charts: each main measure across the conditions, and by ability."""

from collections.abc import Callable, Sequence
from functools import partial
from numbers import Real
from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tailorcat.lab.studies.findings import Finding, Findings
from tailorcat.lab.studies.tables import spelt
from tailorcat.lab.studies.words import MEANINGS
from tailorcat.reports.canvas import BLUE, COLOURS, GREY, MARKERS, Chart, label

OVERALL = {
    "r": "Validity",
    "r_unasked": "Agreement with the unasked items",
    "rmse": "Error",
    "retest_r": "Retest stability",
    "coverage": "Coverage of the interval",
    "length": "Length",
    "overlap": "Overlap",
    "false_pass": "False passes",
    "false_fail": "False fails",
    "worth": "Worth against a fixed form",
    "detail_r": "Predicting error",
}
BY_ABILITY = {"information": "Precision", "rmse": "Error", "bias": "Bias", "length": "Length", "accuracy": "Accuracy"}
WORDS = MEANINGS | {"rmse": "the root mean square of estimate minus truth"}
MOST_PANELS, MOST_LINES, MOST_ROWS = 12, 12, 30
Z = 2

Panels = Sequence[tuple[str, list[Finding]]]
Lines = dict[str, list[tuple[float, float, float]]]
"""By label: x, the estimate and its error."""


def charts(result: Findings) -> list[Chart]:
    panels, found = list(result.by_situation()), []
    factor = _numeric_factor(result.found)
    for measure, title in OVERALL.items():
        values = {each.figures[measure, None].estimate for each in result.found if (measure, None) in each.figures}
        if not np.isfinite(list(values)).any() or (measure == "length" and _set_lengths(result.found)):
            continue
        if factor:
            lines = partial(_along, measure=measure, factor=factor)
            found.append(_line_chart(measure, title, measure, factor, panels, lines))
        else:
            found.append(_dot_chart(measure, title, panels))
    axis = "percent right on the whole test" if result.replayed else "true ability"
    for measure, title in BY_ABILITY.items():
        lines = partial(_by_ability, measure=measure)
        if lines(result.found) and not (measure == "length" and _set_lengths(result.found)):
            chart = _line_chart(f"{measure}_by_ability", f"{title} by ability", measure, axis, panels, lines)
            found.insert(0 if measure == "information" else len(found), chart)
    return found


def _set_lengths(found: list[Finding]) -> bool:
    """Whether every test was as long as it was set to be, which needs no chart."""
    lengths = [(each.figures.get(("length", None)), each.condition.plan.design.length) for each in found]
    return all(figure and figure.estimate == length for figure, length in lengths)


def _numeric_factor(found: list[Finding]) -> str | None:
    """A setting that every method varies over numbers, to draw lines along."""
    methods = [each.condition.method for each in found]
    for key in methods[0].varied:
        if all(key in each.varied and isinstance(each.values[key], Real) for each in methods):
            return None if isinstance(methods[0].values[key], bool) else key
    return None


def _along(found: list[Finding], measure: str, factor: str) -> Lines:
    lines: Lines = {}
    for each in found:
        method = each.condition.method
        if figure := each.figures.get((measure, None)):
            rest = (f"{key} {spelt(method.values[key])}" for key in method.varied if key != factor)
            lines.setdefault(", ".join([method.name, *rest]), []).append((method.values[factor], *figure[:2]))
    return lines


def _by_ability(found: list[Finding], measure: str) -> Lines:
    lines: Lines = {}
    for each in found:
        for (name, ability), figure in each.figures.items():
            if name == measure and ability is not None:
                lines.setdefault(each.condition.method.label, []).append((ability, *figure[:2]))
    return lines


def _caption(measure: str, panels: Panels, methods: int, most: int) -> str:
    said = f"{measure}: {WORDS[measure]}. Bars reach two Monte Carlo standard errors each way."
    if len(panels) > MOST_PANELS:
        said += f" The first {MOST_PANELS} of {len(panels):,} situations are drawn; the CSV has all."
    return said + (f" The first {most} of {methods:,} methods are drawn; the CSV has all." if methods > most else "")


def _shape(panels: Panels) -> tuple[int, int]:
    count = min(len(panels), MOST_PANELS)
    columns = 2 if count == 4 else min(count, 3)
    return -(-count // columns), columns


def _axes(figure: Figure, panels: Panels, *, same_x: bool = True) -> list[tuple[Axes, list[Finding]]]:
    rows, columns = _shape(panels)
    grid = list(figure.subplots(rows, columns, sharex=same_x, sharey=True, squeeze=False).flat)
    for spare in grid[len(panels) :]:
        spare.remove()
    for axes, (title, _) in zip(grid, panels, strict=False):
        axes.set_title(fill(label(title, 120), 72 // columns), fontsize=8.5)
        axes.tick_params(labelbottom=True)
    return [(axes, found) for axes, (_, found) in zip(grid, panels, strict=False)]


def _line_chart(
    name: str, title: str, measure: str, axis: str, panels: Panels, lines: Callable[[list[Finding]], Lines]
) -> Chart:
    names = list(dict.fromkeys(name for _, found in panels for name in lines(found)))
    shown = names[:MOST_LINES]
    columns = 3 if max(map(len, shown)) < 28 else 2

    def draw(figure: Figure) -> None:
        handles = {}
        for panel, (axes, found) in enumerate(_axes(figure, panels, same_x=False)):
            drawn = lines(found)
            for place, name in enumerate(shown):
                if name in drawn:
                    x, y, error = np.array(sorted(drawn[name])).T
                    turn, colour = divmod(place, len(COLOURS))
                    style = MARKERS[colour] + ("-", "--")[turn]
                    (handles[place],) = axes.plot(x, y, style, color=COLOURS[colour], ms=4, markevery=1 + len(x) // 25)
                    axes.vlines(x, y - Z * error, y + Z * error, color=COLOURS[colour], linewidth=0.8)
            axes.set_xlabel(axis)
            axes.set_ylabel("" if panel % _shape(panels)[1] else measure)
            axes.grid(axis="y")
            if measure.endswith("bias"):
                axes.axhline(0, color=GREY, linewidth=0.8)
        labels = [label(shown[place], 52) for place in sorted(handles)]
        figure.legend([handles[place] for place in sorted(handles)], labels, loc="outside lower center", ncols=columns)

    size = 7.5, 0.9 + 2.4 * _shape(panels)[0] + 0.2 * -(-len(shown) // columns)
    return Chart(name, title, _caption(measure, panels, len(names), MOST_LINES), draw, size)


def _dot_chart(measure: str, title: str, panels: Panels) -> Chart:
    key = measure, None
    labels = (each.condition.method.label for _, found in panels for each in found if key in each.figures)
    names = list(dict.fromkeys(labels))
    shown = names[:MOST_ROWS]

    def draw(figure: Figure) -> None:
        for axes, found in _axes(figure, panels):
            figures = {each.condition.method.label: each.figures[key][:2] for each in found if key in each.figures}
            x, error = np.array([figures.get(name, (np.nan, np.nan)) for name in shown]).T
            axes.hlines(range(len(shown)), x - Z * error, x + Z * error, color=BLUE, linewidth=1)
            axes.plot(x, range(len(shown)), "o", color=BLUE, markersize=4.5)
            axes.set_yticks(range(len(shown)), [label(name, 52) for name in shown])
            axes.set(xlabel=measure, ylim=(len(shown) - 0.5, -0.5))
            axes.locator_params(axis="x", nbins=7 - _shape(panels)[1])
            axes.grid(axis="y")

    size = 7.5, 0.3 + (1.1 + 0.22 * len(shown)) * _shape(panels)[0]
    return Chart(measure, title, _caption(measure, panels, len(names), MOST_ROWS), draw, size)
