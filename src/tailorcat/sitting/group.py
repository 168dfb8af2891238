"""One round of testing for a group of examinees. Live tests, replays and simulations all go through here."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from tailorcat.arrays import Bools, Floats, Ints, Keys
from tailorcat.methods.base import NONE, WAIT, Batch, Method
from tailorcat.methods.log import Log
from tailorcat.results import Stop


class Group:
    """Examinees who answer in the same rounds. `stops` is by seat; `batch` holds those not yet finished."""

    def __init__(self, method: Method[Any, Any], log: Log, keys: Keys, prior: Floats, available: Bools) -> None:
        size = len(keys)
        method.most_persons.check(log.n_persons + size, "This test")
        self.method, self.log = method, log
        seats = np.arange(size)
        if len(method.bank.retired):
            available[:, method.bank.retired] = False
        self.batch = Batch(
            log.n_persons + seats, keys, prior, np.zeros(size, np.intp), seats, available, method.enemies
        )
        self.state = method.start(self.batch)
        log.admit(prior)  # Only now, so that a prior that the method refuses leaves no row in the log.
        self.stops = np.zeros(size, np.int8)
        self._held_back: set[int] = set()

    def hold_back(self, items: Iterable[int]) -> None:
        """Ask a lone examinee these only when nothing else can be asked: they have met them before."""
        self._held_back = {item for item in items if self.batch.cells[0, item]}
        self.batch.cells[0, list(self._held_back)] = False

    def next_items(self) -> Ints:
        """Dismiss those who have finished, and return an item (or WAIT) for each who is left."""
        self.method.learn(self.log, self.batch)
        self.dismiss_finished()
        if not len(self.batch):
            return np.empty(0, np.intp)
        items = self.method.choose(self.state, self.batch)
        if self._held_back and items[0] == NONE:
            self.batch.cells[0, list(self._held_back)], self._held_back = True, set()
            items = self.method.choose(self.state, self.batch)
        if items.min() < 0:
            if (items < 0).all():
                self._dismiss(np.where(items == WAIT, Stop.ALL_IMPLIED, Stop.OUT_OF_ITEMS))
                return items[:0]
            self._dismiss(np.where(items == NONE, Stop.OUT_OF_ITEMS, 0))
            items = items[items != NONE]
        return items

    def dismiss_finished(self) -> None:
        if not len(self.batch):
            return
        reasons = self.method.stop(self.state, self.batch)
        if self.batch.steps.max() >= self.method.length:
            at_cap = (reasons == 0) & (self.batch.steps >= self.method.length)
            whole_bank = self.method.design.length is None and self.method.length == len(self.method.bank)
            reasons = np.where(at_cap, Stop.OUT_OF_ITEMS if whole_bank else Stop.LENGTH, reasons)
        self._dismiss(reasons)

    def answer(self, items: Ints, marks: Ints, options: Ints) -> None:
        """Take one answer from each examinee whose item is not WAIT."""
        batch = self.batch
        asked = slice(None) if items.min() >= 0 else items >= 0
        self.log.append(batch.persons[asked], batch.steps[asked], items[asked], marks[asked], options[asked])
        batch.count(items[asked], asked)
        self.method.record(self.state, batch, items, marks, options)

    def resume(self, steps: Sequence[tuple[int, int, int]]) -> None:
        """Take a lone examinee's logged answers, each an item, a mark and an option."""
        if not steps:
            return
        batch, (items, marks, options) = self.batch, np.array(steps, np.intp).T
        self.log.append(batch.persons.repeat(len(steps)), batch.steps + np.arange(len(steps)), items, marks, options)
        for item in items.tolist() if self._held_back else ():
            self._held_back -= {item, *batch.enemies.get(item, ())}
        self.method.resume(self.state, batch, items, marks, options)

    def _dismiss(self, reasons: Ints) -> None:
        if reasons.any():
            self.stops[self.batch.seats] = reasons
            staying = np.flatnonzero(reasons == 0)
            self.batch, self.state = self.batch.keep(staying), self.state.keep(staying)
