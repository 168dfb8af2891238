"""Telling from the answers alone how the items were given out."""

from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from tailorcat.arrays import Floats
from tailorcat.responses import Answers

Design = Literal["complete", "random", "adaptive", "unknown"]

NEARLY_ALL = 0.95
LEAST_SHIFT = 0.1
"""Takers whose mean ability differs from everyone's by less than this many SDs leave raw shares sound."""
FEWEST_TAKERS = 30
_SHUFFLES, _MOST_PERSONS = 199, 5000


def is_complete(answers: Answers) -> bool:
    """Whether nearly everyone who answered anything answered every item that anyone did."""
    cells = np.count_nonzero(answers.lengths) * np.count_nonzero(answers.tally().any(axis=1))
    return bool(len(answers.items) >= NEARLY_ALL * cells)


def design_of(answers: Answers, ability: Floats) -> Design:
    """Adaptive if items' takers differ in ability more than under any of 199 shuffles of the people.

    Whole people are shuffled, so booklets handed out at random count as random.
    """
    if is_complete(answers):
        return "complete"
    random, people = np.random.default_rng(0), np.flatnonzero(answers.lengths)
    if len(people) > _MOST_PERSONS:
        people = random.choice(people, _MOST_PERSONS, replace=False)
    some, ability = answers.take(people), ability[people] - ability[people].mean()
    given = csr_array((np.ones(len(some.items)), some.items, some.offsets), (len(people), some.n_items)).T
    takers: Floats = given.sum(axis=1)
    orders = np.column_stack([ability, *(random.permutation(ability) for _ in range(_SHUFFLES))])
    between = (1 / np.maximum(takers, 1)) @ (given @ orders) ** 2 / takers.sum()
    if between[0] > between[1:].max() and between[0] - between[1:].mean() > LEAST_SHIFT**2:
        return "adaptive"
    return "random" if len(answers.items) >= FEWEST_TAKERS * np.count_nonzero(takers) else "unknown"
