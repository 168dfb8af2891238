"""How well two sets of scores agree. Each figure is NaN where it is undefined."""

import numpy as np

from tailorcat.arrays import Floats


def ranks(values: Floats) -> Floats:
    """Ranks from 1, with ties sharing their mean."""
    _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    middles: Floats = np.cumsum(sizes) - (sizes - 1) / 2
    return middles[group]


def pearson(x: Floats, y: Floats) -> float:
    if len(x) < 2 or np.ptp(x) == 0 or np.ptp(y) == 0:
        return np.nan
    return float(np.corrcoef(x, y)[0, 1])


def spearman(x: Floats, y: Floats) -> float:
    return pearson(ranks(x), ranks(y))
