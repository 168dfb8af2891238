"""Picking the best item for each examinee, with ties spread at random."""

import numpy as np

from tailorcat.arrays import Floats, Ints
from tailorcat.methods.base import NONE


def pick_best(merit: Floats, draws: Floats) -> Ints:
    """The column of greatest merit in each row of (examinees, items); NONE where all are -inf.

    Each examinee's uniform draw picks among their ties.
    """
    rows = np.arange(len(merit))
    best = merit.argmax(axis=1)
    top = merit[rows, best]
    tied = merit == top[:, None]
    if np.count_nonzero(tied) > len(merit):
        sizes = np.count_nonzero(tied, axis=1)
        best = np.flatnonzero(tied)[np.cumsum(sizes) - sizes + (draws * sizes).astype(np.intp)] % merit.shape[1]
    return np.where(top == -np.inf, NONE, best)
