"""From an answer to the next stratum, and from a stratum to an item (Weiss 1973, "Branching")."""

import numpy as np

from tailorcat.arrays import Bools, Ints
from tailorcat.bank import Bank
from tailorcat.methods.base import NONE, Batch
from tailorcat.methods.stradaptive.notation import MOST_STRATA, Phase, parse_schedule
from tailorcat.methods.stradaptive.pool import Pool
from tailorcat.methods.stradaptive.settings import StradaptiveSettings


class Branching:
    def __init__(self, bank: Bank, settings: StradaptiveSettings) -> None:
        early = [] if settings.step_schedule is None else parse_schedule(settings.step_schedule)
        phases = [*early, Phase(settings.step_up, settings.step_down, 1)]
        # Entry 2 * stage + mark, with stages from 0. The last stage stands for all later ones.
        self._moves = np.repeat(
            [(-each.down, each.up) for each in phases], [each.answers for each in phases], 0
        ).ravel()
        self._last_stage = len(self._moves) // 2 - 1
        self._drops = _drops_by_option(bank) if settings.option_steps else None

    def move(self, stages: Ints, items: Ints, marks: Ints, options: Ints) -> Ints:
        """Strata to climb (or, if negative, to drop) after each answer. `stages` counts answers from 1."""
        moves: Ints = self._moves.take(2 * np.minimum(stages - 1, self._last_stage) + marks)
        if self._drops is None:
            return moves
        drops = self._drops[items, np.minimum(options, self._drops.shape[1] - 1)]
        return np.where((marks == 0) & (drops > 0), -drops, moves)


def _drops_by_option(bank: Bank) -> Ints | None:
    """(items, options + 1): 0 for the usual step, as in the last column, which answers with no option land on."""
    widest = max(len(item.steps_down) for item in bank)
    if not widest:
        return None
    drops = np.zeros((len(bank), widest + 1), np.intp)
    for row, item in zip(drops, bank, strict=True):
        row[: len(item.steps_down)] = [min(step, MOST_STRATA) for step in item.steps_down]
    return drops


def next_items(pool: Pool, batch: Batch, target: Ints, asked: Ints, last: Ints) -> Ints:
    """(examinees,): the first open item of each `target` stratum. `asked` is the tally's (seats, strata).

    A used-up stratum passes the examinee upward, so a wrong answer above one is followed by an item of the same
    stratum. With nothing open above, which takes items closed from the start, they stay in their `last` stratum.
    """
    strata, done = target.copy(), asked.take(batch.seats * len(pool) + target)
    spent = np.flatnonzero(done >= pool.sizes.take(target))
    while len(rising := spent[strata[spent] < len(pool) - 1]):
        strata[rising] += 1
        done[rising] = asked[batch.seats[rising], strata[rising]]
        spent = spent[done[spent] >= pool.sizes[strata[spent]]]
    # After k answers in a stratum its first k places are closed, so place k is next unless it too is closed.
    items = pool.order.take(pool.starts.take(strata) + done, mode="clip")
    closed = ~batch.is_open(items)
    closed[spent] = True
    late = np.flatnonzero(closed)
    if len(late):
        still_open = open_places(pool, batch, late)
        items[late] = _first_open(pool, still_open, target[late], last[late])
    return items


def open_places(pool: Pool, batch: Batch, rows: Ints) -> Bools:
    """(rows, places of `pool.order`): what some of the batch may still be asked."""
    return batch.cells[batch.seats[rows]].take(pool.order, axis=1)


def used_up(pool: Pool, batch: Batch, rows: Ints, strata: Ints) -> Bools:
    """(rows,): whether each of those rows of the batch has nothing open in their entry of `strata`."""
    final = pool.order[pool.starts[strata + 1] - 1]
    spent: Bools = ~batch.cells.take(batch.seats[rows] * batch.cells.shape[1] + final)
    if spent.any():
        left = np.logical_or.reduceat(open_places(pool, batch, rows[spent]), pool.starts[:-1], axis=1)
        spent[spent] = ~left[np.arange(len(left)), strata[spent]]
    return spent


def _first_open(pool: Pool, still_open: Bools, target: Ints, last: Ints) -> Ints:
    left = np.logical_or.reduceat(still_open, pool.starts[:-1], axis=1)
    upward = left & (np.arange(len(pool)) >= target[:, None])
    hardest = len(pool) - 1 - left[:, ::-1].argmax(axis=1)
    strata = np.where(upward.any(axis=1), upward.argmax(axis=1), hardest)
    places = (still_open & (np.arange(len(pool.order)) >= pool.starts[strata, None])).argmax(axis=1)
    return np.where(left.any(axis=1) & (strata >= np.minimum(target, last)), pool.order[places], NONE)
