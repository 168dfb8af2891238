"""Discrimination among neighbouring abilities (Weiss 1973, step 4 of building the pool)."""

import numpy as np

from tailorcat.arrays import Bools, Floats
from tailorcat.models.agreement import ranks
from tailorcat.models.classical import rest_scores
from tailorcat.responses import Answers

BAND = 1 / 6
"""The share of people in each of the two groups compared."""


def local_discrimination(answers: Answers, p_values: Floats) -> Floats:
    """(items,): the share right among people just above an item's level, less that among people just below it.

    An item that a share p gets right has its level at the percentile 1 - p. People are placed by their other
    answers, so that an item cannot sort the people who are then used to judge it. NaN where a group is empty.
    """
    percentile = _percentiles_by_item(answers, rest_scores(answers))
    offset = percentile - np.clip(1 - p_values, BAND, 1 - BAND)[answers.items]

    def share_right(group: Bools) -> Floats:
        asked = np.bincount(answers.items[group], minlength=answers.n_items)
        right = np.bincount(answers.items[group], answers.marks[group], answers.n_items)
        return right / np.where(asked > 0, asked, np.nan)

    return share_right((offset >= 0) & (offset <= BAND)) - share_right((offset < 0) & (offset >= -BAND))


def _percentiles_by_item(answers: Answers, rest: Floats) -> Floats:
    """(answers,): where each rest score stands among those of the people who answered the same item, 0 to 1."""
    counts = np.bincount(answers.items, minlength=answers.n_items)
    # Rest scores lie in [0, 1], so this one ranking is by item and then by score.
    rank = ranks(2.0 * answers.items + rest) - (np.cumsum(counts) - counts)[answers.items]
    shares: Floats = (rank - 0.5) / counts[answers.items]
    return shares
