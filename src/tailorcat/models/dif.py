"""Differential item functioning: whether equally able people of two groups do equally well on an item.

A group's `counts` are (items, levels, 2): its wrong and right answers at each level of what people are matched on.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, ndtri

from tailorcat.arrays import Floats, Ints
from tailorcat.models.curves import logistic

DELTA = -2.35
"""From a log odds ratio to ETS's delta scale."""


@dataclass(frozen=True, eq=False)
class MantelHaenszel:
    """Each array is (items,), NaN where no level has both groups and both marks."""

    odds_ratio: Floats
    """The reference group's odds of a right answer over the focal group's."""
    delta: Floats
    """MH D-DIF: below zero where the item is harder for the focal group."""
    se: Floats
    chi_square: Floats
    p: Floats

    def classes(self, level: float) -> list[str]:
        """ETS's A (negligible), B (moderate) and C (large), as in Zwick (2012)."""
        size = np.abs(self.delta)
        moderate = (self.p < level) & (size >= 1)
        large = moderate & (size >= 1.5) & (size - 1 > -ndtri(level) * self.se)
        return ["ABC"[step] for step in (moderate.astype(int) + large).tolist()]


def mantel_haenszel(reference: Floats, focal: Floats) -> MantelHaenszel:
    """Holland and Thayer (1988), with the variance of Robins, Breslow and Greenland (1986)."""
    (b, a), (d, c) = np.moveaxis(reference, 2, 0), np.moveaxis(focal, 2, 0)
    n = np.maximum(a + b + c + d, 1)
    excess = np.abs((a - (a + b) * (a + c) / n).sum(axis=1))
    variance = ((a + b) * (c + d) * (a + c) * (b + d) / (n**2 * np.maximum(n - 1, 1))).sum(axis=1)
    chi_square = np.where(excess >= 0.5, excess - 0.5, excess) ** 2 / np.where(variance > 0, variance, np.nan)
    # Where one group never does better, the ratio would be infinite: half an answer is spread over each kind of cell.
    endless = ((a * d).sum(axis=1) == 0) | ((b * c).sum(axis=1) == 0)
    shared = (a + b > 0) & (c + d > 0)
    half = endless[:, None] * shared * 0.5 / np.maximum(shared.sum(axis=1, keepdims=True), 1)
    a, b, c, d, n = a + half, b + half, c + half, d + half, n + 4 * half
    r, s, agreeing = a * d / n, b * c / n, (a + d) / n
    above, below = (np.where(variance > 0, each.sum(axis=1), np.nan) for each in (r, s))
    weights = agreeing / above[:, None] + (1 - agreeing) / below[:, None]
    spread = (weights * (r / above[:, None] + s / below[:, None])).sum(axis=1) / 2
    ratio = above / below
    return MantelHaenszel(ratio, DELTA * np.log(ratio), -DELTA * np.sqrt(spread), chi_square, chdtrc(1, chi_square))


@dataclass(frozen=True, eq=False)
class Regression:
    """Likelihood-ratio tests, each on one degree of freedom. Each array is (items,)."""

    uniform: Floats
    """The focal group's advantage in log odds."""
    uniform_p: Floats
    nonuniform: Floats
    """How much steeper the focal group's curve is, in log odds for each unit of the matching score."""
    nonuniform_p: Floats
    crossing: Floats
    """The mean change in the gap between the groups' chances when their slopes may differ."""


def regression(reference: Floats, focal: Floats, scores: Floats) -> Regression:
    """Swaminathan and Rogers (1990): the score, then the group, then their product. `scores` is (levels,)."""
    counts, unit = np.concatenate((reference, focal), axis=1), max(float(scores.std()), 1e-9)
    score, group = np.tile(scores - scores.mean(), 2) / unit, np.repeat([0.0, 1.0], len(scores))
    design = np.stack((np.ones_like(score), score, group, score * group), axis=1)
    (_, plain), (shifted, shift), (crossed, cross) = (_logistic_fit(counts, design[:, :size]) for size in (2, 3, 4))
    change = logistic(crossed @ design.T) - logistic(shifted @ design[:, :3].T)
    gaps, weights = np.abs(np.subtract(*np.split(change, 2, axis=1))), (reference + focal).sum(axis=2)
    uniform_p, nonuniform_p = chdtrc(1, 2 * np.maximum([shift - plain, cross - shift], 0))
    crossing = (gaps * weights).sum(axis=1) / np.maximum(weights.sum(axis=1), 1)
    return Regression(shifted[:, 2], uniform_p, crossed[:, 3] / unit, nonuniform_p, crossing)


def _logistic_fit(counts: Floats, design: Floats) -> tuple[Floats, Floats]:
    """Every item's coefficients and log-likelihood, by Newton's method."""
    size, right, total = design.shape[1], counts[..., 1], counts.sum(axis=2)
    products = (design[:, :, None] * design[:, None, :]).reshape(len(design), -1)
    beta = np.zeros((len(counts), size))
    for _ in range(30):
        p = logistic(beta @ design.T)
        curvature = ((total * p * (1 - p)) @ products).reshape(-1, size, size) + 1e-8 * np.eye(size)
        step = np.linalg.solve(curvature, ((right - total * p) @ design)[..., None])[..., 0]
        longest = np.abs(step).max(axis=1, keepdims=True)
        beta += step / np.maximum(longest / 5, 1)
        if longest.max(initial=0) < 1e-7:
            break
    z = beta @ design.T
    return beta, (right * z - total * np.logaddexp(0, z)).sum(axis=1)


def tabulate(items: Ints, levels: Ints, marks: Ints, shape: tuple[int, int]) -> Floats:
    """`counts` from one entry an answer. `shape` is (items, levels)."""
    cells = (items.astype(np.intp) * shape[1] + levels) * 2 + marks
    return np.bincount(cells, minlength=2 * shape[0] * shape[1]).reshape(*shape, 2).astype(float)
