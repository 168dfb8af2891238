"""Topic shares: each item comes from the topic furthest behind its share (after Kingsbury and Zara 1989).

"Furthest behind" is by Webster's divisor rule, so the counts are the shares rounded, wherever the test stops.
"""

import numpy as np

from tailorcat.arrays import Bools, Floats, Ints, Keys
from tailorcat.bank import Bank
from tailorcat.draws import Stream, uniform
from tailorcat.errors import UserError, suggestion
from tailorcat.settings import Shares


def claims(shares: Floats, counts: Ints) -> Floats:
    """Each topic's claim to the next item."""
    return shares / (counts + 0.5)


class Topics:
    """The last topic holds the items of no named topic. Like any topic with no share, it is a last resort."""

    def __init__(self, bank: Bank, shares: Shares, length: int) -> None:
        known = sorted({item.topic for item in bank} - {""})
        for name in shares:
            if name not in known:
                hint = suggestion(name, known) if known else "Fill in its topic column, or drop topics."
                raise UserError(f"{bank.name} has no items on the topic '{name}'. {hint}")
        places = {name: place for place, name in enumerate(shares)}
        self.of_item: Ints = np.array([places.get(item.topic, len(places)) for item in bank])
        self.shares: Floats = np.array([*shares.values(), 0.0]) / max(shares.values())
        self.members: Bools = self.of_item == np.arange(len(self.shares))[:, None]
        """(topics, items)."""
        self.needs = self._most_needed(length)
        """(topics,): the most that a test of full length asks of each."""
        for name, has, needs in zip(shares, self.members.sum(axis=1), self.needs, strict=False):
            if has < needs:
                raise UserError(
                    f"A test of {length} needs {needs} items on '{name}', but {bank.name} has {has}. "
                    f"Add {needs - has} more, lower that topic's share, or set a shorter length."
                )

    def _most_needed(self, length: int) -> Ints:
        every = claims(self.shares[:, None], np.arange(length))
        last = np.sort(every, axis=None)[-length]
        surely, perhaps = (every > last * (1 + 1e-9)).sum(axis=1), (every >= last * (1 - 1e-9)).sum(axis=1)
        # Of topics that tie for the last places, one with no item to spare can leave its place to another.
        within_stock = np.clip(self.members.sum(axis=1), surely, perhaps)
        return np.asarray(within_stock if within_stock.sum() >= length else perhaps)

    def weights(self, keys: Keys) -> Floats:
        """(examinees, topics): the shares, each nudged so that ties between topics fall differently for each person."""
        # Counters from 2**20 are clear of the steps, which key the same stream for ties between items.
        draws = uniform(keys[:, None], 2**20 + np.arange(len(self.shares)), Stream.TIE)
        return np.maximum(self.shares, 1e-200) * (1 + 1e-12 * draws)

    def next_of(self, allowed: Bools, weights: Floats, counts: Ints) -> tuple[Ints, Bools]:
        """The topic with the best claim among those with an allowed item, and (examinees, items) its allowed items."""
        claim = claims(weights, counts)
        topics = claim.argmax(axis=1)
        wanted: Bools = self.members.take(topics, axis=0)
        wanted &= allowed
        if len(bare := np.flatnonzero(~wanted.any(axis=1))):
            topics[bare] = self.of_item[np.where(allowed[bare], claim[bare][:, self.of_item], -1).argmax(axis=1)]
            wanted[bare] = allowed[bare] & self.members[topics[bare]]
        return topics, wanted
