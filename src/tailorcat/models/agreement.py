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


def kendall(x: Floats, y: Floats) -> float:
    """Kendall's tau-b. It holds every pair at once, so it is for small groups."""
    first, second = np.sign(x[:, None] - x), np.sign(y[:, None] - y)
    untied = float(np.count_nonzero(first)) * float(np.count_nonzero(second))
    return float((first * second).sum() / np.sqrt(untied)) if untied else np.nan


def lowest_if_undefined(scores: Floats) -> Floats:
    """Scores with each NaN set to the lowest. A score is undefined when there is no right answer to average."""
    undefined = np.isnan(scores)
    return np.where(undefined, 0.0 if undefined.all() else np.nanmin(scores), scores)
