"""Fairness: items on which equally able people of different groups do differently."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from tailorcat.arrays import Floats, Ints
from tailorcat.errors import UserError, listed, suggestion
from tailorcat.lab.analysis.basis import Basis, records_of
from tailorcat.lab.analysis.straightening import straightened
from tailorcat.models import dif
from tailorcat.models.matching import LEVELS, Matching
from tailorcat.responses import Answers
from tailorcat.results import SHOWN_ROWS, Table

FEWEST = 30
"""Answers that an item needs from each of two groups."""
LEVEL, CROSSING_LEVEL, CROSSING_SIZE = 0.05, 0.01, 0.05
TOO_FEW = "too few"


@dataclass(frozen=True, eq=False)
class Comparison:
    """One focal group against the reference group. Arrays are (items,)."""

    group: str
    answers: Ints
    reference_answers: Ints
    mh: dif.MantelHaenszel
    regression: dif.Regression
    among: int
    """How many groups are compared. They share the level, so that more groups bring no more false alarms."""
    by_number_right: dict[str, Floats] | None
    """The textbook figures, where everyone answered every item. They flag nothing, since groups of unequal ability
    raise false alarms in them."""

    @cached_property
    def classes(self) -> list[str]:
        enough = (np.minimum(self.answers, self.reference_answers) >= FEWEST) & np.isfinite(self.mh.p)
        return [name if ok else TOO_FEW for name, ok in zip(self.mh.classes(LEVEL / self.among), enough, strict=True)]

    @cached_property
    def records(self) -> list[dict[str, Any]]:
        fit = self.regression
        judged = np.array(self.classes) != TOO_FEW
        crosses = judged & (fit.nonuniform_p < CROSSING_LEVEL / self.among) & (fit.crossing >= CROSSING_SIZE)
        columns = {
            "group": [self.group] * len(judged),
            "answers": self.answers,
            "reference_answers": self.reference_answers,
            "ets_class": self.classes,
            **{name: np.where(judged, values, np.nan) for name, values in _figures(self.mh, fit).items()},
            "by_number_right": [None] * len(judged),
            "flags": [
                ["dif"] * (name in ("B", "C")) + ["nonuniform_dif"] * crossed
                for name, crossed in zip(self.classes, crosses.tolist(), strict=True)
            ],
        }
        records = records_of(columns)
        for record, textbook in zip(records, records_of(self.by_number_right or {}), strict=False):
            record["by_number_right"] = None if record["ets_class"] == TOO_FEW else textbook
        return records


@dataclass(frozen=True, eq=False)
class Fairness:
    item_ids: Sequence[str]
    reference: str
    sizes: Mapping[str, int]
    populations: Mapping[str, tuple[float, float]]
    """The mean and standard deviation of ability in each group that is large enough."""
    comparisons: Sequence[Comparison]

    words: ClassVar[Mapping[str, str]] = {
        "dif": "One group finds this question harder than equally able people of another. Read it for wording or "
        "background knowledge that is not what you mean to test.",
        "nonuniform_dif": "The gap between two groups on this question changes with ability, so it may measure "
        "something else in one of them.",
    }

    def columns(self) -> dict[str, list[Any]]:
        records = [[each.records[item] for each in self.comparisons] for item in range(len(self.item_ids))]
        return {
            "dif": records,
            "dif_class": [max({r["ets_class"] for r in row} - {TOO_FEW}, default=TOO_FEW) for row in records],
            "flags": [sorted({flag for record in row for flag in record["flags"]}) for row in records],
        }

    def summary(self) -> dict[str, Any]:
        columns, groups = self.columns(), []
        for name, size in self.sizes.items():
            mean, sd = self.populations.get(name, (None, None))
            groups.append({"group": name, "persons": size, "mean": mean, "sd": sd})
        return {
            "reference_group": self.reference,
            "matched_on": "corrected_ability",
            "groups": groups,
            "classes": {name: columns["dif_class"].count(name) for name in ("A", "B", "C", TOO_FEW)},
            "flagged": sum(map(bool, columns["flags"])),
        }

    def sections(self) -> list[Table | str]:
        if not self.comparisons:
            sizes = listed(f"{name} ({size:,})" for name, size in self.sizes.items())
            return [
                f"Too few to check fairness: it takes {FEWEST} people in {self.reference} and in another of {sizes}."
            ]
        summary = self.summary()
        unjudged = summary["classes"][TOO_FEW]
        said = (
            f"Items that work differently between groups: {summary['flagged']:,} of {len(self.item_ids) - unjudged:,}"
            f"; chance alone flags up to 1 in 20. Each group was compared with {self.reference}, matching people on "
            "ability from their other answers, corrected for their group's mean."
        )
        if unjudged:
            said += f" Items with too few answers to judge (it takes {FEWEST} from each group): {unjudged:,}."
        if small := [name for name in self.sizes if name not in self.populations]:
            said += f" Too few people to compare: {listed(small)}."
        groups = [list(group.values()) for group in summary["groups"][:SHOWN_ROWS]]
        return [said, Table("Groups", ("group", "persons", "mean ability", "sd"), groups, digits=2), *self._flagged()]

    def _flagged(self) -> list[Table]:
        found = [pair for each in self.comparisons for pair in zip(self.item_ids, each.records, strict=True)]
        found = sorted((pair for pair in found if pair[1]["flags"]), key=lambda pair: -abs(pair[1]["mh_delta"]))
        shown = ("ets_class", "mh_delta", "mh_p", "uniform_p", "nonuniform_p")
        rows = [(item, r["group"], self._finding(r), *(r[name] for name in shown)) for item, r in found[:SHOWN_ROWS]]
        header = ("item", "group", "finding", "class", "delta", "p", "uniform p", "non-uniform p")
        caption = "Class B is a moderate difference and C a large one. A difference is a reason to read the question."
        title = "Items that differ" + (f" (the largest {len(rows)} of {len(found):,})" if found[SHOWN_ROWS:] else "")
        return [Table(title, header, rows, caption)] if rows else []

    def _finding(self, record: Mapping[str, Any]) -> str:
        if "dif" not in record["flags"]:
            return "varies with ability"
        return f"harder for {record['group'] if record['mh_delta'] < 0 else self.reference}"


def fairness(basis: Basis, reference_group: str | None = None) -> Fairness | None:
    """Compare each group with the reference group, by default the largest. None where there are no groups."""
    answers = basis.responses.answers
    members: dict[str, list[int]] = {}
    for person, name in enumerate(basis.responses.groups or ()):
        if name and answers.lengths[person]:
            members.setdefault(name, []).append(person)
    if not members:
        if reference_group is not None:
            raise UserError(f"{basis.responses.name} has no groups. Name their column with --group.")
        return None
    sizes = dict(Counter({name: len(members[name]) for name in sorted(members)}).most_common())
    reference = _reference(list(sizes), reference_group)
    groups = {name: answers.take(np.array(members[name])) for name, size in sizes.items() if size >= FEWEST}
    matching = Matching(basis.curves, int(answers.lengths.max()))
    populations = {name: matching.population(group) for name, group in groups.items()}
    if reference not in groups:
        return Fairness(basis.bank.ids, reference, sizes, populations, [])
    asked = np.count_nonzero(answers.tally().sum(axis=1))
    complete = all((group.lengths == asked).all() for group in groups.values())
    focal, comparisons = [name for name in groups if name != reference], []
    ours = matching.counts(groups[reference], *populations[reference])
    for name in focal:
        theirs = matching.counts(groups[name], *populations[name])
        totals = (counts.sum(axis=(1, 2)).astype(int) for counts in (theirs, ours))
        lines = dif.regression(straightened(ours, basis.curves), straightened(theirs, basis.curves), LEVELS)
        tests = dif.mantel_haenszel(ours, theirs), lines
        textbook = _by_number_right(groups[reference], groups[name]) if complete else None
        comparisons.append(Comparison(name, next(totals), next(totals), *tests, len(focal), textbook))
    return Fairness(basis.bank.ids, reference, sizes, populations, comparisons)


def _by_number_right(reference: Answers, focal: Answers) -> dict[str, Floats]:
    scores = np.union1d(reference.number_right(), focal.number_right())

    def counts(group: Answers) -> Floats:
        levels = np.searchsorted(scores, group.number_right())[group.persons]
        return dif.tabulate(group.items, levels, group.marks, (group.n_items, len(scores)))

    ours, theirs = counts(reference), counts(focal)
    return _figures(dif.mantel_haenszel(ours, theirs), dif.regression(ours, theirs, scores.astype(float)))


def _figures(mh: dif.MantelHaenszel, fit: dif.Regression) -> dict[str, Floats]:
    return {
        **{f"mh_{name}": values for name, values in vars(mh).items()},
        **{name: getattr(fit, name) for name in ("uniform", "uniform_p", "nonuniform", "nonuniform_p")},
    }


def _reference(names: Sequence[str], wanted: str | None) -> str:
    for name in names:
        if wanted is None or name.casefold() == str(wanted).strip().casefold():
            return name
    raise UserError(f"There is no group '{wanted}'. {suggestion(str(wanted), names[:1000])}")
