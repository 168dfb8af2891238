"""The bank's own prior for its items: what is typical, how far the author's labels hold, and how much items vary."""

from dataclasses import dataclass

import numpy as np

from tailorcat.arrays import Bools, Floats
from tailorcat.bank import Bank
from tailorcat.models.agreement import ranks
from tailorcat.models.curves import logistic
from tailorcat.models.joint.evidence import FIXED, GUESS, INTERCEPT, SLOPE, Evidence, logit_guess

TYPICAL_SLOPE, TYPICAL_INTERCEPT, LABEL_EFFECT, GUESS_BY_OPTIONS, GUESS_UNKNOWN, NEWCOMER_EFFECT = range(6)
"""The entries of `Hierarchy.typical`. The label's effect is per SD of its rank; the next two shift guessing's logit.
The last is for items from outside the reference set, so that adding hard ones does not make the rest seem harder."""
PRIOR_MEAN = np.array([1.5, 0.0, 0.6, 0.0, 0.0, 0.0])
PRIOR_SD = np.array([1.0, 2.5, 0.6, 0.3, 1.5, 1.5])
TYPICAL = len(PRIOR_MEAN)

LEAST_GUESS = 0.01
"""Where guessing starts for a typed answer, or for an item whose options are not known."""
SPREAD_WEIGHT = np.array([20, 4, 1e9])
"""How many items' worth of belief stands behind each usual spread. That of guessing is too faint to learn."""
LONGEST_STEP = np.array([1.0, 2.0, 0.7])
"""The sites are linear only near the point where they were made."""

REVERSED_PRIOR = 0.02
REVERSED_SLOPE = -0.6
"""A wrongly keyed item's typical slope, over a sound one's: only some weaker people pick the keyed option."""


@dataclass(frozen=True, eq=False)
class Features:
    """What is known of items before any answer. An item's expected vector is offset + design @ typical."""

    design: Floats
    """(items, 3, TYPICAL)"""
    offset: Floats
    labelled: Bools
    upper: Floats
    reference: Bools

    @classmethod
    def of(cls, bank: Bank, inherited: Evidence) -> "Features":
        design, offset = np.zeros((len(bank), 3, TYPICAL)), np.zeros((len(bank), 3))
        design[:, SLOPE, TYPICAL_SLOPE] = design[:, INTERCEPT, TYPICAL_INTERCEPT] = 1
        # Classical p-values come from some other group of people, so they too count for their order alone.
        orders = -bank.column("p_value"), bank.column("level"), bank.column("stratum")
        hardness = max(orders, key=lambda values: np.isfinite(values).sum())
        labelled = np.isfinite(hardness)
        design[:, INTERCEPT, NEWCOMER_EFFECT] = ~bank.reference
        if len(scale := np.sort(hardness[labelled & bank.reference])) and np.ptp(scale) > 0:
            order = ranks(scale)
            standard = (order.mean() - order) / order.std()
            design[labelled, INTERCEPT, LABEL_EFFECT] = np.interp(hardness[labelled], scale, standard)
        else:
            labelled[:] = True
        certainty = inherited.precision[:, GUESS, GUESS]
        free, counted = certainty < FIXED / 2, np.array([item.question is not None for item in bank])
        chance = np.where(counted, np.maximum(bank.chance, LEAST_GUESS), LEAST_GUESS)
        offset[:, GUESS] = np.where(free, logit_guess(chance), inherited.shift[:, GUESS] / np.maximum(certainty, 1))
        design[:, GUESS, GUESS_BY_OPTIONS], design[:, GUESS, GUESS_UNKNOWN] = free & counted, free & ~counted
        return cls(design, offset, labelled, bank.column("d", 1.0), bank.reference)


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """Beliefs about the bank and, given those, about each item."""

    typical: Floats
    """(TYPICAL,)"""
    typical_covariance: Floats
    spread: Floats
    """(3,): the SD of items' vectors around what is typical."""
    mean: Floats
    """(items, 3)"""
    covariance: Floats
    """(items, 3, 3), were `typical` known."""
    pull: Floats
    """(items, 3, TYPICAL): how `mean` moves with `typical`."""
    reversed: Floats
    """(items,): the probability that the key is wrong."""
    upper: Floats
    reference: Bools

    @property
    def counts(self) -> Bools:
        """(items,): those that bear on ability. One that runs backwards does not: no right answer lowers a score."""
        return np.asarray(self.mean[:, SLOPE] > 0)

    def shared_errors(self) -> Floats:
        """(items, 3, TYPICAL): how each item's vector moves with independent unit errors in `typical`."""
        return self.pull @ np.linalg.cholesky(self.typical_covariance)

    def whole_covariance(self) -> Floats:
        shared = self.shared_errors()
        return self.covariance + shared @ shared.transpose(0, 2, 1)


def update(features: Features, evidence: Evidence, last: Hierarchy | None) -> Hierarchy:
    """One step towards the posterior. Given the spreads, the model is linear and normal, so `typical` is exact."""
    typical = PRIOR_MEAN if last is None else last.typical
    spread = _usual_spread(typical) if last is None else last.spread
    variance = np.tile(spread**2, (len(features.offset), 1))
    variance[~features.labelled, INTERCEPT] += typical[LABEL_EFFECT] ** 2

    seen = np.flatnonzero(evidence.known)
    precision, tight = evidence.precision[seen], 1 / variance[seen]
    covariance = variance[:, :, None] * np.eye(3)
    within = covariance[seen] = np.linalg.inv(precision + tight[:, :, None] * np.eye(3))
    # The evidence about each item's expected vector, with the item itself integrated out.
    gain = tight[:, :, None] * within
    about = gain @ precision
    towards = (gain @ evidence.shift[seen, :, None] - about @ features.offset[seen, :, None])[:, :, 0]

    design, reversed_key = features.design.copy(), np.full(len(variance), REVERSED_PRIOR)
    reversed_key[seen] = _reversed_key(about, towards, design[seen] @ typical, typical[TYPICAL_SLOPE])
    design[:, SLOPE, TYPICAL_SLOPE] += (REVERSED_SLOPE - 1) * reversed_key

    rows = design[seen].reshape(-1, TYPICAL)
    typical_covariance = np.linalg.inv(np.diag(PRIOR_SD**-2) + rows.T @ (about @ design[seen]).reshape(-1, TYPICAL))
    wanted = typical_covariance @ (PRIOR_MEAN / PRIOR_SD**2 + rows.T @ towards.ravel())
    typical = wanted.clip(typical - LONGEST_STEP.min(), typical + LONGEST_STEP.min())
    typical[TYPICAL_SLOPE] = max(typical[TYPICAL_SLOPE], 0.3)

    mean = features.offset + design @ typical
    expected = mean[seen]
    mean[seen] = (within @ (evidence.shift[seen] + tight * expected)[:, :, None])[:, :, 0]
    if last is not None:
        mean = mean.clip(last.mean - LONGEST_STEP, last.mean + LONGEST_STEP)
    design[seen] = gain.transpose(0, 2, 1) @ design[seen]

    # MacKay's (1992) fixed point: squared departures, over the number of items that the evidence has pinned down.
    squares = ((mean[seen] - expected) ** 2 * tight).sum(axis=0) * spread**2
    pinned = (1 - np.einsum("jii->ji", gain)).sum(axis=0)
    spread = np.sqrt((squares + SPREAD_WEIGHT * _usual_spread(typical) ** 2) / (pinned + SPREAD_WEIGHT))
    given = features.upper, features.reference
    return Hierarchy(typical, typical_covariance, spread, mean, covariance, design, reversed_key, *given)


def _reversed_key(about: Floats, towards: Floats, sound: Floats, slope: float) -> Floats:
    """Bayes' rule between two expected vectors for each item: `sound`, and the same with the slope reversed."""
    gap = (REVERSED_SLOPE - 1) * slope
    misfit = towards[:, SLOPE] - (about[:, SLOPE] * sound).sum(axis=1)
    log_factor = gap * misfit - gap**2 * about[:, SLOPE, SLOPE] / 2
    return logistic(log_factor + np.log(REVERSED_PRIOR / (1 - REVERSED_PRIOR)))


def _usual_spread(typical: Floats) -> Floats:
    slope = typical[TYPICAL_SLOPE]
    return np.array([0.32 * slope, np.sqrt(1.3 * slope), 0.6])
