"""Answers, held sparsely: memory follows the answers given, not persons times items."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import overload

import numpy as np

from tailorcat.arrays import Floats, Ints, Keys
from tailorcat.draws import id_numbers

NOT_GIVEN = -1
"""The mark of an item that was not answered, and the option of an answer that chose no single option."""


def offsets_of(lengths: Ints) -> Ints:
    return np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))


@dataclass(frozen=True, eq=False)
class Answers:
    """Person p's answers are entries offsets[p]:offsets[p + 1], in the order asked.

    offsets is (persons + 1,); items (int16 places in the bank), marks (int8) and options (int8) are (answers,).
    """

    offsets: Ints
    items: Ints
    marks: Ints
    options: Ints
    n_items: int

    @classmethod
    def from_matrix(cls, marks: Ints, options: Ints | None = None) -> "Answers":
        """From (persons, items) marks, with NOT_GIVEN in the empty cells."""
        given = marks != NOT_GIVEN
        items = np.broadcast_to(np.arange(marks.shape[1], dtype=np.int16), marks.shape)[given]
        chosen = np.full(len(items), NOT_GIVEN, np.int8) if options is None else options[given].astype(np.int8)
        return cls(offsets_of(given.sum(axis=1)), items, marks[given].astype(np.int8), chosen, marks.shape[1])

    @classmethod
    def from_entries(
        cls, shape: tuple[int, int], persons: Ints, items: Ints, marks: Ints, options: Ints | None = None
    ) -> "Answers":
        """From one entry an answer. Each person's answers keep their order."""
        order = np.argsort(persons, kind="stable")
        chosen = np.full(len(order), NOT_GIVEN, np.int8) if options is None else options[order].astype(np.int8)
        offsets = offsets_of(np.bincount(persons, minlength=shape[0]))
        return cls(offsets, items[order].astype(np.int16), marks[order].astype(np.int8), chosen, shape[1])

    @classmethod
    def stack(cls, parts: Sequence["Answers"]) -> "Answers":
        """The persons of every part, in turn."""
        return cls(
            offsets_of(np.concatenate([part.lengths for part in parts])),
            np.concatenate([part.items for part in parts]),
            np.concatenate([part.marks for part in parts]),
            np.concatenate([part.options for part in parts]),
            parts[0].n_items,
        )

    @property
    def n_persons(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    @cached_property
    def persons(self) -> Ints:
        """(answers,): whose each answer is."""
        return np.repeat(np.arange(self.n_persons, dtype=np.int32), self.lengths)

    def span(self, person: int) -> slice:
        return slice(self.offsets[person], self.offsets[person + 1])

    def block(self, start: int, stop: int) -> "Answers":
        """Consecutive persons, without copying their answers."""
        offsets = self.offsets[start : stop + 1]
        span = slice(offsets[0], offsets[-1])
        return Answers(offsets - offsets[0], self.items[span], self.marks[span], self.options[span], self.n_items)

    def take(self, persons: Ints) -> "Answers":
        lengths = self.lengths[persons]
        offsets = offsets_of(lengths)
        places = np.repeat(self.offsets[persons] - offsets[:-1], lengths) + np.arange(offsets[-1])
        return Answers(offsets, self.items[places], self.marks[places], self.options[places], self.n_items)

    def places_of(self, earlier: "Answers") -> Ints:
        """Where the answers of an earlier state of the same log now lie."""
        moves = self.offsets[: earlier.n_persons] - earlier.offsets[:-1]
        return np.repeat(moves, earlier.lengths) + np.arange(len(earlier.items))

    def matrix(self, values: Ints | None = None) -> Ints:
        """(persons, items) int8: the marks, or other values of the answers, with NOT_GIVEN elsewhere."""
        values, shape = self.marks if values is None else values, (self.n_persons, self.n_items)
        in_order = np.arange(self.n_items, dtype=np.int16)
        if len(values) == shape[0] * shape[1] and (self.items.reshape(shape) == in_order).all():
            return values.reshape(shape).astype(np.int8)  # A complete table, as most records are.
        cells = np.full(shape, NOT_GIVEN, np.int8)
        cells[self.persons, self.items] = values
        return cells

    def tally(self) -> Ints:
        """(items, 2): each item's wrong and right answers."""
        counts = np.zeros(2 * self.n_items, np.int64)
        for start in range(0, len(self.items), 2**21):
            part = slice(start, start + 2**21)
            counts += np.bincount(self.items[part].astype(np.intp) * 2 + self.marks[part], minlength=len(counts))
        return counts.reshape(-1, 2)

    def blocks(self, size: int) -> Iterator[tuple[int, "Answers"]]:
        """Runs of persons with about `size` answers, each with its first person. Every run holds an answer."""
        cuts = np.unique(np.searchsorted(self.offsets, np.arange(0, self.offsets[-1], size), "right") - 1).tolist()
        return ((start, self.block(start, stop)) for start, stop in pairwise([*cuts, self.n_persons]))

    def number_right(self) -> Ints:
        right = np.zeros(self.n_persons, np.int64)
        some = self.lengths > 0
        right[some] = np.add.reduceat(self.marks, self.offsets[:-1][some], dtype=np.int16)
        return right


class Numbered(Sequence[str]):
    """The ids "0", "1", ..., made as they are needed."""

    def __init__(self, count: int) -> None:
        self._numbers = range(count)

    def __len__(self) -> int:
        return len(self._numbers)

    @overload
    def __getitem__(self, place: int) -> str: ...
    @overload
    def __getitem__(self, place: slice) -> list[str]: ...
    def __getitem__(self, place: int | slice) -> str | list[str]:
        return list(map(str, self._numbers[place])) if isinstance(place, slice) else str(self._numbers[place])


def numbers_of(ids: Sequence[str]) -> Keys:
    """The number that keys each person's random draws."""
    return np.arange(len(ids), dtype=np.uint64) if isinstance(ids, Numbered) else id_numbers(ids)


@dataclass(frozen=True, eq=False)
class Responses:
    """Answers already collected, with who gave them."""

    ids: Sequence[str]
    item_ids: Sequence[str]
    answers: Answers
    prior: Floats | None = None
    """(persons,): what was known of each person before the test, NaN where nothing was."""
    name: str = "the responses"
    notes: tuple[str, ...] = ()
    groups: Sequence[str] | None = None
    """Each person's group, for checks of fairness; "" where it is not known."""
