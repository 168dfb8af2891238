"""The precision to expect of a test not yet given, from a simulation small enough for a form to wait for."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from tailorcat.bank import Bank
from tailorcat.lab.examinees import Simulated
from tailorcat.lab.simulate import true_curves
from tailorcat.methods.plan import Plan
from tailorcat.models.joint.final import FinalFit
from tailorcat.responses import Answers, offsets_of
from tailorcat.sitting.cohort import run

MOST_ITEMS, MOST_LENGTH, MOST_ANSWERS = 400, 100, 6000
"""A larger job is simulated at these sizes."""
FEWEST_PEOPLE, ENOUGH_PEOPLE, MOST_CLASSES = 5, 30, 3
"""A small class is simulated several times, so that the figures do not hang on a few people's luck."""


@dataclass(frozen=True)
class Precision:
    length: int
    half_width: float
    """Of the median person's 90% interval, in points of percent."""
    reliability: float
    """The share of the variance in ability that the scores account for."""


def expected_precision(bank: Bank, length: int, persons: int, seed: int = 0) -> list[Precision]:
    """For the default method, at that length and at some around it. Shorter tests are the longest one, cut short."""
    bank = _thinned(bank)
    lengths = sorted({min(max(round(length * times), 1), len(bank), MOST_LENGTH) for times in (0.5, 1, 1.5, 2)})
    persons = min(max(persons, FEWEST_PEOPLE), MOST_ANSWERS // lengths[-1])
    found = []
    for each in range(min(-(-ENOUGH_PEOPLE // persons), MOST_CLASSES, 1 + MOST_LENGTH // lengths[-1])):
        random = np.random.default_rng([seed, each])
        theta = random.permutation(ndtri((np.arange(persons) + 0.5) / persons))
        method = Plan.of(length=lengths[-1], seed=random.integers(2**53)).build(bank)
        answers = run(method, Simulated(bank, true_curves(bank, random), theta)).answers
        found.append([_measured(bank, _first(answers, count)) for count in lengths])
    return [Precision(count, *means) for count, means in zip(lengths, np.mean(found, axis=0).tolist(), strict=True)]


def _thinned(bank: Bank) -> Bank:
    if len(bank) <= MOST_ITEMS:
        return bank
    kept = np.random.default_rng(0).choice(len(bank), MOST_ITEMS, replace=False)
    return Bank(tuple(replace(bank.items[place], enemies=()) for place in kept), bank.name)


def _first(answers: Answers, count: int) -> Answers:
    kept = np.arange(len(answers.items)) - answers.offsets[answers.persons] < count
    columns = answers.items[kept], answers.marks[kept], answers.options[kept]
    return Answers(offsets_of(np.minimum(answers.lengths, count)), *columns, answers.n_items)


def _measured(bank: Bank, answers: Answers) -> tuple[float, float]:
    final = FinalFit(bank, answers, np.full(answers.n_persons, np.nan))
    percent, unexplained = final.percent(), np.mean(final.abilities.sd**2) / final.fit.cohort.sd**2
    return float(np.median(percent.high - percent.low) / 2), max(1 - float(unexplained), 0)
