"""From each item's merit to the item given: topic shares first, then exposure control."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from tailorcat.arrays import Bools, Floats, Ints
from tailorcat.bank import Bank
from tailorcat.draws import Stream
from tailorcat.methods.adaptive import exposure
from tailorcat.methods.adaptive.merits import Given, Merits
from tailorcat.methods.adaptive.rehearsal import rehearse
from tailorcat.methods.adaptive.settings import AdaptiveSettings
from tailorcat.methods.adaptive.topics import Topics
from tailorcat.methods.base import NONE, USUAL_LENGTH, Batch, Method, State
from tailorcat.methods.log import Log
from tailorcat.methods.picking import pick_best
from tailorcat.methods.plan import Design
from tailorcat.models.curves import Curves

REHEARSED_PERSONS = 2000
EXPOSED_DEPTH = 40
CACHED_CELLS = 2**17
"""Merits are sifted this many at a time, so that they stay in the processor's cache."""


@dataclass
class ConstraintState(State):
    """The arrays of a constraint that is not in force have no columns."""

    passed: Bools
    """(examinees, items): won its Sympson-Hetter lottery."""
    weights: Floats
    counts: Ints
    """(examinees, topics), as `weights` is."""


class Constraints:
    """Shares and rates give way when nothing else can be asked."""

    def __init__(self, bank: Bank, design: Design, settings: AdaptiveSettings, length: int) -> None:
        self._bank, self._seed, self._settings = bank, design.seed, settings
        # With no length given, `length` is only a backstop, which the bank need not be stocked for.
        planned = min(length if design.length else min(length, USUAL_LENGTH), len(bank))
        self._topics = None if settings.topics is None else Topics(bank, settings.topics, planned)
        self._chances: Floats | None = None
        self._room: Ints | None = None
        self.learns = settings.max_exposure is not None and settings.exposure_control == "cap"
        """Whether one person's items depend on those that others were given."""
        self.topic_of_item: Ints = np.zeros(len(bank), np.intp) if self._topics is None else self._topics.of_item
        self.notes = self._rates_out_of_reach(planned)
        """For the method's notes."""

    def tune(self, method: Method[Any, Any], curves: Curves, mean: float = 0.0, sd: float = 1.0) -> None:
        """Find the Sympson-Hetter chances, if they are wanted, for a normal population that answers by `curves`.

        `method`, which picks through these constraints, must be ready to start, choose, stop and record.
        """
        rate, random = self._settings.max_exposure, np.random.default_rng([self._seed, Stream.EXPOSURE])
        if rate is None or self.learns:
            return

        def exposure_with(chances: Floats) -> Floats:
            self._chances = chances
            return rehearse(method, curves, random.normal(mean, sd, REHEARSED_PERSONS), random)

        self._chances = exposure.sympson_hetter(rate, len(self._bank), exposure_with)

    def learn(self, log: Log, batch: Batch) -> None:
        if self.learns and self._settings.max_exposure:
            self._room = exposure.room_under(self._settings.max_exposure, log)

    def start(self, batch: Batch) -> ConstraintState:
        size = len(batch)
        weights = np.empty((size, 0)) if self._topics is None else self._topics.weights(batch.keys)
        return ConstraintState(
            np.ones((size, 0), bool) if self._chances is None else exposure.passed(self._chances, batch.keys),
            weights,
            np.zeros(weights.shape, np.int16),
        )

    def record(self, state: ConstraintState, batch: Batch, items: Ints) -> None:
        if self._topics is not None:
            state.counts[np.arange(len(items)), self._topics.of_item[items]] += 1

    def pick(self, merit: Floats | Merits, state: ConstraintState, batch: Batch) -> Ints:
        """An item each, or NONE. An array of merits is (examinees, items), finite, and higher for better."""
        allowed = batch.open()
        everyone, topics = np.arange(len(batch)), np.zeros(len(batch), np.intp)
        if self._topics is not None:
            topics, allowed = self._topics.next_of(allowed, state.weights, state.counts)
        best = partial(self._best, merit if isinstance(merit, Merits) else Given(merit), topics, batch)
        if self._room is not None:
            items = exposure.best_with_room(best, allowed, self._room, batch.draw(Stream.ORDER))
        elif state.passed.size:
            items = best(everyone, allowed & state.passed)
        else:
            return best(everyone, allowed)
        if len(stuck := np.flatnonzero(items == NONE)):
            # The rate cannot be held here. A random item spreads the excess, where the best would gather it.
            items[stuck] = pick_best(np.where(allowed[stuck], 0, -np.inf), batch.keep(stuck).draw(Stream.TIE))
        return items

    def _best(self, merits: Merits, topics: Ints, batch: Batch, rows: Ints, allowed: Bools) -> Ints:
        """An item for each of the batch's `rows`, from (rows, items) `allowed`."""
        count = self._settings.randomesque
        # After k answers one of the best k + 1 is open, unless exposure control has set it aside.
        depth = int(batch.steps.max()) + 1 if self._settings.max_exposure is None else EXPOSED_DEPTH
        items = merits.clear_best(rows, allowed, topics[rows], depth) if count == 1 else np.full(len(rows), NONE)
        unsettled, size = np.flatnonzero(items == NONE), max(1, CACHED_CELLS // len(self._bank))
        for start in range(0, len(unsettled), size):
            part = unsettled[start : start + size]
            left, these = _only(merits.of(rows[part]), allowed.take(part, axis=0)), batch.keep(rows[part])
            if count > 1:
                left = _only(left, exposure.one_of_best(left, count, these.draw(Stream.EXPOSURE)))
            items[part] = pick_best(left, these.draw(Stream.TIE))
        return items

    def _rates_out_of_reach(self, length: int) -> list[str]:
        rate, topics = self._settings.max_exposure, self._topics
        least = length / len(self._bank)
        if topics is not None:
            least = float(np.max(topics.needs / np.maximum(topics.members.sum(axis=1), 1)))
        if rate is None or rate >= least:
            return []
        return [
            f"max_exposure {rate:g} cannot be held in tests of {length}: {self._bank.name} has too few items for "
            f"a rate under {least:.2g}. Add items, shorten the test, or raise the rate."
        ]


def _only(merit: Floats, allowed: Bools) -> Floats:
    """The merits, with -inf for the other items. Arithmetic does it several times faster than `np.where`."""
    bound = allowed.astype(merit.dtype)
    bound -= 0.5
    bound *= np.inf
    return np.minimum(merit, bound, out=bound)
