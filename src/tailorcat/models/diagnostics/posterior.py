"""What every check rests on: each answer set beside its giver's posterior of ability.

An adaptive test chooses items by the answers already seen, which leaves the likelihood as it is (Mislevy and Wu,
1996). So posterior-weighted counts and the likelihood's derivatives keep their meaning, where raw totals do not.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtr

from tailorcat.arrays import Floats, Ints
from tailorcat.models.curves import Curves, logistic
from tailorcat.models.grid import grid_mean, grid_sd, indicator, log_table, nodes_for, normalised
from tailorcat.responses import NOT_GIVEN, Answers

LEVEL, TILT, BEND, TWIST, FLOOR = range(5)
"""The ways to change a curve: add to its logit a constant, theta, or one of two waves; or raise its floor."""
RIGHT, OTHER, FIRST_OPTION = range(3)
"""The kinds of answer: right, wrong with no single option, and wrong by each option in turn."""
_BLOCK = 8192


def kinds_of(answers: Answers) -> Ints:
    """(answers,)"""
    wrong = np.where(answers.options == NOT_GIVEN, OTHER, answers.options.astype(np.int16) + FIRST_OPTION)
    return np.where(answers.marks == 1, RIGHT, wrong)


def shapes(theta: Floats) -> Floats:
    """(nodes, 4): LEVEL to TWIST. The waves are bounded, so that no lone person far out can fail an item."""
    rank = np.pi * ndtr(theta)
    return np.column_stack((np.ones_like(theta), theta, np.cos(2 * rank), np.cos(3 * rank)))


class Grid:
    """The curves at evenly spaced abilities. `chance` and `rise`, its derivative by the logit, are (items, nodes)."""

    def __init__(self, curves: Curves, answers: Answers) -> None:
        self.nodes = nodes_for(curves, int(answers.lengths.max(initial=1)), 0.0, 1.0)
        rising = logistic(curves.a[:, None] * (self.nodes - curves.b[:, None]))
        reach = (curves.d - curves.c)[:, None]
        self.chance = np.clip(curves.c[:, None] + reach * rising, 1e-6, 1 - 1e-6)
        self.rise = reach * rising * (1 - rising)
        self.logs = log_table(self.chance)

    def posteriors(self, answers: Answers) -> Iterator[tuple[int, Answers, Floats]]:
        """Runs of persons: the first one's place, their answers, and their (persons, nodes) weights."""
        for start, block in answers.blocks(max(_BLOCK, answers.n_items)):
            # The floor keeps subnormal numbers, which are slow, out of the products.
            yield start, block, np.maximum(normalised(indicator(block) @ self.logs - self.nodes**2 / 2), 1e-20)


@dataclass(frozen=True, eq=False)
class Posterior:
    answers: Answers
    grid: Grid
    mean: Floats
    sd: Floats
    """(persons,)"""
    counts: Floats
    """(items, kinds, nodes): the expected number of people at each ability who gave each kind of answer."""
    rest: Floats
    """(answers,): the giver's expected ability, were this item to say nothing of it."""
    predicted: Floats
    """(answers,): the chance of a right answer, on the same footing."""
    gradient: Floats
    """(answers, 5): of `predicted`, by LEVEL to FLOOR."""

    @classmethod
    def of(cls, curves: Curves, answers: Answers) -> "Posterior":
        grid, kinds, total = Grid(curves, answers), kinds_of(answers), len(answers.items)
        width = max(int(kinds.max(initial=0)) + 1, FIRST_OPTION)
        mean, sd = np.zeros(answers.n_persons), np.ones(answers.n_persons)
        counts = np.zeros((answers.n_items * width, len(grid.nodes)))
        rest, predicted, gradient = np.empty(total, "f4"), np.empty(total, "f4"), np.empty((total, 5), "f4")
        undo, rise, waves = np.exp(-grid.logs).astype("f4"), grid.rise.astype("f4"), shapes(grid.nodes).astype("f4")
        chance = grid.chance.astype("f4")
        for start, block, weights in grid.posteriors(answers):
            who, items = slice(start, start + block.n_persons), block.items.astype(np.intp)
            span = slice(answers.offsets[start], answers.offsets[start] + len(items))
            mean[who] = grid_mean(weights, grid.nodes)
            sd[who] = grid_sd(weights, grid.nodes, mean[who])
            cells, places = np.unique(items * width + kinds[span], return_inverse=True)
            counts[cells] += csr_array((np.ones(len(items)), places, block.offsets)).T @ weights
            without = weights.astype("f4")[block.persons] * undo[2 * items + block.marks]
            whole, rest[span] = (without @ waves[:, :2]).T
            rest[span] /= whole
            predicted[span] = np.clip(np.einsum("an,an->a", without, chance[items]) / whole, 1e-6, 1 - 1e-6)
            without *= rise[items]
            gradient[span, :FLOOR] = without @ waves / whole[:, None]
            gradient[span, FLOOR] = (curves.d[items] - predicted[span]) / (curves.d - curves.c)[items]
        return cls(answers, grid, mean, sd, counts.reshape(answers.n_items, width, -1), rest, predicted, gradient)

    @property
    def surprise(self) -> Floats:
        """(answers,): times `gradient`, it is the derivative of the giver's marginal log-likelihood."""
        return np.asarray((self.answers.marks - self.predicted) / (self.predicted * (1 - self.predicted)))

    def by_item(self, values: Floats) -> Floats:
        """(items,) sums of (answers,) values."""
        return np.bincount(self.answers.items, values, self.answers.n_items).astype(float)

    def bands(self, item: int, count: int) -> tuple[Floats, Floats]:
        """An item's takers in equal bands of ability: their (bands,) means, and (kinds, bands) shares of answers."""
        counts = self.counts[item]
        people = np.maximum(counts.sum(axis=0), 1e-30)
        upper = np.cumsum(people)
        edges = np.linspace(0, upper[-1], count + 1)[:, None]
        within = np.diff(np.clip((edges - upper + people) / people, 0, 1), axis=0)
        sizes = within @ people
        return within @ (people * self.grid.nodes) / sizes, counts @ within.T / sizes
