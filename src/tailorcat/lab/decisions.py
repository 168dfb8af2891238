"""How often a short test decides as the whole test does. The whole test is the reference set."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tailorcat.arrays import Floats, Ints
from tailorcat.bank import Bank
from tailorcat.draws import Stream, person_keys, uniform
from tailorcat.grading import ROUNDING, level_places
from tailorcat.lab.examinees import Simulated
from tailorcat.methods.cuts import Grading
from tailorcat.responses import numbers_of

BLOCK_CELLS = 2**20
FLATTERED = (
    "Agreement with the whole test is flattered by shared answers, since it holds the very answers that were scored."
)
ERRORS = (
    "false_pass is the share of those below the cut on the whole test who pass, and false_fail the share of the "
    "others who fail."
)


@dataclass(frozen=True)
class Accuracy:
    """Shares of people, 0 to 1."""

    exact: float
    within_one: float


def placement_accuracy(given: Ints, true: Ints) -> Accuracy:
    return Accuracy(float(np.mean(given == true)), float(np.mean(np.abs(given - true) <= 1)))


def misjudged(cut: float, given: Floats, whole: Floats) -> dict[str, Floats]:
    """(persons,) each: 1 for an error, 0 for none, and NaN for someone on the other side of the cut."""
    passes, deserves = given >= cut - ROUNDING, whole >= cut - ROUNDING
    return {"false_pass": np.where(deserves, np.nan, passes), "false_fail": np.where(deserves, ~passes, np.nan)}


def decision_fields(grading: Grading, given: Floats, whole: Floats) -> dict[str, Any]:
    """For a summary, from each person's percent on the short test and on the whole."""
    both = ~np.isnan(given + whole)
    given, whole, found = given[both], whole[both], dict[str, Any]()
    if grading.cut is not None:
        errors = {name: each[~np.isnan(each)] for name, each in misjudged(grading.cut, given, whole).items()}
        found |= {"cut": grading.cut} | {name: each.mean() if len(each) else None for name, each in errors.items()}
        found |= {"whole_test_failed": len(errors["false_pass"]), "whole_test_passed": len(errors["false_fail"])}
    if grading.levels is not None and both.any():
        accuracy = placement_accuracy(*(level_places(grading.levels.values(), each) for each in (given, whole)))
        found |= {"level_exact": accuracy.exact, "level_within_one": accuracy.within_one}
    return found


def whole_test_percent(people: Simulated, bank: Bank, seed: int) -> Floats:
    """What each would score on the reference set, giving the same answers as in a test with that seed."""
    items, keys = np.flatnonzero(bank.reference), person_keys(seed, numbers_of(people.ids))
    curves, step = people.curves[items], max(1, BLOCK_CELLS // len(items))
    parts = [
        (uniform(keys[part, None], items, Stream.ANSWER) < curves.probability(people.theta[part, None])).mean(axis=1)
        for part in (slice(start, start + step) for start in range(0, len(keys), step))
    ]
    return np.asarray(100 * np.concatenate(parts))
