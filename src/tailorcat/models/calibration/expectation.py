"""The E step of Bock and Aitkin (1981): expected numbers of wrong and right answers at each node of ability."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from tailorcat.arrays import Floats, Ints
from tailorcat.models.grid import indicator, log_table
from tailorcat.responses import Answers

REACH = 6.0
FINEST = 0.01
_DENSE_SHARE = 0.2
_DENSE_CELLS = 30_000_000


def nodes_of(spacing: float) -> Floats:
    half = int(np.ceil(REACH / max(spacing, FINEST)))
    return np.linspace(-REACH, REACH, 2 * half + 1)


@dataclass(frozen=True, eq=False)
class Expected:
    counts: Floats
    """(items + 1, 2, nodes): wrong, then right. The last row is the ruler's, which nobody answers."""
    log_likelihood: float
    means: Floats
    variances: Floats
    """(persons,): of each posterior."""


class Cohort:
    """Answers as blocks of `indicator`, in single precision. Sums across blocks are in double."""

    def __init__(self, answers: Answers) -> None:
        self.answers = answers
        size, cells = max(1024, 4 * answers.n_items), answers.n_persons * answers.n_items
        blocks = [answers.block(start, start + size) for start in range(0, answers.n_persons, size)]
        sparse = (indicator(block, np.float32) for block in blocks)
        dense = cells <= min(_DENSE_CELLS, len(answers.items) / _DENSE_SHARE)
        self._blocks: list[Any] = [block.toarray() if dense else block for block in sparse]
        self._transposed = [block.T for block in self._blocks]
        totals = sum((block @ np.ones(block.shape[1], np.float32)).astype(np.int64) for block in self._transposed)
        self.counts: Ints = np.reshape(totals, (-1, 2))
        """(items, 2): wrong and right answers."""

    def posteriors(self, chances: Floats, nodes: Floats) -> Iterator[tuple[Any, Floats, float]]:
        """For each block: its indicator, (persons, nodes) posterior weights, and its log-likelihood."""
        table = log_table(chances[:-1]).astype(np.float32)
        prior = (-(nodes**2) / 2 - np.log(np.exp(-(nodes**2) / 2).sum())).astype(np.float32)
        ones = np.ones(len(nodes), np.float32)
        for block in self._blocks:
            weights = block @ table
            weights += prior
            peaks = weights[np.arange(len(weights)), weights.argmax(axis=1)]
            weights -= peaks[:, None]
            # The floor keeps subnormal numbers, which are slow, out of the products.
            np.exp(np.maximum(weights, -40, out=weights), out=weights)
            totals = weights @ ones
            weights /= totals[:, None]
            yield block, weights, float(peaks.sum(dtype=float) + np.log(totals).sum(dtype=float))

    def expect(self, chances: Floats, nodes: Floats) -> Expected:
        counts, log_likelihood, moments = np.zeros((2 * len(chances), len(nodes))), 0.0, []
        powers = np.column_stack((nodes, nodes**2)).astype(np.float32)
        for transposed, (_, weights, part) in zip(self._transposed, self.posteriors(chances, nodes), strict=True):
            counts[:-2] += transposed @ weights
            log_likelihood += part
            moments.append(weights @ powers)
        means, squares = np.concatenate(moments, dtype=float).T
        return Expected(counts.reshape(len(chances), 2, -1), log_likelihood, means, np.maximum(squares - means**2, 0))
