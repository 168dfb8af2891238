"""TAILOR's joint order, with the answers given and those implied (Cliff, Cudeck and McCormick, 1979)."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from tailorcat.methods.tailor.outcome import Outcome
from tailorcat.reports.canvas import BLUE, INK, VERMILION, Chart, label
from tailorcat.reports.charts.marks import NAMED, evenly, name_rows, rows_size
from tailorcat.responses import NOT_GIVEN

MOST_ROWS, MOST_COLUMNS = 60, 70
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) / 2
_DIAMOND = np.array([(0, -1), (1, 0), (0, 1), (-1, 0), (0, -1)]) / 2


def joint_order(outcome: Outcome, only: Sequence[int] | None = None) -> Chart:
    """Everyone who was tested, or `only` these persons."""
    wins = outcome.person_wins
    ranked = np.argsort(-wins, kind="stable")[: np.count_nonzero(~np.isnan(wins))] if only is None else np.array(only)
    persons = ranked[evenly(len(ranked), MOST_ROWS)]
    items = np.argsort(outcome.item_wins, kind="stable")[evenly(len(outcome.item_ids), MOST_COLUMNS)]
    given = outcome.answers.take(persons).matrix()[:, items]
    right, wrong = (
        each[np.ix_(persons, items)] & (given == NOT_GIVEN) for each in (outcome.known_right, outcome.known_wrong)
    )
    kinds = (
        ("given right", given == 1, BLUE, 0.94 * _SQUARE),
        ("implied right", right, "#bcdcf0", 0.94 * _SQUARE),
        ("given wrong", given == 0, VERMILION, _DIAMOND),
        ("implied wrong", wrong, "#f3c3a0", _DIAMOND),
    )

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        for name, cells, colour, shape in kinds:
            # One path a kind, since an element a cell would make the SVG several times as large.
            corners = np.argwhere(cells)[:, None, ::-1] + shape[:4]
            axes.add_artist(PathPatch(Path.make_compound_path_from_polys(corners), color=colour, lw=0))
            axes.plot([], [], "D" if shape is _DIAMOND else "s", color=colour, label=name)
        behind = (outcome.item_wins[items] < wins[persons, None]).sum(axis=1) - 0.5
        edges = np.arange(len(persons) + 1) - 0.5
        axes.stairs(behind, edges, orientation="horizontal", baseline=None, color=INK, lw=1.5, label="place")
        axes.set(xlim=(-0.6, len(items) - 0.4), xlabel="items, easiest first", xticks=[])
        if len(items) <= NAMED:
            axes.set_xticks(range(len(items)), [label(outcome.item_ids[item], 12) for item in items], rotation=90)
        if len(ranked) <= NAMED:
            name_rows(axes, [outcome.ids[person] for person in persons])
        else:
            axes.set(ylim=(len(persons) - 0.4, -0.6), yticks=[], ylabel="people, ablest first")
        figure.legend(loc="outside lower center", ncols=5, columnspacing=1, handlelength=1)

    caption = "The line is each person's place among the items, by net wins. An empty cell is unknown."
    if len(persons) < len(ranked):
        caption += f" {len(persons)} of {len(ranked):,} people are shown, evenly spread."
    if len(items) < len(outcome.item_ids):
        caption += f" {len(items)} of {len(outcome.item_ids):,} items are shown, evenly spread."
    return Chart("order", "The joint order", caption, draw, rows_size(min(len(persons), 28) + 3))
