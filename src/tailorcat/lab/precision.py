"""The precision to expect of a test not yet given, from a simulation small enough for a form to wait for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from tailorcat.arrays import Floats
from tailorcat.bank import Bank
from tailorcat.grading import Percent
from tailorcat.lab.examinees import Simulated
from tailorcat.lab.simulate import true_curves
from tailorcat.methods.plan import Plan
from tailorcat.models.curves import Curves
from tailorcat.models.joint.evidence import INTERCEPT, SLOPE
from tailorcat.models.joint.final import FinalFit
from tailorcat.models.joint.fit import Fit
from tailorcat.models.joint.prediction import TAIL
from tailorcat.models.joint.propagation import guessing
from tailorcat.responses import Answers, offsets_of
from tailorcat.sitting.cohort import run
from tailorcat.sitting.pilots import split

MOST_ITEMS, MOST_LENGTH, MOST_ANSWERS = 400, 100, 6000
"""A larger job is simulated at these sizes."""
FEWEST_PEOPLE = 5
NARROW, WIDEST, LEAST_RELIABILITY = 5.0, 10.0, 0.8
"""To grade on, a 90% interval reaches at most 10 points either way with a reliability of .8, or else at most 5."""
LONGER = 10, 15, 20, 25, 30, 40, 50, 60, 80, 100
TYPICAL_SD = 15.0
"""Of a class's percents."""
_TINY = 1e-12


@dataclass(frozen=True)
class Precision:
    length: int
    half_width: float
    """Of the median person's 90% interval, in points of percent."""
    reliability: float
    """The share of the variance in ability that the scores account for."""

    @property
    def enough(self) -> bool:
        """The rule for grading. People who are much alike give a low reliability, so a narrow interval is enough."""
        return self.half_width <= NARROW or (self.half_width <= WIDEST and self.reliability >= LEAST_RELIABILITY)


@dataclass(frozen=True)
class Sufficiency:
    precision: Precision
    """At the chosen length."""
    length_needed: int | None
    """A length that would do, which is the chosen one if it does. None: only a fixed form of the whole bank would."""
    around: list[Precision]
    """What `expected_precision` gives, so that a page which shows both simulates once."""

    @property
    def enough(self) -> bool:
        return self.precision.enough


def expected_precision(bank: Bank, length: int, persons: int, seed: int = 0, frozen: bool = False) -> list[Precision]:
    """For the default method, at that length and at some around it."""
    return _at_lengths(bank, [length * times for times in (0.5, 1, 1.5, 2)], persons, seed, frozen)


def enough_to_grade(
    bank: Bank, length: int, persons: int, frozen: bool = False, measured: Precision | None = None
) -> Sufficiency:
    """Whether a test is long enough to grade on, by `Precision.enough`. After the test, give what was `measured`."""
    around = expected_precision(bank, length, persons, frozen=frozen)
    expected = min(around, key=lambda each: abs(each.length - length))
    askable, now = _askable(split(bank, frozen)[0]), measured or expected
    if length >= askable and not measured and not len(bank.retired):
        now = replace(now, length=askable, half_width=0.0)
    if now.enough:
        return Sufficiency(now, length, around)
    # Where the real intervals came out wider than the simulated ones, they would at other lengths too.
    worse = max(1.0, now.half_width / max(expected.half_width, _TINY))
    noisier = max(1.0, (1 - now.reliability) / max(1 - expected.reliability, _TINY))

    def shortest(found: list[Precision]) -> int | None:
        real = (Precision(each.length, each.half_width * worse, 1 - (1 - each.reliability) * noisier) for each in found)
        return next((each.length for each in real if length < each.length < askable and each.enough), None)

    needed = shortest(around)
    if not needed and (longer := [each for each in LONGER if around[-1].length < each < askable]):
        needed = shortest(_at_lengths(bank, longer, persons, 0, frozen))
    return Sufficiency(now, needed, around)


def measured_precision(percent: Percent, length: int) -> Precision | None:
    """Of a test that was given; None if nobody answered. Among a few people, a typical spread is assumed."""
    tested = ~np.isnan(percent.estimate)
    if not tested.any():
        return None
    estimate, half = percent.estimate[tested], (percent.high - percent.low)[tested] / 2
    spread = (len(estimate) * estimate.var() + FEWEST_PEOPLE * TYPICAL_SD**2) / (len(estimate) - 1 + FEWEST_PEOPLE)
    error = np.mean((half / ndtri(1 - TAIL)) ** 2)
    return Precision(length, float(np.median(half)), float(spread / (spread + error)))


def plausible_curves(bank: Bank, random: np.random.Generator) -> Curves:
    """Curves that could be the true ones, given how much is known of each item."""
    fit = Fit(bank)
    if not fit.inherited.known.any():
        return true_curves(bank, random)
    items = fit.items
    drawn = items.mean + (np.linalg.cholesky(items.covariance) @ random.standard_normal((len(bank), 3, 1)))[:, :, 0]
    a = np.copysign(np.maximum(np.abs(drawn[:, SLOPE]), 0.05), drawn[:, SLOPE])
    return Curves(a, -drawn[:, INTERCEPT] / a, guessing(drawn.T, items.upper), items.upper)


def evenly_spread(persons: int, random: np.random.Generator) -> Floats:
    """Abilities at the quantiles of N(0, 1), in a random order."""
    return np.asarray(random.permutation(ndtri((np.arange(persons) + 0.5) / persons)))


def _askable(bank: Bank) -> int:
    return len(bank) - len(bank.retired)


def _at_lengths(bank: Bank, wanted: Sequence[float], persons: int, seed: int, frozen: bool) -> list[Precision]:
    """Shorter tests are the longest one, cut short."""
    bank = thinned(split(bank, frozen)[0])
    lengths = sorted({max(min(round(length), _askable(bank), MOST_LENGTH), 1) for length in wanted})
    persons = min(MOST_ANSWERS if frozen else max(persons, FEWEST_PEOPLE), MOST_ANSWERS // lengths[-1])
    random = np.random.default_rng(seed)
    theta, curves = evenly_spread(persons, random), plausible_curves(bank, random)
    whole = run(Plan.of(length=lengths[-1], seed=seed, frozen=frozen).build(bank), Simulated(bank, curves, theta))
    found = []
    for count in lengths:
        answers = _first(whole.answers, count)
        final = FinalFit(bank, answers, np.full(persons, np.nan), frozen=frozen)
        percent = final.percent()
        half_width = float(np.median(percent.high - percent.low) / 2)
        found.append(Precision(count, half_width, _reliability(final, answers, curves, theta)))
    return found


def sample_of(count: int) -> list[int]:
    """The places of the items that are simulated, so that a caller need load no others."""
    return sorted(np.random.default_rng(0).permutation(count)[:MOST_ITEMS].tolist())


def thinned(bank: Bank) -> Bank:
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
