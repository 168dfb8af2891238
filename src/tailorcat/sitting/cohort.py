"""Testing a whole cohort whose answers come from a record or a simulation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from typing import Any, Protocol

import numpy as np

from tailorcat import limits
from tailorcat.arrays import Bools, Floats, Ints, Keys
from tailorcat.draws import Stream, person_keys, uniform
from tailorcat.methods.base import Method
from tailorcat.methods.log import Log
from tailorcat.responses import numbers_of
from tailorcat.results import Results
from tailorcat.sitting.group import Group
from tailorcat.sitting.scoring import results_of

ROOM = 200
"""At their own pace, this many people are in the room at once; one enters as another leaves."""

Progress = Callable[[int], object]
"""Told how many more people have finished."""


@dataclass(frozen=True)
class Seated:
    """Some examinees, with the answers that the method must never see."""

    available: Bools
    """(seats, items): what each can be given."""
    respond: Callable[[Ints, Ints], tuple[Ints, Ints]]
    """From seats and an item for each, to marks and options."""


class Examinees(Protocol):
    @property
    def ids(self) -> Sequence[str]: ...

    @property
    def prior(self) -> Floats: ...

    def seat(self, start: int, stop: int, keys: Keys) -> Seated: ...


def run(method: Method[Any, Any], examinees: Examinees, progress: Progress | None = None) -> Results:
    """Test everyone, in the order of arrival that the method's design names."""
    count = len(examinees.ids)
    method.most_persons.check(count, "This test")
    keys = person_keys(method.design.seed, numbers_of(examinees.ids))
    log, stops = Log(len(method.bank)), np.zeros(count, np.int8)
    one_each = method.design.arrival == "own-pace" and method.learns
    room: list[tuple[float, int, Group, Seated]] = []
    clock = 0.0
    while room or log.n_persons < count:
        while log.n_persons < count and len(room) < (ROOM if one_each else 1):
            start = log.n_persons
            stop = start + 1 if one_each else min(count, start + method.batch_size(start, count - start))
            seated = examinees.seat(start, stop, keys[start:stop])
            group = Group(method, log, keys[start:stop], examinees.prior[start:stop], seated.available)
            heappush(room, (clock, start, group, seated))
        clock, start, group, seated = heappop(room)
        before = len(group.batch)
        items = group.next_items()
        if len(items):
            group.answer(items, *seated.respond(group.batch.seats, np.maximum(items, 0)))
            heappush(room, (clock + _pause(group) if one_each else clock, start, group, seated))
        else:
            stops[start : start + len(group.stops)] = group.stops
        limits.ANSWERS.check(log.size, "This test")
        if progress:
            progress(before - len(items))
    return results_of(method, log, examinees.ids, stops)


def _pause(group: Group) -> float:
    """How long a lone examinee takes over an item: an exponential draw."""
    return float(-np.log1p(-uniform(group.batch.keys, group.batch.steps, Stream.ORDER)[0]))
