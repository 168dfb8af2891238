"""Change between two tests of the same people, told apart from noise."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import ndtri, stdtrit

from tailorcat.arrays import Floats
from tailorcat.bank import Bank
from tailorcat.errors import UserError, listed
from tailorcat.grading import Percent
from tailorcat.lab.cuts import ABILITIES, is_learned, percent_curve
from tailorcat.models.joint.evidence import calibrated
from tailorcat.models.joint.prediction import TAIL

Verdict = Literal["grew", "declined", "no clear change"]
SHARED_KNOWN, SHARED_UNKNOWN = 0.05, 0.2
"""The part of each person's error variance that is common to the class, through the items: when they were known
beforehand, and when not. These are the most that simulated retests show (benchmarks/two_terms.py)."""
HALF_KNOWN = 20
"""The answers after which an item counts as half known."""
_Z = float(ndtri(1 - TAIL))


@dataclass(frozen=True)
class Difference:
    """After less before, in points of percent, with its 90% interval."""

    change: float
    low: float
    high: float

    @property
    def verdict(self) -> Verdict:
        return "grew" if self.low > 0 else "declined" if self.high < 0 else "no clear change"


@dataclass(frozen=True)
class Change:
    persons: list[Difference | None]
    """None for someone who lacks one of the two results."""
    group: Difference | None
    """The mean change of those who have both; None unless two do."""


def change_between(before: Percent, after: Percent, *, questions: int, bank: Bank | None = None) -> Change:
    """Entry p of both is the same person. `questions` is the size of the reference set, which both must share.

    Give the `bank` as it was before the first test, and the class's interval is narrower where its items were known.

    A percent's interval shrinks to nothing once every question is asked, yet the same person would not give the same
    answers on another day. That binomial noise (Lord, 1955) is added to each result's own.
    """
    gain = after.estimate - before.estimate
    unknown = sum(((each.high - each.low) / (2 * _Z)) ** 2 for each in (before, after))
    # As in Agresti and Caffo (2000), a right and a wrong answer are added, so that 0 and 100 are not taken as certain.
    shares = [(each.estimate / 100 * questions + 1) / (questions + 2) for each in (before, after)]
    variance: Floats = np.asarray(unknown + sum(100**2 * share * (1 - share) / questions for share in shares))
    both = ~np.isnan(gain)
    reaches = _Z * np.sqrt(variance)
    persons = [_around(*pair) if has else None for has, *pair in zip(both, gain, reaches, strict=True)]
    if (count := int(both.sum())) < 2:
        return Change(persons, None)
    # A few people can agree by chance, so their scatter is not let fall far below what their errors alone would give.
    scatter = max(gain[both].var(ddof=1), variance[both].mean() / 4) / count
    error = float(np.asarray(unknown)[both].mean())
    shared = _shared_part(bank) * error + _shrinkage(bank, before.estimate[both].mean(), error / 2) ** 2
    reach = np.sqrt(stdtrit(count - 1, TAIL) ** 2 * scatter + _Z**2 * shared)
    return Change(persons, _around(gain[both].mean(), reach))


def check_same_reference(before: Bank, after: Bank) -> None:
    old, new = ({name for name, counted in zip(b.ids, b.reference, strict=True) if counted} for b in (before, after))
    if odd := sorted(old ^ new):
        raise UserError(
            f"The two tests have different reference sets (only one has {listed(odd, 3)}), so their percents cannot be "
            "compared. Give the second test on the bank that the first one saved."
        )


def _shared_part(bank: Bank | None) -> float:
    if bank is None:
        return SHARED_UNKNOWN
    answers = np.where(calibrated(bank), bank.column("answers", np.inf), bank.column("answers", 0))[bank.reference]
    return float(SHARED_KNOWN + (SHARED_UNKNOWN - SHARED_KNOWN) * np.mean(HALF_KNOWN / (HALF_KNOWN + answers)))


def _shrinkage(bank: Bank | None, mean: float, error: float) -> float:
    """How far a class with this mean percent is drawn towards the bank's usual people (Kelley, 1947).

    A frozen test draws it so and another does not, and a short test more than a long one. That is no change.
    """
    if bank is None or not is_learned(bank):
        return 0.0
    curve, weights = percent_curve(bank), np.exp(-(ABILITIES**2) / 2)
    usual = np.average(curve, weights=weights)
    spread = np.average((curve - usual) ** 2, weights=weights)
    return float((mean - usual) * error / max(spread, error, 1.0))


def _around(change: float, reach: float) -> Difference:
    return Difference(float(change), float(change - reach), float(change + reach))
