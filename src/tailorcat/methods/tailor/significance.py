"""The two "loose significance tests" of Cliff, Cudeck and McCormick (1979), which say when one count beats another.

Matrices of 0 and 1 are float32, so that products run in BLAS; their counts are far below 2**24, and so exact.
"""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from tailorcat.arrays import Bools, Floats, Ints


class Tally(NamedTuple):
    """The product of two binary matrices, with what the Appendix needs to know of the vectors behind each count."""

    counts: Floats
    """(rows, columns)"""
    row_ones: Floats
    column_ones: Floats
    length: int

    def transposed(self) -> "Tally":
        return Tally(self.counts.T, self.column_ones, self.row_ones, self.length)


def row_sums(matrix: Floats) -> Floats:
    # Several times faster than sum(), which is a large part of a live step.
    return matrix @ np.ones(matrix.shape[1], np.float32)


def tally(rows: Floats, columns: Floats) -> Tally:
    """How many ones each vector of `rows` (rows, length) shares with each of `columns` (columns, length)."""
    return Tally(rows @ columns.T, row_sums(rows), row_sums(columns), rows.shape[1])


@lru_cache(maxsize=16)
def most_ones(length: int, p_zero: float) -> Floats:
    """(length + 1,): for a vector with so many ones, the most that another can have while p(0) >= `p_zero`.

    p(0) = C(n - j, k) / C(n, k) is the chance that j ones and k ones, scattered over n places, never meet
    (Equation A.1). It falls as k grows, so bisection finds the limit.
    """
    if p_zero == 0:
        return np.full(length + 1, length, np.float32)
    log_factorial = np.concatenate(([0.0], np.cumsum(np.log(np.arange(1, length + 1)))))
    free = length - np.arange(length + 1)
    low, high = np.zeros_like(free), free
    # The allowance keeps a p(0) of exactly one half on the side where the paper puts it.
    least = math.log(p_zero) - 1e-9
    for _ in range(length.bit_length()):
        k = (low + high + 1) // 2
        log_p = log_factorial[free] - log_factorial[free - k] + log_factorial[length - k] - log_factorial[length]
        low, high = np.where(log_p >= least, (k, high), (low, k - 1))
    return low.astype(np.float32)


@dataclass(frozen=True)
class Rule:
    """The levels of the two tests."""

    alpha: float
    p_zero: float

    @cached_property
    def z_squared(self) -> float:
        return NormalDist().inv_cdf(self.alpha) ** 2

    def sparse(self, product: Tally) -> Bools:
        """Where the vectors have so few ones that a single match is unlikely to be chance."""
        limit = most_ones(product.length, self.p_zero).take(product.row_ones.astype(np.intp))
        return product.column_ones <= limit[:, None]


def beats(x: Tally, y: Tally, rule: Rule) -> Ints:
    """int8, cell by cell: 1 where the count of `x` beats that of `y`, -1 where it is beaten, and 0 in doubt.

    1 against 0 is judged by the Appendix's p(0), and anything else by McNemar's z = (x - y) / sqrt(x + y).
    """
    lead, total = x.counts - y.counts, x.counts + y.counts
    ahead, behind, single = lead > 0, lead < 0, total == 1
    lead *= lead
    total *= rule.z_squared
    clear = (lead > total) & ~single
    ahead &= clear | (single & rule.sparse(x))
    behind &= clear | (single & rule.sparse(y))
    return ahead.view(np.int8) - behind.view(np.int8)
