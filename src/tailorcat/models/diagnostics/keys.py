"""Whether a wrong answer behaves as a key should: the abler people are, the more often they give it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from tailorcat.arrays import Floats, Ints
from tailorcat.models.diagnostics.posterior import FIRST_OPTION, OTHER, RIGHT, Posterior, kinds_of
from tailorcat.responses import NOT_GIVEN

FEWEST_ANSWERS, FEWEST_CHOOSERS = 10, 4


@dataclass(frozen=True, eq=False)
class KeyCheck:
    chosen: Ints
    ability: Floats
    """(items, kinds): how many gave each kind of answer, and their mean ability by their other answers."""
    p: Floats
    """(items,): that some wrong answer would rise so with ability, were the item blind to it. NaN on too few."""
    rival: Ints
    """(items,): the option most like a key, or NOT_GIVEN."""


def check_keys(posterior: Posterior) -> KeyCheck:
    """Each wrong option, and all wrong answers as one, is correlated with ability: a one-sided t test, by Bonferroni.

    Ability is the posterior mean without this item. That makes it the score test of a flat option curve, which holds
    under adaptive choice too. A lure may rise where an item is hard, so it counts only if its choosers beat the key's.
    """
    answers, shape = posterior.answers, posterior.counts.shape[:2]
    cells = answers.items.astype(np.intp) * shape[1] + kinds_of(answers)
    chosen = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
    sums = np.bincount(cells, posterior.rest, chosen.size).reshape(shape).astype(float)
    ability = sums / np.where(chosen > 0, chosen, np.nan)
    total = np.maximum(chosen.sum(axis=1, keepdims=True), 1)
    mean = sums.sum(axis=1, keepdims=True) / total
    squares = posterior.by_item(posterior.rest.astype(float) ** 2)[:, None] - total * mean**2

    count = chosen.copy()
    count[:, OTHER], sums[:, OTHER] = chosen[:, OTHER:].sum(axis=1), sums[:, OTHER:].sum(axis=1)
    r = (sums - count * mean) / np.sqrt(np.maximum(squares * count * (1 - count / total), 1e-6))
    freedom = np.maximum(total - 2, 1)
    p = stdtr(freedom, -r * np.sqrt(freedom / np.maximum(1 - r**2, 1e-9)))
    tried = count >= FEWEST_CHOOSERS
    tried[:, RIGHT] = False
    tried[:, OTHER] &= count[:, OTHER] > count[:, FIRST_OPTION:].max(axis=1, initial=0)
    beats_key = ~(sums / np.maximum(count, 1) <= ability[:, [RIGHT]])
    p = np.where(tried & beats_key, np.minimum(p * tried.sum(axis=1, keepdims=True), 1), 1)

    likeness = np.where(tried & beats_key & (r > 0), r, 0)
    likeness[:, OTHER] /= 2  # A named option is more use than "some wrong answer", if it does half as well.
    best = likeness.argmax(axis=1)
    rival = np.where(best >= FIRST_OPTION, best - FIRST_OPTION, NOT_GIVEN)
    return KeyCheck(chosen, ability, np.where(total[:, 0] >= FEWEST_ANSWERS, p.min(axis=1), np.nan), rival)
