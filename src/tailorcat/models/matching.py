"""Matching people of different groups on ability, where they did not all answer the same items."""

import numpy as np

from tailorcat.arrays import Floats, Ints
from tailorcat.models.curves import Curves
from tailorcat.models.dif import tabulate
from tailorcat.models.grid import grid_mean, indicator, log_table, nodes_for, normalised
from tailorcat.responses import Answers

STEP = 0.2
LEVELS = np.arange(-25, 26) * STEP
"""The abilities at which people are matched."""
ENOUGH_PERSONS = 5000
BLOCK_ANSWERS = 2**13


class Matching:
    def __init__(self, curves: Curves, length: int) -> None:
        self.nodes = nodes_for(curves, length, 0, 1)
        self.table = log_table(curves.probability(self.nodes[:, None]).T)

    def population(self, answers: Answers) -> tuple[float, float]:
        """A group's mean and standard deviation of true ability, by EM."""
        some = answers.take(np.arange(0, answers.n_persons, answers.n_persons // ENOUGH_PERSONS + 1))
        likelihood, mean, sd = normalised(indicator(some) @ self.table), 0.0, 1.0
        for _ in range(200):
            prior = np.exp(self._log_prior(mean, sd)) + 1e-200
            shares = prior * ((1 / (likelihood @ prior)) @ likelihood) / len(likelihood)
            before, mean = (mean, sd), float(shares @ self.nodes)
            sd = max(float(np.sqrt(shares @ (self.nodes - mean) ** 2)), 0.3)
            if np.allclose(before, (mean, sd), atol=1e-4):
                break
        return mean, sd

    def counts(self, answers: Answers, mean: float, sd: float) -> Floats:
        """As `dif` takes them, by the ability to expect from a person's group and their other answers.

        This is CATSIB's regression correction (Nandakumar and Roussos 2004), made with each person's own precision.
        """
        levels, undo = [], np.exp(-self.table)
        for _, block in answers.blocks(BLOCK_ANSWERS):
            weights = normalised(indicator(block) @ self.table + self._log_prior(mean, sd))
            weights = weights[block.persons] * undo[block.items.astype(np.intp) * 2 + block.marks]
            levels.append(_level(grid_mean(weights, self.nodes, weights.sum(axis=1))))
        return tabulate(answers.items, np.concatenate(levels), answers.marks, (answers.n_items, len(LEVELS)))

    def _log_prior(self, mean: float, sd: float) -> Floats:
        return np.asarray(-(((self.nodes - mean) / sd) ** 2) / 2)


def _level(theta: Floats) -> Ints:
    return np.asarray(np.clip(np.rint((theta - LEVELS[0]) / STEP), 0, len(LEVELS) - 1), np.int8)
