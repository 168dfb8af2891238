"""What makes an item the best to ask next. Each rule gives (examinees, items) merits in float32."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from tailorcat.arrays import Floats, Ints
from tailorcat.methods.base import NONE, Batch
from tailorcat.methods.irt.settings import IrtSettings
from tailorcat.models.ability import Estimator
from tailorcat.models.curves import Curves
from tailorcat.models.grid import log_table

POINTS_PER_UNIT = 128
"""Merits are worked out at the estimate rounded to this, so that many examinees share the work."""
SHORTLIST = 64


class Rule(ABC):
    @abstractmethod
    def merit(self, theta: Floats, posterior: Floats, steps: Ints) -> Floats:
        """`posterior` is (examinees, nodes) weights on the estimator's grid."""

    def clear_best(self, theta: Floats, batch: Batch) -> Ints:
        """Each examinee's best open item, where it is known without weighing every item; elsewhere NONE."""
        return np.full(len(theta), NONE)


class Tabled(Rule):
    """A merit that depends on the estimate alone. Each row of its table is filled when first needed."""

    def __init__(self, merit_at: Callable[[Floats], Floats], estimator: Estimator) -> None:
        self._merit_at = merit_at
        self._first, self._last = (round(float(end) * POINTS_PER_UNIT) for end in estimator.nodes[[0, -1]])
        points, n_items = self._last - self._first + 1, len(estimator.curves.b)
        self._filled = np.zeros(points, bool)
        self._merits = np.empty((points, n_items), np.float32)
        self._ranked = np.empty((points, min(SHORTLIST, n_items)), np.int32)
        self._clear = np.empty(self._ranked.shape, np.int32)
        """As `_ranked`, but NONE for an item that ties with the next."""

    def merit(self, theta: Floats, posterior: Floats, steps: Ints) -> Floats:
        return self._merits.take(self._rows(theta), axis=0)

    def clear_best(self, theta: Floats, batch: Batch) -> Ints:
        rows = self._rows(theta)
        # Unless items were barred from the start, one of the best k + 1 is open after k answers.
        is_open = batch.is_open(self._ranked[rows, : batch.steps.max() + 1])
        places = is_open.argmax(axis=1)
        return np.where(is_open[:, 0] | (places > 0), self._clear[rows, places], np.intp(NONE))

    def _rows(self, theta: Floats) -> Ints:
        rows: Ints = np.rint(theta * POINTS_PER_UNIT).clip(self._first, self._last).astype(np.intp) - self._first
        if not (filled := self._filled.take(rows)).all():
            self._fill(np.unique(rows[~filled]))
        return rows

    def _fill(self, rows: Ints) -> None:
        merits = self._merit_at((rows[:, None] + self._first) / POINTS_PER_UNIT).astype(np.float32)
        width = self._ranked.shape[1]
        ranked = np.argsort(-merits, axis=1)[:, : width + 1]
        tied = np.diff(np.take_along_axis(merits, ranked, axis=1), append=-np.inf)[:, :width] == 0
        self._merits[rows], self._ranked[rows] = merits, ranked[:, :width]
        self._clear[rows], self._filled[rows] = np.where(tied, NONE, ranked[:, :width]), True


class KullbackLeibler(Rule):
    """Chang and Ying's (1996) global information: the divergence from the estimate, over 3 / sqrt(n) either side."""

    def __init__(self, curves: Curves) -> None:
        self._curves = curves
        self._offsets, self._weights = np.polynomial.legendre.leggauss(9)

    def merit(self, theta: Floats, posterior: Floats, steps: Ints) -> Floats:
        pairs = np.stack((np.rint(theta * POINTS_PER_UNIT) / POINTS_PER_UNIT, 3 / np.sqrt(np.maximum(steps, 1))))
        (centre, reach), rows = np.unique(pairs, axis=1, return_inverse=True)
        here = self._logs(centre)
        around = sum(w / 2 * self._logs(centre + x * reach) for x, w in zip(self._offsets, self._weights, strict=True))
        divergence: Floats = (np.exp(here) * (here - around)).sum(axis=1)
        return divergence.astype(np.float32).take(rows.ravel(), axis=0)

    def _logs(self, theta: Floats) -> Floats:
        """(thetas, 2, items): the log-chances of a wrong and of a right answer."""
        return log_table(self._curves.probability(theta[:, None])).reshape(len(theta), 2, -1)


class PosteriorVariance(Rule):
    """The expected fall in posterior variance (Owen 1975; van der Linden 1998): cov(theta, mark)^2 / var(mark)."""

    def __init__(self, estimator: Estimator) -> None:
        self._nodes = estimator.nodes
        self._right = estimator.curves.probability(self._nodes[:, None])

    def merit(self, theta: Floats, posterior: Floats, steps: Ints) -> Floats:
        # Products round differently in batches of different sizes. In float64 that stays far below float32's last digit.
        weights = posterior / posterior.sum(axis=1, keepdims=True, dtype=float)
        right = weights @ self._right
        covariance = (weights * (self._nodes - np.vecdot(weights, self._nodes)[:, None])) @ self._right
        return np.asarray(covariance**2 / np.maximum(right * (1 - right), 1e-12), np.float32)


class Stratified(Rule):
    """Chang and Ying's (1999) a-stratification: the nearest difficulty, from the flattest items first."""

    def __init__(self, nearest: Rule, estimator: Estimator, strata: int, length: int) -> None:
        curves = estimator.curves
        self._nearest, self._strata, self._length = nearest, strata, min(length, len(curves.a))
        # Items of equal slope share a stratum, so that the order of the file decides nothing.
        stratum = np.searchsorted(np.sort(curves.a), curves.a) * strata // len(curves.a)
        beyond_any_distance = np.ptp(np.concatenate((estimator.nodes, curves.b))) + 1
        self._detour = (np.abs(stratum - np.arange(strata)[:, None]) * beyond_any_distance).astype(np.float32)

    def merit(self, theta: Floats, posterior: Floats, steps: Ints) -> Floats:
        stage = steps * self._strata // self._length
        return self._nearest.merit(theta, posterior, steps) - self._detour.take(stage, axis=0, mode="clip")


def rule_for(settings: IrtSettings, estimator: Estimator, length: int) -> Rule:
    curves = estimator.curves
    if settings.selection == "information":
        return Tabled(curves.information, estimator)
    if settings.selection == "kullback-leibler":
        return KullbackLeibler(curves)
    if settings.selection == "posterior-variance":
        return PosteriorVariance(estimator)
    nearest = Tabled(lambda theta: -np.abs(theta - curves.b), estimator)
    if settings.selection == "difficulty":
        return nearest
    return Stratified(nearest, estimator, settings.slope_strata, length)
