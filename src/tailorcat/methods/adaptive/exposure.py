"""Exposure control: one of the best few, a running cap, and Sympson and Hetter's (1985) chances."""

from collections.abc import Callable

import numpy as np

from tailorcat.arrays import Bools, Floats, Ints, Keys
from tailorcat.draws import Stream, uniform
from tailorcat.methods.base import NONE
from tailorcat.methods.log import Log

TUNING_ROUNDS = 16
AVERAGED_ROUNDS = 6


def one_of_best(merit: Floats, count: int, draws: Floats) -> Bools:
    """(examinees, items): the items that tie for a place drawn from the best `count` (Kingsbury and Zara 1989)."""
    best = np.sort(merit, axis=1)[:, : -count - 1 : -1]
    places = (draws * np.count_nonzero(best > -np.inf, axis=1)).astype(np.intp)
    return np.asarray(merit == np.take_along_axis(best, places[:, None], axis=1))


def room_under(rate: float, log: Log) -> Ints:
    """(items,): how many more people may see each. Until 1 / rate people have come, an item may be seen once."""
    room: Ints = max(1, int(rate * log.n_persons + 1e-9)) - log.exposure - log.on_show
    return room.clip(min=0)


def best_with_room(best: Callable[[Ints, Bools], Ints], allowed: Bools, room: Ints, lots: Floats) -> Ints:
    """An item with room for each examinee, or NONE. When too many want one, the losers of the lots choose again.

    `best` takes some rows and their allowed items, and gives an item for each.
    """
    items, rows = best(np.arange(len(allowed)), allowed & (room > 0)), np.argsort(lots)
    while True:
        rows = rows[items[rows] != NONE]
        late = _turned_away(items[rows], room)
        if not late.any():
            return items
        room = room - np.bincount(items[rows[~late]], minlength=len(room))
        rows = rows[late]
        items[rows] = best(rows, allowed[rows] & (room > 0))


def _turned_away(items: Ints, room: Ints) -> Bools:
    """(examinees,): who asks for an item after its room has gone to those before them."""
    order = np.argsort(items.astype(np.int16), kind="stable")
    asking = np.bincount(items, minlength=len(room))
    ends = np.cumsum(asking) - asking + room
    late = np.empty(len(items), bool)
    late[order] = np.arange(len(items)) >= ends[items[order]]
    return late


def passed(chances: Floats, keys: Keys) -> Bools:
    """(examinees, items): the outcome of each item's lottery.

    Sympson and Hetter draw when an item is selected, and set it aside for the rest of the test if it loses. Drawing
    for every item at the start comes to the same.
    """
    found = np.ones((len(keys), len(chances)), bool)
    held = np.flatnonzero(chances < 1)
    # Counters from 2**20 are clear of the steps, which key the same stream for one_of_best.
    found[:, held] = uniform(keys[:, None], 2**20 + held, Stream.EXPOSURE) < chances[held]
    return found


def sympson_hetter(rate: float, n_items: int, exposure_with: Callable[[Floats], Floats]) -> Floats:
    """(items,): each item's chance of being given once selected, from a simulation of the rates that chances give."""
    tried: list[Floats] = [np.ones(n_items)]
    for _ in range(TUNING_ROUNDS):
        selected = exposure_with(tried[-1]) / tried[-1]
        tried.append(rate / np.clip(selected, rate, 1))
    # The late rounds differ by sampling error alone.
    return np.asarray(np.mean(tried[-AVERAGED_ROUNDS:], axis=0))
