"""How often a short test decides as the whole test does. The whole test is the reference set."""

from dataclasses import dataclass

import numpy as np

from tailorcat.arrays import Floats, Ints
from tailorcat.bank import Bank
from tailorcat.draws import Stream, person_keys, uniform
from tailorcat.lab.examinees import Simulated
from tailorcat.responses import numbers_of

BLOCK_CELLS = 2**20


@dataclass(frozen=True)
class Accuracy:
    """Shares of people, 0 to 1."""

    exact: float
    within_one: float


def placement_accuracy(given: Ints, true: Ints) -> Accuracy:
    return Accuracy(float(np.mean(given == true)), float(np.mean(np.abs(given - true) <= 1)))


def whole_test_percent(people: Simulated, bank: Bank, seed: int) -> Floats:
    """What each would score on the reference set, giving the same answers as in a test with that seed."""
    items, keys = np.flatnonzero(bank.reference), person_keys(seed, numbers_of(people.ids))
    curves, step = people.curves[items], max(1, BLOCK_CELLS // len(items))
    parts = [
        (uniform(keys[part, None], items, Stream.ANSWER) < curves.probability(people.theta[part, None])).mean(axis=1)
        for part in (slice(start, start + step) for start in range(0, len(keys), step))
    ]
    return 100 * np.concatenate(parts)
