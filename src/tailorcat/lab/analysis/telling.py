"""An analysis in tables and paragraphs."""

from pathlib import PurePath
from typing import TYPE_CHECKING

import numpy as np

from tailorcat.lab.analysis.items import FEW, TOO_FEW
from tailorcat.results import Table

if TYPE_CHECKING:
    from tailorcat.lab.analysis.analyze import Analysis

TERMINAL_ROWS, REPORT_ROWS, MOST_GAPS = 100, 1000, 20
_LEFT_OUT = "Raw shares right, item-rest correlations, alpha, infit and outfit would mislead, so they are left out."
DESIGNS = {
    "complete": "Everyone met the same items.",
    "random": "People met different items, but which ones had nothing to do with their ability.",
    "adaptive": f"Which items people met depended on their ability, as in an adaptive test. {_LEFT_OUT}",
    "unknown": f"People met different items, and the answers are too few to tell how those were chosen. {_LEFT_OUT}",
}
MODELS = {
    "joint": "The curves allow for guessing, and draw on the other items and on what the bank already knew.",
    "rasch": "The curves are Rasch's, with one slope for all.",
    "2pl": "The curves are two-parameter logistic.",
    "3pl": "The curves are three-parameter logistic, which allows for guessing.",
}
_HEADINGS = {
    "id": "item",
    "answers": "answers",
    "exposure": "exposure",
    "expected_right": "would be right",
    "b": "difficulty",
    "se_b": "±",
    "a": "slope",
    "se_a": "±",
    "c": "floor",
    "item_rest": "item-rest r",
    "infit": "infit",
    "outfit": "outfit",
    "fit_p": "fit p",
}


def title(analysis: "Analysis") -> str:
    return f"Item analysis of {PurePath(analysis.responses.name).name}"


def by_gravity(analysis: "Analysis") -> list[int]:
    """The items' places: suspect keys, then other faults, then the rest that have answers, each in the bank's order."""
    faulty = [bool(flags.keys() - {TOO_FEW}) for flags in analysis.flags.values()]
    items = analysis.per_item
    order: list[int] = np.lexsort((items.answers == 0, ~items.judged, ~np.array(faulty), ~items.suspect)).tolist()
    return order


def findings(analysis: "Analysis", most: int) -> list[Table | str]:
    """What an author should know and do."""
    test, summary, ids = analysis.per_test, analysis.summary, analysis.bank.ids
    said: list[Table | str] = [
        f"People: {summary['persons']:,}. Items: {len(ids):,}. {DESIGNS[analysis.design]}",
        f"{_reliability(test.reliability, test.alpha)} {test.dimensionality['words']}",
    ]
    if not analysis.estimates.converged:
        said.append("The fit did not settle, so take its figures as rough.")
    faults = [
        (ids[place], " ".join(words))
        for place in by_gravity(analysis)
        if (words := [each for name, each in analysis.flags[ids[place]].items() if name != TOO_FEW])
    ]
    thin = sum(TOO_FEW in flags for flags in analysis.flags.values())
    if faults:
        said.append(Table("Items to look at", ("item", "why"), faults[:most], _cut(len(faults), most)))
    elif thin < len(ids):
        said.append("No item shows a fault.")
    if thin:
        said.append(f"Too few answers to judge {thin:,} of the {len(ids):,} items: each needs {FEW}.")
    if test.gaps:
        rows = [(gap["words"],) for gap in test.gaps[:MOST_GAPS]]
        said.append(Table("Gaps in the bank", ("",), rows, _cut(len(test.gaps), MOST_GAPS)))
    return [*said, *analysis.responses.notes]


def details(analysis: "Analysis", most: int) -> list[Table | str]:
    items = analysis.items()
    items = [items[place] for place in sorted(by_gravity(analysis)[:most])]
    idle = {"exposure"} if analysis.design == "complete" else set()
    shown = [name for name in _HEADINGS if name not in idle and any(item[name] for item in items)]
    rows = [[*(item[name] for name in shown), ", ".join(item["flags"]).replace("_", " ")] for item in items]
    caption = (
        f"{MODELS[analysis.estimates.model]} Ability has mean 0 and SD 1 in this group, and ± is one standard error. "
        f"'Would be right' is the share of the whole group, asked or not. {_cut(len(analysis.bank), most)}"
    )
    table = Table("Items", [*(_HEADINGS[name] for name in shown), "flags"], rows, caption.strip(), digits=2)
    return [table, *analysis.person_fit.sections(), *(analysis.fairness.sections() if analysis.fairness else [])]


def _cut(count: int, most: int) -> str:
    return f"These are {most:,} of {count:,}. The JSON lists all." if count > most else ""


def _reliability(reliability: float, alpha: float) -> str:
    if np.isnan(reliability):
        return "There are too few people to estimate reliability."
    uses = (0.9, "enough for weighty decisions about one person"), (0.8, "enough for grades")
    uses_too = (0.7, "enough for a rough guide"), (0, "too low to judge one person by, so ask more or better questions")
    use = next(words for least, words in (*uses, *uses_too) if round(reliability, 2) >= least)
    return f"Reliability is {reliability:.2f}{'' if np.isnan(alpha) else f' (alpha {alpha:.2f})'}: {use}."
