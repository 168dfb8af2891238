"""Where levels should start, what a cut is on each scale, and how well a test will place people. No file is read."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tailorcat.arrays import Floats
from tailorcat.bank import Bank
from tailorcat.errors import UserError
from tailorcat.formats.difficulty import levels_of
from tailorcat.formats.response_groups import group_names
from tailorcat.grading import ROUNDING, level_places
from tailorcat.lab.decisions import Accuracy, placement_accuracy, whole_test_percent
from tailorcat.lab.examinees import Simulated
from tailorcat.lab.precision import FEWEST_PEOPLE, MOST_ANSWERS, MOST_LENGTH, evenly_spread, plausible_curves, thinned
from tailorcat.methods.plan import Plan
from tailorcat.models.joint.evidence import INTERCEPT, SLOPE, Evidence
from tailorcat.models.joint.fit import Fit
from tailorcat.models.joint.prediction import Forecaster
from tailorcat.sitting.cohort import run
from tailorcat.sitting.pilots import split

ABILITIES = np.linspace(-6, 6, 121)
MASTERY = 2 / 3
"""The bookmark method's response probability, with guessing set aside (Mitzel, Lewis, Patz and Green, 2001)."""
MOST_LEVELS, FEWEST_KNOWN = 15, 3
PLACED_ANSWERS = 20_000


@dataclass(frozen=True)
class Conversion:
    name: str
    percent: float
    raw: int
    """The fewest right answers, on the whole reference set, that reach it."""
    out_of: int
    theta: float | None
    """The ability that expects that percent. None if no ability does, or if nothing is known of the items yet."""


def is_learned(bank: Bank) -> bool:
    """Whether anything is known of the reference set beyond its labels. If not, cuts from labels are a first guess."""
    return bool(Evidence.of(bank).known[bank.reference].any())


def percent_curve(bank: Bank) -> Floats:
    """The percent to expect at each of ABILITIES."""
    chance = Forecaster(Fit(bank).items, ABILITIES).chance
    return np.maximum.accumulate(100 * chance[bank.reference].mean(axis=0))


def from_labels(bank: Bank) -> dict[str, float]:
    """A bookmark rule. A question lies at the ability that knows it two times in three, and a level starts midway
    between its median question and that of the level below."""
    bank = split(bank, frozen=False)[0]
    names = {item.level: item.difficulty.strip() or f"{item.level:g}" for item in bank if item.level is not None}
    if not 2 <= len(names) <= MOST_LEVELS:
        raise UserError(
            f"The questions of {bank.name} have {len(names)} different difficulty labels. "
            f"To suggest cuts, label them with 2 to {MOST_LEVELS} levels, such as A1, A2 and B1."
        )
    items, labels = Fit(bank).items.mean, bank.column("level")
    mastered = (math.log(MASTERY / (1 - MASTERY)) - items[:, INTERCEPT]) / np.maximum(items[:, SLOPE], 0.05)
    medians = {names[level]: float(np.median(mastered[labels == level])) for level in sorted(names)}
    starts = np.interp(_midway(medians, "questions", "harder"), ABILITIES, percent_curve(bank))
    return _levels(list(medians), starts)


def from_people(percents: Sequence[float] | Floats, known_levels: Sequence[str]) -> dict[str, float]:
    """Contrasting groups (Livingston and Zieky, 1982): a level starts midway between the median percent of its people
    and that of the level below, however many were tested from each. Someone with no level or no percent is left out."""
    scores, known = np.asarray(percents, float), np.array(group_names([name or "" for name in known_levels]), object)
    if scores.shape != known.shape:
        raise UserError(f"There are {len(known):,} levels for {len(scores):,} people. Give one for each.")
    groups = {name: scores[(known == name) & ~np.isnan(scores)] for name in dict.fromkeys(known) if name}
    if not 2 <= len(groups) <= MOST_LEVELS:
        raise UserError(f"These people have {len(groups)} different levels. Cuts need people of 2 to {MOST_LEVELS}.")
    for name, group in groups.items():
        if len(group) < FEWEST_KNOWN:
            raise UserError(
                f"Only {len(group)} of those tested are known to be '{name}'. Each level needs {FEWEST_KNOWN} people."
            )
    medians, meant = {name: float(np.median(group)) for name, group in groups.items()}, levels_of(groups)[0]
    # Names such as A2 and B1 have an order of their own, which the people must bear out.
    order = sorted(groups, key=(meant if len(meant) == len(groups) else medians).__getitem__)
    return _levels(order, _midway({name: medians[name] for name in order}, "people", "stronger"))


def conversions(bank: Bank, levels: Mapping[str, float]) -> list[Conversion]:
    """Where each level starts, from the lowest, on all three scales."""
    bank = split(bank, frozen=False)[0]
    size, curve, learned = int(bank.reference.sum()), percent_curve(bank), is_learned(bank)
    return [
        Conversion(
            name,
            start,
            math.ceil(start / 100 * size - ROUNDING),
            size,
            float(np.interp(start, curve, ABILITIES)) if learned and curve[0] < start < curve[-1] else None,
        )
        for name, start in sorted(levels.items(), key=lambda level: level[1])
    ]


def in_percent(bank: Bank, value: float, scale: str) -> float:
    """A cut on the scale "raw" or "theta" as a percent, rounded down so that the raw score still reaches it."""
    bank = split(bank, frozen=False)[0]
    size = int(bank.reference.sum())
    if scale == "raw" and not 0 <= value <= size:
        raise UserError(f"A raw score of {value:g} is not possible. The reference set has {size:,} items.")
    if scale == "theta" and not is_learned(bank):
        raise UserError(f"Nothing is known yet of the items of {bank.name}, so it has no theta. Give a percent.")
    percent = 100 * value / size if scale == "raw" else float(np.interp(value, ABILITIES, percent_curve(bank)))
    return math.floor(1000 * percent + ROUNDING) / 1000


def expected_accuracy(
    bank: Bank, levels: Mapping[str, float], length: int, persons: int, frozen: bool = False
) -> Accuracy:
    """How often the default method gives the level that the whole reference set would, to people like the bank's.

    The true curves are drawn from what is known of them. Unless it is frozen, the test first learns from a cohort of
    `persons`; a larger one is then placed, since a class is too small to count errors in.
    """
    bank, random = thinned(split(bank, frozen)[0]), np.random.default_rng(0)
    curves, length = plausible_curves(bank, random), min(length, len(bank), MOST_LENGTH)
    if not frozen:
        cohort = evenly_spread(min(max(persons, FEWEST_PEOPLE), MOST_ANSWERS // length), random)
        bank = run(Plan.of(length=length, seed=1).build(bank), Simulated(bank, curves, cohort)).learned_bank()
    people = Simulated(bank, curves, evenly_spread(min(1000, PLACED_ANSWERS // length), random))
    # A test that learns keeps to the items that it knows.
    plan = Plan.of(length=length, frozen=True, exploration=None if frozen else 0)
    given, whole = run(plan.build(bank), people).percent.estimate, whole_test_percent(people, bank, plan.design.seed)
    starts = sorted(levels.values())
    return placement_accuracy(level_places(starts, given), level_places(starts, whole))


def _midway(medians: Mapping[str, float], things: str, more: str) -> Floats:
    for (below, low), (above, high) in pairwise(medians.items()):
        if high <= low:
            raise UserError(
                f"The {things} labelled '{above}' are no {more} than those labelled '{below}', so no cut parts them. "
                "Check the labels, or merge the two levels."
            )
    return np.array([(low + high) / 2 for low, high in pairwise(medians.values())])


def _levels(names: Sequence[str], cuts: Floats) -> dict[str, float]:
    starts = [0.0, *cuts.round(1).tolist()]
    for name, (start, end) in zip(names, pairwise(starts), strict=False):
        if end <= start:
            raise UserError(f"The level '{name}' would hold no percent at all. Merge it with one beside it.")
    return dict(zip(names, starts, strict=True))
