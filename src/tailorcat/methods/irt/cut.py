"""Deciding which side of a pass mark someone is on."""

import math
from statistics import NormalDist

import numpy as np

from tailorcat.arrays import Bools, Floats
from tailorcat.bank import Bank
from tailorcat.errors import UserError
from tailorcat.methods.irt.settings import IrtSettings
from tailorcat.models.ability import Estimator
from tailorcat.models.grid import log_table


def theta_at(percent: float, estimator: Estimator, bank: Bank) -> float:
    """The ability at which that percent of the reference set is expected to be right."""

    def expected(theta: float) -> float:
        return 100 * float(estimator.curves.probability(np.array(theta))[bank.reference].mean())

    low, high = float(estimator.nodes[0]), float(estimator.nodes[-1])
    if not expected(low) < percent < expected(high):
        raise UserError(
            f"A cut of {percent:g} divides nobody: on {bank.name} the weakest are expected to get {expected(low):.1f} "
            f"percent right and the strongest {expected(high):.1f}. Set a cut between those."
        )
    while high - low > 1e-9:
        middle = (low + high) / 2
        low, high = (middle, high) if expected(middle) < percent else (low, middle)
    return (low + high) / 2


class Cut:
    """The confidence interval of Kingsbury and Weiss (1983), or Wald's ratio test as Reckase (1983) applied it."""

    def __init__(self, theta: float, settings: IrtSettings, estimator: Estimator) -> None:
        self.theta, self._by_ratio = theta, settings.cut_rule == "sprt"
        self._z = NormalDist().inv_cdf(settings.confidence)
        self._decisive_ratio = math.log(settings.confidence / (1 - settings.confidence))
        either_side = theta + np.array([[-settings.indifference], [settings.indifference]])
        logs = log_table(estimator.curves.probability(either_side).T)
        self.log_ratios: Floats = logs[:, 1] - logs[:, 0]
        """(2 items,): each answer's evidence for being above the cut, in the order of `grid.log_table`."""

    def decided(self, theta: Floats, se: Floats, log_ratio: Floats) -> Bools:
        if self._by_ratio:
            return np.abs(log_ratio) >= self._decisive_ratio
        return np.asarray(np.abs(theta - self.theta) >= self._z * se)

    def above(self, theta: Floats, log_ratio: Floats) -> Bools:
        """The decision, or the likelier side for someone who ran out of items first."""
        return log_ratio >= 0 if self._by_ratio else theta >= self.theta
