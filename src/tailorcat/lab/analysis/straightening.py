"""A scale of ability for each item, on which its log odds are a straight line, as logistic regression assumes.

Guessing bends them. Of two groups of unequal ability, the weaker then lies on the flatter part, and a straight line
through each would show non-uniform DIF in a fair item.
"""

import numpy as np
from scipy.special import expit

from tailorcat.arrays import Floats
from tailorcat.models.curves import Curves
from tailorcat.models.matching import LEVELS


def straightened(counts: Floats, curves: Curves) -> Floats:
    """(items, LEVELS, 2) counts, moved to that scale. Answers that fall between two levels are shared by them."""
    places = _places(curves)
    below = np.minimum(places.astype(np.intp), len(LEVELS) - 2)
    above_share, items = (places - below)[..., None], np.arange(len(counts))[:, None]
    moved = np.zeros_like(counts)
    np.add.at(moved, (items, below), counts * (1 - above_share))
    np.add.at(moved, (items, below + 1), counts * above_share)
    return moved


def _places(curves: Curves) -> Floats:
    """(items, LEVELS): where each level goes. The two ends stay, and so does every level of an item with no floor."""
    z = np.clip(curves.a[:, None] * (LEVELS - curves.b[:, None]), -500, 500)
    c, d = curves.c[:, None], curves.d[:, None]
    log_odds = np.log(c + (d - c) * expit(z)) - np.log(1 - d + (d - c) * expit(-z))
    rise = log_odds - log_odds[:, :1]
    whole, even = rise[:, -1:], np.tile(np.linspace(0, 1, len(LEVELS)), (len(z), 1))
    shares = np.divide(rise, whole, out=even, where=np.abs(whole) > 1e-6)
    return np.asarray(np.clip(shares, 0, 1) * (len(LEVELS) - 1))
