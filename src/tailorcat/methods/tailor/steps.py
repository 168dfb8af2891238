"""The steps of TAILOR (Cliff, Cudeck and McCormick 1979), under the paper's names.

All matrices hold 0 and 1, as float32:

    right, wrong                S and S~     (persons, items)   the answers given
    known_right, known_wrong    S* and S~*   (persons, items)   the answers given or implied
    harder                      N*           (items, items)     the row's item dominates the column's
"""

import numpy as np

from tailorcat.arrays import Floats, Ints
from tailorcat.methods.tailor.significance import Rule, Tally, beats, row_sums, tally

BLOCK = 128
"""Rows of the person dominance matrix held at once."""
CROWDED = 1e6
"""More than any distance in net wins."""


def integer_item_dominance(right: Floats, wrong: Floats) -> Tally:
    """N (Equation 1): how many people failed the row's item and passed the column's."""
    return tally(wrong.T, right.T)


def item_dominance(counts: Tally, rule: Rule) -> Floats:
    """N*, from N: one item is harder than another when its count beats the reverse count."""
    # Elementwise work on a transposed view strides through memory; one copy is cheaper.
    reverse = counts.transposed()._replace(counts=counts.counts.T.copy())
    return (beats(counts, reverse, rule) > 0).astype(np.float32)


def second_order_dominance(harder: Floats, rule: Rule) -> Floats:
    """N*, with the pairs that it leaves unordered ordered by its square, which counts the items between them."""
    indirect = item_dominance(tally(harder, harder.T), rule)
    return np.asarray(np.maximum(harder, indirect - harder.T))


def implied_responses(
    right: Floats, wrong: Floats, harder: Floats, rule: Rule, items: Ints | slice = slice(None)
) -> tuple[Floats, Floats]:
    """The columns `items` of S* and S~*. Y counts the harder items passed, and Y~ the easier items failed."""
    verdict = beats(tally(right, harder[:, items].T), tally(wrong, harder[items]), rule)
    right, wrong = right[:, items], wrong[:, items]
    unasked = right == wrong
    return right + (unasked & (verdict > 0)), wrong + (unasked & (verdict < 0))


def person_dominance(known_right: Floats, known_wrong: Floats, rule: Rule, persons: Ints | slice) -> Ints:
    """The rows `persons` of X* minus its transpose: 1 where the row's person dominates the column's, -1 the reverse."""
    return beats(tally(known_right[persons], known_wrong), tally(known_wrong[persons], known_right), rule)


def net_wins(
    known_right: Floats, known_wrong: Floats, harder: Floats, rule: Rule, persons: Ints
) -> tuple[Floats, Floats]:
    """For `persons`, and for every item: the persons and items that it dominates, less those that dominate it."""
    over_items = row_sums(known_right[persons] - known_wrong[persons])
    items = row_sums(known_wrong.T) - row_sums(known_right.T) + row_sums(harder) - row_sums(harder.T)
    return over_items + _wins_over_persons(known_right, known_wrong, rule, persons), items


def _wins_over_persons(known_right: Floats, known_wrong: Floats, rule: Rule, persons: Ints) -> Ints:
    if len(persons) <= BLOCK:
        return np.asarray(person_dominance(known_right, known_wrong, rule, persons).sum(axis=1))
    # With `persons` first, each block meets only those from itself onwards, and no pair is compared twice.
    order = np.concatenate((persons, np.setdiff1d(np.arange(len(known_right)), persons)))
    known_right, known_wrong, wins = known_right[order], known_wrong[order], np.zeros(len(order), np.int64)
    for start in range(0, len(persons), BLOCK):
        size = min(BLOCK, len(persons) - start)
        signs = person_dominance(known_right[start:], known_wrong[start:], rule, slice(size))
        wins[start : start + size] += signs.sum(axis=1, dtype=np.int16)
        wins[start + size :] -= signs[:, size:].sum(axis=0, dtype=np.int16)
    return wins[: len(persons)]


def assign_items(distance: Floats, turns: Ints, cap: int) -> Ints:
    """(persons,): each takes their nearest item in turn, and one that `cap` people have only if there is no other.

    `distance` is (persons, items), infinite where the item cannot be given. Each choice depends on those before it.
    """
    chosen = np.empty(len(distance), np.intp)
    takers, crowding = [0] * distance.shape[1], np.zeros(distance.shape[1])
    for person in turns.tolist():
        chosen[person] = item = (distance[person] + crowding).argmin()
        takers[item] += 1
        if takers[item] == cap:
            crowding[item] = CROWDED
    return chosen
