"""Likelihoods of ability on a grid, for everyone at once."""

import numpy as np
from scipy.sparse import csr_array

from tailorcat.arrays import Floats
from tailorcat.models.curves import Curves
from tailorcat.responses import Answers

REACH = 6
"""The ability scale runs this far either side of the mean, in units or in standard deviations if those are wider."""
FEWEST_NODES, MOST_NODES = 49, 401


def nodes_for(curves: Curves, length: int, mean: float, sd: float) -> Floats:
    """Evenly spaced abilities, close enough for the narrowest posterior that `length` answers can give."""
    most_information = np.sort((curves.a * (curves.d - curves.c)) ** 2 / 4)[-length:].sum() + sd**-2
    reach = REACH * max(sd, 1)
    # At 1.4 standard deviations apart, sums over a normal curve give its mean to 0.001 of one and its SD to 0.002.
    half = int(np.clip(np.ceil(reach * np.sqrt(most_information) / 1.4), FEWEST_NODES // 2, MOST_NODES // 2))
    return mean + np.arange(-half, half + 1) * (reach / half)


def indicator(answers: Answers, dtype: type[np.floating] = np.float64) -> csr_array:
    """(persons, 2 items): a one in column 2j for a wrong answer to item j, and in column 2j + 1 for a right one."""
    columns = answers.items.astype(np.int32) * 2 + answers.marks
    entries = np.ones(len(columns), dtype), columns, answers.offsets.astype(np.int32)
    return csr_array(entries, shape=(answers.n_persons, 2 * answers.n_items))


def log_table(right: Floats) -> Floats:
    """(2 items, nodes) log-probabilities that match `indicator`, from (items, nodes) chances of a right answer."""
    both = np.stack((1 - right, right), axis=1).reshape(-1, right.shape[1])
    return np.asarray(np.log(np.maximum(both, 1e-30)))


def normalised(log_weights: Floats) -> Floats:
    """(persons, nodes) weights that sum to one a person."""
    weights: Floats = np.exp(log_weights - log_weights.max(axis=1, keepdims=True))
    weights /= weights.sum(axis=1, keepdims=True)
    return weights


def grid_mean(weights: Floats, nodes: Floats, total: Floats | float = 1) -> Floats:
    """(persons,): the mean under (persons, nodes) weights that sum to `total`.

    Unlike a matrix product, `vecdot` rounds a row alike whatever rows are beside it.
    """
    return np.asarray(np.vecdot(weights, nodes) / total)


def grid_sd(weights: Floats, nodes: Floats, mean: Floats, total: Floats | float = 1) -> Floats:
    return np.sqrt(np.maximum(grid_mean(weights, nodes**2, total) - mean**2, 0))
