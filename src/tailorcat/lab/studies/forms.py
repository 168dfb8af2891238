"""The random fixed forms that a study compares with."""

import numpy as np

from tailorcat.arrays import Floats, Ints
from tailorcat.models.agreement import pearson
from tailorcat.responses import NOT_GIVEN

FORMS = 10


def form_validities(marks: Ints, truth: Floats, seed: int) -> Floats:
    """(2, lengths): lengths from 1 to the whole bank, and the mean r with `truth` of random forms that long.

    A form is scored by the share right. Someone who lacks one of its items gets the next, as in the method `fixed`.
    """
    count = marks.shape[1]
    lengths = np.unique(np.geomspace(1, count, 40).round().astype(np.intp))
    answered, random = (marks != NOT_GIVEN).sum(axis=1), np.random.default_rng([seed, 2])
    found = np.zeros(len(lengths))
    for _ in range(FORMS):
        form = marks[:, random.permutation(count)]
        if answered.min() < count:
            form = np.take_along_axis(form, np.argsort(form == NOT_GIVEN, axis=1, kind="stable"), axis=1)
        right = np.add.reduceat(form == 1, [0, *lengths[:-1]], axis=1, dtype=np.int16).cumsum(axis=1)
        shares = right / np.minimum(lengths, answered[:, None])
        found += np.nan_to_num([pearson(share, truth) for share in shares.T])
    return np.stack((lengths, found / FORMS))
