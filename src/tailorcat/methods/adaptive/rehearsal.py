"""A method's trial run on made-up people, before any real ones come."""

from typing import Any

import numpy as np

from tailorcat.arrays import Floats
from tailorcat.methods.base import BATCH_CELLS, Batch, Method
from tailorcat.models.curves import Curves
from tailorcat.responses import NOT_GIVEN


def rehearse(method: Method[Any, Any], curves: Curves, theta: Floats, random: np.random.Generator) -> Floats:
    """(items,): the share of people of these abilities who see each item. The method is not asked to learn."""
    seen = np.zeros(len(method.bank))
    for part in np.array_split(theta, -(-len(theta) * len(seen) // BATCH_CELLS)):
        seats, cells = np.arange(len(part)), np.ones((len(part), len(seen)), bool)
        keys = random.integers(2**64, size=len(part), dtype=np.uint64)
        batch = Batch(seats, keys, np.full(len(part), np.nan), np.zeros_like(seats), seats, cells, method.enemies)
        cells[:, method.bank.retired] = False
        state = method.start(batch)
        for _ in range(method.length):
            items = method.choose(state, batch)
            going = np.flatnonzero((method.stop(state, batch) == 0) & (items >= 0))
            if not len(going):
                break
            batch, state, items = batch.keep(going), state.keep(going), items[going]
            marks = random.random(len(items)) < curves[items].probability(part[batch.seats])
            batch.count(items)
            seen += np.bincount(items, minlength=len(seen))
            method.record(state, batch, items, marks.view(np.int8), np.full(len(items), NOT_GIVEN, np.int8))
    return seen / len(theta)
