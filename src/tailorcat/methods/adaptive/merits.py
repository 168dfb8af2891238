"""How good each item is for each examinee, worked out only as far as a choice needs."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tailorcat.arrays import Bools, Floats, Ints
from tailorcat.methods.base import NONE

DEEPEST = 64
"""The furthest that a ranking is searched."""


class Merits(ABC):
    """`rows` names some of a batch's examinees; the other arrays have one entry for each of those."""

    @abstractmethod
    def of(self, rows: Ints) -> Floats:
        """(rows, items): finite, and higher for better."""

    def clear_best(self, rows: Ints, allowed: Bools, topics: Ints, depth: int) -> Ints:
        """The best allowed item, where it has no equal and is among the best `depth` of its topic; elsewhere NONE.

        Each examinee's allowed items all belong to their entry of `topics`. NONE is always a safe answer.
        """
        return np.full(len(rows), NONE)


@dataclass(frozen=True)
class Given(Merits):
    values: Floats

    def of(self, rows: Ints) -> Floats:
        return self.values.take(rows, axis=0)


class MeritTable:
    """Merits that many examinees share, with the items ranked within topics. A line is filled when first needed."""

    def __init__(self, merit_of: Callable[[Ints], Floats], lines: int, topic_of_item: Ints) -> None:
        self._merit_of, self._topic_of_item = merit_of, topic_of_item
        self._filled = np.zeros(lines, bool)
        self.values = np.empty((lines, len(topic_of_item)), np.float32)
        padded = np.zeros(self.values.size + DEEPEST, np.int16)
        self._ranked = padded[:-DEEPEST].reshape(self.values.shape)
        self.windows = sliding_window_view(padded, DEEPEST)
        """The run of ranked items that starts at each place. It may pass the end of a topic, into items not allowed."""
        self.clear = np.empty(self.values.shape, np.int16)
        """The ranked items, but NONE for one that ties with the next."""
        self.topic_starts = np.searchsorted(np.sort(topic_of_item), np.arange(topic_of_item.max() + 2))

    def at(self, lines: Ints) -> Merits:
        """The merits of a batch, from each examinee's line."""
        if not (filled := self._filled.take(lines)).all():
            self._fill(np.unique(lines[~filled]))
        return _Lines(self, lines)

    def _fill(self, lines: Ints) -> None:
        values = self._merit_of(lines).astype(np.float32)
        ranked = np.argsort(-values, axis=1)
        by_topic = np.argsort(self._topic_of_item.astype(np.int16)[ranked], axis=1, kind="stable")
        ranked = np.take_along_axis(ranked, by_topic, axis=1)
        tied = np.diff(np.take_along_axis(values, ranked, axis=1), append=-np.inf) == 0
        self.values[lines], self._ranked[lines], self.clear[lines] = values, ranked, np.where(tied, NONE, ranked)
        self._filled[lines] = True


@dataclass(frozen=True)
class _Lines(Merits):
    table: MeritTable
    lines: Ints

    def of(self, rows: Ints) -> Floats:
        return self.table.values.take(self.lines[rows], axis=0)

    def clear_best(self, rows: Ints, allowed: Bools, topics: Ints, depth: int) -> Ints:
        table, n_items = self.table, allowed.shape[1]
        starts = self.lines[rows] * n_items + table.topic_starts.take(topics)
        cells = table.windows[starts, :depth] + np.arange(0, allowed.size, n_items)[:, None]
        usable = allowed.take(cells)
        places = usable.argmax(axis=1)
        return np.where(usable[:, 0] | (places > 0), table.clear.take(starts + places), np.intp(NONE))
