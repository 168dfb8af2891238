"""Predicting the answers that were not asked for: `percent`, its interval, and the side of a cut."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import betainc, betaincinv, ndtr

from tailorcat.arrays import Floats, Ints
from tailorcat.grading import ROUNDING
from tailorcat.models.joint.evidence import INTERCEPT, SLOPE
from tailorcat.models.joint.hierarchy import TYPICAL_SLOPE, Hierarchy
from tailorcat.models.joint.propagation import guessing
from tailorcat.responses import Answers

TAIL = 0.05
OGIVES = (0.4353, 2.2967), (0.5647, 1.3017)
"""The weights and SDs of two normal ogives whose mixture is the logistic curve to within .0005."""

WIDENING = 1.08, 0.35, 1.25
"""Real answers are not quite independent given ability, least of all on the items that look sharpest. So the
variance due to ability is multiplied by 1.08 (mean squared slope asked / typical slope squared) ** .35, up to 1.25."""
WIDENED_AT, MOST_WIDENINGS = 10, 5
"""That is for so many answers. Dependence does not average out, so the excess grows with the length, to fivefold."""


def expected_logistic(mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """E[logistic(z)] for a normal z, and its derivative by the mean. Sums over many items need the tails right."""
    value, rise = np.zeros_like(mean), np.zeros_like(mean)
    for weight, sd in OGIVES:
        whole = np.sqrt(sd**2 + variance)
        value += weight * ndtr(mean / whole)
        rise += weight * np.exp(-((mean / whole) ** 2) / 2) / (whole * np.sqrt(2 * np.pi))
    return value, rise


@dataclass(frozen=True, eq=False)
class Forecast:
    """Each person's number right on the reference set: `right`, plus a beta-distributed share of `unasked`."""

    size: int
    right: Ints
    unasked: Ints
    mean: Floats
    variance: Floats

    @property
    def expected(self) -> Floats:
        return self.right + self.mean

    def quantile(self, share: float) -> Floats:
        count = self.unasked * betaincinv(*self._shape(), share)
        # A beta never reaches its ends, but none and all of the rest are likely outcomes for some.
        return np.asarray(
            self.right + np.where(count < 0.5, 0, np.where(count > self.unasked - 0.5, self.unasked, count))
        )

    def reaching(self, percent: float) -> Floats:
        """The probability of at least that percent right. The count is whole, so the line falls between two."""
        needed = (math.ceil(percent / 100 * self.size - ROUNDING) - 0.5 - self.right) / np.maximum(self.unasked, 1e-9)
        return np.asarray(1 - betainc(*self._shape(), needed.clip(0, 1)))

    def _shape(self) -> tuple[Floats, Floats]:
        count = np.maximum(self.unasked, 1)
        share = np.clip(self.mean / count, 1e-6, 1 - 1e-6)
        size = np.maximum(share * (1 - share) / np.maximum(self.variance / count**2, 1e-12) - 1, 0.1)
        return share * size, (1 - share) * size


class Forecaster:
    """Tables of every item on an even `grid` of abilities."""

    def __init__(self, items: Hierarchy, grid: Floats) -> None:
        mean, covariance = items.mean.T[:, :, None], items.whole_covariance().transpose(1, 2, 0)[..., None]
        variance = (covariance[SLOPE, SLOPE] * grid + 2 * covariance[SLOPE, INTERCEPT]) * grid
        curve, rise = expected_logistic(
            mean[SLOPE] * grid + mean[INTERCEPT], variance + covariance[INTERCEPT, INTERCEPT]
        )
        c = guessing(mean, items.upper[:, None])
        reach = items.upper[:, None] - c
        chance = (c + reach * curve)[:, None]
        gradient = np.stack((reach * rise * grid, reach * rise, (1 - curve) * c * (1 - c)), axis=1)
        # Errors in what is typical move every item the same way, so they add up where others cancel.
        shared = items.shared_errors().transpose(0, 2, 1) @ gradient
        table = np.concatenate((chance, chance * (1 - chance), shared), axis=1) * items.reference[:, None, None]
        self._reference = items.reference
        self.grid, self._table, self._total = grid, table.reshape(len(table), -1), table.sum(axis=0)
        self.chance: Floats = chance[:, 0]
        """(items, nodes): of a right answer."""
        self._sharpness = (items.mean[:, SLOPE] / items.typical[TYPICAL_SLOPE]) ** 2

    def forecast(self, answers: Answers, weights: Floats, nodes: Floats | None = None) -> Forecast:
        """From each person's posterior: (persons, nodes) weights, on their own `nodes` or else on the grid."""
        entries = np.ones(len(answers.items)), answers.items, answers.offsets
        asked = csr_array(entries, shape=(answers.n_persons, answers.n_items))
        sums = self._total - np.asarray(asked @ self._table).reshape(-1, *self._total.shape)
        if nodes is not None:
            place = np.clip((nodes - self.grid[0]) / (self.grid[1] - self.grid[0]), 0, len(self.grid) - 1.001)[:, None]
            left = place.astype(np.intp)
            below = np.take_along_axis(sums, left, 2)
            sums = below + (np.take_along_axis(sums, left + 1, 2) - below) * (place - left)
        expected = np.einsum("pkn,pn->pk", sums, weights)
        by_ability = (weights * (sums[:, 0] - expected[:, :1]) ** 2).sum(axis=1)
        base, power, most = WIDENING
        widening = np.clip(base * (asked @ self._sharpness / np.maximum(answers.lengths, 1)) ** power, base, most)
        widening = 1 + (widening - 1) * np.clip(answers.lengths / WIDENED_AT, 1, MOST_WIDENINGS)
        variance = widening * by_ability + expected[:, 1] + (expected[:, 2:] ** 2).sum(axis=1)
        size, counted = int(self._reference.sum()), self._reference[answers.items]
        right, seen = (
            np.bincount(answers.persons[each], minlength=answers.n_persons)
            for each in (counted & (answers.marks > 0), counted)
        )
        unasked = size - seen
        return Forecast(size, right, unasked, np.clip(expected[:, 0], 0, unasked), variance)
