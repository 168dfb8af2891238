"""What makes an item the best to ask next."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from tailorcat.arrays import Floats, Ints
from tailorcat.methods.adaptive.merits import Given, Merits, MeritTable
from tailorcat.methods.irt.settings import IrtSettings
from tailorcat.models.ability import Estimator
from tailorcat.models.curves import Curves
from tailorcat.models.grid import log_table

POINTS_PER_UNIT = 128
"""Merits are worked out at the estimate rounded to this, so that many examinees share the work."""


class Rule(ABC):
    @abstractmethod
    def merits(self, theta: Floats, posterior: Floats, steps: Ints) -> Merits:
        """`posterior` is (examinees, nodes) weights on the estimator's grid."""


class Tabled(Rule):
    """A merit that depends on the estimate alone."""

    def __init__(self, merit_at: Callable[[Floats], Floats], estimator: Estimator, topic_of_item: Ints) -> None:
        self._first, self._last = (round(float(end) * POINTS_PER_UNIT) for end in estimator.nodes[[0, -1]])
        points = np.arange(self._first, self._last + 1) / POINTS_PER_UNIT
        self._table = MeritTable(lambda lines: merit_at(points[lines, None]), len(points), topic_of_item)

    def merits(self, theta: Floats, posterior: Floats, steps: Ints) -> Merits:
        points = np.rint(theta * POINTS_PER_UNIT).clip(self._first, self._last).astype(np.intp)
        return self._table.at(points - self._first)


class KullbackLeibler(Rule):
    """Chang and Ying's (1996) global information: the divergence from the estimate, over 3 / sqrt(n) either side."""

    def __init__(self, curves: Curves) -> None:
        self._curves = curves
        self._offsets, self._weights = np.polynomial.legendre.leggauss(9)

    def merits(self, theta: Floats, posterior: Floats, steps: Ints) -> Merits:
        pairs = np.stack((np.rint(theta * POINTS_PER_UNIT) / POINTS_PER_UNIT, 3 / np.sqrt(np.maximum(steps, 1))))
        (centre, reach), rows = np.unique(pairs, axis=1, return_inverse=True)
        here = self._logs(centre)
        around = sum(w / 2 * self._logs(centre + x * reach) for x, w in zip(self._offsets, self._weights, strict=True))
        divergence: Floats = (np.exp(here) * (here - around)).sum(axis=1)
        return Given(divergence.astype(np.float32).take(rows.ravel(), axis=0))

    def _logs(self, theta: Floats) -> Floats:
        """(thetas, 2, items): the log-chances of a wrong and of a right answer."""
        return log_table(self._curves.probability(theta[:, None])).reshape(len(theta), 2, -1)


class PosteriorVariance(Rule):
    """The expected fall in posterior variance (Owen 1975; van der Linden 1998): cov(theta, mark)^2 / var(mark)."""

    def __init__(self, estimator: Estimator) -> None:
        self._nodes = estimator.nodes
        self._right = estimator.curves.probability(self._nodes[:, None])

    def merits(self, theta: Floats, posterior: Floats, steps: Ints) -> Merits:
        # Products round differently in batches of different sizes, but in float64 far below float32's last digit.
        weights = posterior / posterior.sum(axis=1, keepdims=True)
        right = weights @ self._right
        covariance = (weights * (self._nodes - np.vecdot(weights, self._nodes)[:, None])) @ self._right
        return Given(np.asarray(covariance**2 / np.maximum(right * (1 - right), 1e-12), np.float32))


class Stratified(Rule):
    """Chang and Ying's (1999) a-stratification: the nearest difficulty, from the flattest items first."""

    def __init__(self, nearest: Rule, estimator: Estimator, strata: int, length: int) -> None:
        curves = estimator.curves
        self._nearest, self._strata, self._length = nearest, strata, min(length, len(curves.a))
        # Items of equal slope share a stratum, so that the order of the file decides nothing.
        stratum = np.searchsorted(np.sort(curves.a), curves.a) * strata // len(curves.a)
        beyond_any_distance = np.ptp(np.concatenate((estimator.nodes, curves.b))) + 1
        self._detour = (np.abs(stratum - np.arange(strata)[:, None]) * beyond_any_distance).astype(np.float32)

    def merits(self, theta: Floats, posterior: Floats, steps: Ints) -> Merits:
        stage = steps * self._strata // self._length
        nearness = self._nearest.merits(theta, posterior, steps).of(np.arange(len(theta)))
        return Given(nearness - self._detour.take(stage, axis=0, mode="clip"))


def rule_for(settings: IrtSettings, estimator: Estimator, length: int, topic_of_item: Ints) -> Rule:
    curves = estimator.curves
    if settings.selection == "information":
        return Tabled(curves.information, estimator, topic_of_item)
    if settings.selection == "kullback-leibler":
        return KullbackLeibler(curves)
    if settings.selection == "posterior-variance":
        return PosteriorVariance(estimator)
    nearest = Tabled(lambda theta: -np.abs(theta - curves.b), estimator, topic_of_item)
    if settings.selection == "difficulty":
        return nearest
    return Stratified(nearest, estimator, settings.slope_strata, length)
