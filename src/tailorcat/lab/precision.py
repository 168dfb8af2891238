"""The precision to expect of a test not yet given, from a simulation small enough for a form to wait for."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from tailorcat.arrays import Floats
from tailorcat.bank import Bank
from tailorcat.lab.examinees import Simulated
from tailorcat.lab.simulate import true_curves
from tailorcat.methods.plan import Plan
from tailorcat.models.curves import Curves
from tailorcat.models.joint.final import FinalFit
from tailorcat.responses import Answers, offsets_of
from tailorcat.sitting.cohort import run

MOST_ITEMS, MOST_LENGTH, MOST_ANSWERS = 400, 100, 6000
"""A larger job is simulated at these sizes."""
FEWEST_PEOPLE = 5
_TINY = 1e-12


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
    random = np.random.default_rng(seed)
    theta, curves = random.permutation(ndtri((np.arange(persons) + 0.5) / persons)), true_curves(bank, random)
    whole = run(Plan.of(length=lengths[-1], seed=seed).build(bank), Simulated(bank, curves, theta)).answers
    found = []
    for count in lengths:
        answers = _first(whole, count)
        final = FinalFit(bank, answers, np.full(persons, np.nan))
        percent = final.percent()
        half_width = float(np.median(percent.high - percent.low) / 2)
        found.append(Precision(count, half_width, _reliability(final, answers, curves, theta)))
    return found


def sample_of(count: int) -> list[int]:
    """The places of the items that are simulated, so that a caller need load no others."""
    return sorted(np.random.default_rng(0).permutation(count)[:MOST_ITEMS].tolist())


def _thinned(bank: Bank) -> Bank:
    if len(bank) <= MOST_ITEMS:
        return bank
    return Bank(tuple(replace(bank.items[place], enemies=()) for place in sample_of(len(bank))), bank.name)


def _first(answers: Answers, count: int) -> Answers:
    kept = np.arange(len(answers.items)) - answers.offsets[answers.persons] < count
    columns = answers.items[kept], answers.marks[kept], answers.options[kept]
    return Answers(offsets_of(np.minimum(answers.lengths, count)), *columns, answers.n_items)


def _reliability(final: FinalFit, answers: Answers, curves: Curves, theta: Floats) -> float:
    """From the information in a weighted score (Birnbaum, 1968), whose weights are fitted and whose curves are true.

    So it pays for what is not yet known of the items, and varies far less than a correlation among a few people would.
    """
    found = final.parameters()
    fitted, true = Curves(found["a"], found["b"], found["c"], curves.d)[answers.items], curves[answers.items]
    estimate, ability = final.abilities.mean[answers.persons], theta[answers.persons]
    believed, chance = fitted.probability(estimate), true.probability(ability)
    weight = (fitted.a > 0) * np.sqrt(fitted.information(estimate) / (believed * (1 - believed) + _TINY))
    rise = np.sign(true.a) * np.sqrt(true.information(ability) * chance * (1 - chance))
    signal = np.bincount(answers.persons, weight * rise, len(theta))
    noise = np.bincount(answers.persons, weight**2 * chance * (1 - chance), len(theta))
    return float(1 - np.mean(1 / (1 + signal**2 / (noise + _TINY))))
