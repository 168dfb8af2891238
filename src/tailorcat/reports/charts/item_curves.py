"""Items' curves against the answers: one at a time, or by the sheet."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from tailorcat.arrays import Floats
from tailorcat.lab.analysis.analyze import Analysis
from tailorcat.lab.analysis.items import TOO_FEW
from tailorcat.models.diagnostics.posterior import FIRST_OPTION, RIGHT
from tailorcat.reports.canvas import BLUE, COLOURS, FAINT, GREY, INK, MARKERS, VERMILION, Chart, label

ABILITY = "Ability (SDs from the group's mean)"
ACROSS, SHEET = 8, 56
_THETA = np.linspace(-3, 3, 61)


def _bands(result: Analysis, place: int) -> tuple[Floats, Floats]:
    count = int(result.per_item.answers[place])
    return result.posterior.bands(place, int(np.clip(np.sqrt(count) / 2.5, 1 + (count >= 10), 7)))


def _frame(figure: Figure, ylabel: str) -> Axes:
    axes = figure.subplots()
    axes.set(xlabel=ABILITY, ylabel=ylabel, xlim=(-3, 3), ylim=(-0.03, 1.03))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y")
    return axes


def curve_chart(result: Analysis, place: int) -> Chart:
    count, judged = int(result.per_item.answers[place]), result.per_item.judged[place]

    def draw(figure: Figure) -> None:
        axes, curve = _frame(figure, "Right answers"), result.basis.curves[np.array([place])].probability(_THETA)
        axes.plot(_THETA, curve, "-" if judged else "--", color=BLUE, label="curve" if judged else "a first guess")
        if count:
            theta, shares = _bands(result, place)
            share, size = shares[RIGHT].clip(0, 1), count / len(theta)
            # Wilson's interval, which has a width even where all were right or all wrong.
            z = 1.645**2 / size
            middle, half = (share + z / 2) / (1 + z), np.sqrt(z * share * (1 - share) + z**2 / 4) / (1 + z)
            axes.vlines(theta, middle - half, middle + half, color=GREY, linewidth=1)
            axes.plot(theta, share, "o", color=INK, markersize=5, label="answers")
        figure.legend(loc="outside upper right", ncols=2)

    caption = (
        f"The line is the chance of a right answer at each ability. The dots are the answers ({count:,}), in equal "
        f"bands of ability, with rough 90% intervals.{'' if judged else ' There are too few answers to trust it yet.'}"
    )
    return Chart("curve", f"The curve of {label(result.bank.ids[place])}", caption, draw, (6.0, 3.2))


def option_chart(result: Analysis, place: int, name: str = "options") -> list[Chart]:
    """None or one: it needs the options chosen, and enough answers for two bands."""
    items = result.per_item
    chosen = items.key_check.chosen[place]
    if not chosen[FIRST_OPTION:].any() or chosen.sum() < 10:
        return []

    def draw(figure: Figure) -> None:
        axes, (theta, shares) = _frame(figure, "Choosing it"), _bands(result, place)
        words = label(items.kind_name(place, RIGHT), 10)
        axes.plot(theta, shares[RIGHT], "*-", color=INK, linewidth=2.2, markersize=9, label=f"{words} (key)")
        commonest = sorted(np.argsort(-chosen[1:], kind="stable")[: len(COLOURS)] + 1)
        for kind, colour, marker in zip((k for k in commonest if chosen[k]), COLOURS, MARKERS, strict=False):
            axes.plot(
                theta, shares[kind], color=colour, marker=marker, markersize=4, label=items.kind_name(place, kind)
            )
        figure.legend(loc="outside right upper")

    caption = "The share who chose each option, in equal bands of ability. The key should rise, and the rest fall."
    caption += f" {items.flags[place].get('suspect_key', '')}"
    return [Chart(name, f"The options of {label(result.bank.ids[place])}", caption.strip(), draw, (6.0, 3.2))]


def sheets(result: Analysis, places: Sequence[int], total: int) -> list[Chart]:
    """Small curves, a printed page at a time."""
    caption = (
        "Each box runs from ability −3 to 3, and from none right to all right. The line is the curve, and the dots are "
        "the answers in equal bands of ability. A flagged item has a ! and a thick line; a dashed one has few answers."
    )
    if total > len(places):
        caption += f" These are {len(places)} of {total:,} items, with the flagged ones taken first."
    found = []
    for number, start in enumerate(range(0, len(places), SHEET), 1):
        some, more = places[start : start + SHEET], "" if number == 1 else f" {number}"
        size = 8.0, 0.1 + 0.95 * -(-len(some) // ACROSS)
        title = "Curves against the answers" + (", continued" if more else "")
        found.append(Chart(f"curves{more}", title, caption, partial(_sheet, result, some), size))
    return found


def _sheet(result: Analysis, places: Sequence[int], figure: Figure) -> None:
    """One Axes and a few lines hold them all: an Axes an item would take seconds."""
    axes, theta = figure.add_axes((0, 0, 1, 1)), _THETA[::3]
    lines: dict[str, list[Floats]] = {"box": [], "sound": [], "thin": [], "flagged": [], "dots": []}
    for cell, place in enumerate(places):
        name, (row, column) = result.bank.ids[place], divmod(cell, ACROSS)
        flags, (centres, shares) = result.flags[name], _bands(result, place)
        kind = "flagged" if flags.keys() - {TOO_FEW} else "thin" if flags else "sound"
        for part, x, y in (
            ("box", np.array([-3, 3, 3, -3, -3]), np.array([0, 0, 1, 1, 0])),
            (kind, theta, result.basis.curves[np.array([place])].probability(theta)),
            ("dots", centres.clip(-3, 3), shares[RIGHT]),
        ):
            lines[part] += [np.array([column + 0.5 + 0.15 * x, 0.7 * y - row - 0.95]), np.full((2, 1), np.nan)]
        short = name if len(name) <= 13 else f"{name[:4]}…{name[-8:]}"  # Long ids mostly differ at the end.
        axes.text(column + 0.05, -row - 0.2, "! " * (kind == "flagged") + label(short), fontsize=7.5, in_layout=False)
    looks = {
        "box": ("-", FAINT, 1),
        "sound": ("-", BLUE, 1.2),
        "thin": ("--", GREY, 1),
        "flagged": ("-", VERMILION, 2.2),
    }
    for part, (style, colour, width) in (looks | {"dots": ("o", INK, 0)}).items():
        if lines[part]:
            axes.plot(*np.hstack(lines[part]), style, color=colour, linewidth=width, markersize=2.6, markeredgewidth=0)
    axes.set(xlim=(0, ACROSS), ylim=(-len(places) // ACROSS, 0), xticks=[], yticks=[])
    axes.set_axis_off()
    figure.set_layout_engine("none")
