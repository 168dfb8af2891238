"""Ability from answers to items whose curves are known. Every estimate and standard error is finite."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from tailorcat.arrays import Bools, Floats, Ints
from tailorcat.models.curves import OGIVE_SCALE, Curves, logistic
from tailorcat.models.grid import grid_mean, grid_sd, indicator, log_table, nodes_for, normalised
from tailorcat.responses import Answers

BLOCK_CELLS = 2**18
HALVINGS = 6
"""With the straight line that follows them, these place a mode to about 1e-5."""


@dataclass(frozen=True, eq=False)
class Abilities:
    """Each array is (persons,)."""

    theta: Floats
    se: Floats
    bound: Ints
    """1 or -1 where the estimate was held at the top or bottom of the scale, and otherwise 0."""


def extremes(answers: Answers, bound: Ints | int = 0) -> list[str | None]:
    """Who is beyond what their items can measure: all right, all wrong, or held at an end of the scale."""
    right = answers.number_right()
    side = np.select([answers.lengths == 0, right == answers.lengths, right == 0], [0, 1, -1], bound)
    return [(None, "ceiling", "floor")[each] for each in side.tolist()]


def owen_update(mean: Floats, variance: Floats, curves: Curves, marks: Ints) -> tuple[Floats, Floats]:
    """Owen's (1975) mean and variance after one answer each, from a normal prior and the nearest normal ogive."""
    slope = curves.a / OGIVE_SCALE
    slope = slope / np.sqrt(1 + slope**2 * variance)
    z, reach = np.clip(slope * (mean - curves.b), -30, 30), curves.d - curves.c
    signed_chance = np.where(marks, curves.c + reach * ndtr(z), curves.d - 1 - reach * ndtr(-z))
    pull = reach * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) / signed_chance
    return mean + variance * slope * pull, variance - (variance * slope) ** 2 * pull * (pull + z)


def warm_numerator(curves: Curves, theta: Floats) -> Floats:
    """Warm's (1989) J, P' P'' / (P (1 - P))."""
    return curves.a * np.tanh(curves.a * (curves.b - theta) / 2) * curves.information(theta)


def likelihood_slope(curves: Curves, theta: Floats, marks: Ints) -> Floats:
    """The derivative of each answer's log-likelihood."""
    rising, falling = logistic(curves.a * (theta - curves.b)), logistic(curves.a * (curves.b - theta))
    reach = curves.d - curves.c
    signed_chance = np.where(marks, curves.c + reach * rising, curves.d - 1 - reach * falling)
    return curves.a * reach * rising * falling / signed_chance


class Estimator:
    """One of eap (Bock and Mislevy 1982), map, ml, wle (Warm 1989) and owen, for records of up to `length` answers.

    The prior is normal; ml and wle use it only to place the scale. `table` is as `grid.log_table` gives.
    """

    def __init__(self, curves: Curves, kind: str, length: int, mean: float = 0.0, sd: float = 1.0) -> None:
        self.curves, self.kind, self.mean, self.sd = curves, kind, mean, sd
        self.nodes = nodes_for(curves, length, mean, sd)
        self.log_prior: Floats = -(((self.nodes - mean) / sd) ** 2) / 2
        self.table = log_table(curves.probability(self.nodes[:, None]).T)
        self._block = max(1, BLOCK_CELLS // max(len(self.nodes), min(length, len(curves.b))))

    def __call__(self, answers: Answers) -> Abilities:
        """NaN for someone with no answers."""
        count = answers.n_persons
        theta, se = np.empty(count), np.empty(count)
        estimate = {"eap": self._posterior_mean, "owen": self._owen}.get(self.kind, self._mode)
        for start in range(0, count, self._block):
            rows = slice(start, start + self._block)
            theta[rows], se[rows] = estimate(answers.block(rows.start, rows.stop))
        theta[answers.lengths == 0] = se[answers.lengths == 0] = np.nan
        return Abilities(theta, se, (theta == self.nodes[-1]).astype(np.int8) - (theta == self.nodes[0]))

    def _posterior_mean(self, answers: Answers) -> tuple[Floats, Floats]:
        weights = normalised(indicator(answers) @ self.table + self.log_prior)
        mean = grid_mean(weights, self.nodes)
        return mean, grid_sd(weights, self.nodes, mean)

    def _owen(self, answers: Answers) -> tuple[Floats, Floats]:
        mean, variance = np.full(answers.n_persons, self.mean), np.full(answers.n_persons, self.sd**2)
        for step in range(answers.lengths.max()):
            rows = np.flatnonzero(answers.lengths > step)
            places = answers.offsets[rows] + step
            asked = self.curves[answers.items[places]]
            mean[rows], variance[rows] = owen_update(mean[rows], variance[rows], asked, answers.marks[places])
        return mean, np.sqrt(variance)

    def _mode(self, answers: Answers) -> tuple[Floats, Floats]:
        """The grid finds the highest peak, for guessing can make several; halving then finds its top."""
        height, asked = self._height(answers), self.curves[answers.items]
        peak = height.argmax(axis=1)
        # A likelihood that rises for ever goes flat to the last digit before the scale ends.
        peak[height[:, -1] >= height.max(axis=1) - 1e-12] = len(self.nodes) - 1
        low, high = self.nodes.take(peak - 1, mode="clip"), self.nodes.take(peak + 1, mode="clip")
        at_low, at_high = self._slope(answers, asked, low), self._slope(answers, asked, high)
        for _ in range(HALVINGS):
            middle = (low + high) / 2
            slope = self._slope(answers, asked, middle)
            up: Bools = slope > 0
            low, at_low = np.where(up, middle, low), np.where(up, slope, at_low)
            high, at_high = np.where(up, high, middle), np.where(up, at_high, slope)
        between = (at_low > 0) & (at_high < 0)
        root = low + (high - low) * at_low / np.where(between, at_low - at_high, 1)
        theta = np.where(between, root, np.where(at_low > 0, high, low))
        information = _by_person(answers, asked.information(theta[answers.persons]))
        if self.kind == "map":
            information = information + self.sd**-2
        # Where the items say next to nothing, the error is as wide as the scale.
        return theta, np.maximum(information, np.ptp(self.nodes) ** -2) ** -0.5

    def _height(self, answers: Answers) -> Floats:
        """(persons, nodes): the log of what is maximised."""
        given = indicator(answers)
        height: Floats = given @ self.table
        if self.kind == "map":
            return height + self.log_prior
        if self.kind == "wle":
            slope = _warm_slope(*(given @ table for table in self._warm_tables))
            height += (np.cumsum(slope, axis=1) - slope / 2) * (self.nodes[1] - self.nodes[0])
        return height

    def _slope(self, answers: Answers, asked: Curves, theta: Floats) -> Floats:
        """(persons,): the derivative of `_height`."""
        at = theta[answers.persons]
        slope = _by_person(answers, likelihood_slope(asked, at, answers.marks))
        if self.kind == "map":
            return slope - (theta - self.mean) / self.sd**2
        if self.kind == "wle":
            totals = _by_person(answers, warm_numerator(asked, at)), _by_person(answers, asked.information(at))
            return slope + _warm_slope(*totals)
        return slope

    @cached_property
    def _warm_tables(self) -> list[Floats]:
        at = self.nodes[:, None]
        return [each.T.repeat(2, axis=0) for each in (warm_numerator(self.curves, at), self.curves.information(at))]


def _warm_slope(numerator: Floats, information: Floats) -> Floats:
    return numerator / np.maximum(2 * information, 1e-300)


def _by_person(answers: Answers, values: Floats) -> Floats:
    return np.bincount(answers.persons, values, answers.n_persons).astype(float)
