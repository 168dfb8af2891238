"""The log of everyone's answers, as it grows."""

from functools import lru_cache

import numpy as np

from tailorcat.arrays import Floats, Ints
from tailorcat.responses import Answers, offsets_of


@lru_cache(maxsize=64)
def _nothing(n_items: int) -> Answers:
    return Answers.from_matrix(np.empty((0, n_items), np.int8))


class Log:
    """Appending costs only the new answers; `answers()` merges them with the rest."""

    def __init__(self, n_items: int) -> None:
        self.n_persons = 0
        """People who have arrived."""
        self.size = 0
        """Answers given."""
        self.exposure = np.zeros(n_items, np.int64)
        """(items,): answers to each item."""
        self.on_show = np.zeros(n_items, np.int64)
        """(items,): people in a live test who have been shown each item and have yet to answer it."""
        self._priors: list[Floats] = [np.empty(0)]
        self._merged = _nothing(n_items)
        self._pending: list[tuple[Ints, Ints, Ints, Ints, Ints]] = []

    @classmethod
    def of(cls, answers: Answers, prior: Floats | None = None) -> "Log":
        """A log of answers already collected."""
        log = cls(answers.n_items)
        log.admit(np.full(answers.n_persons, np.nan) if prior is None else prior)
        log.exposure += answers.tally().sum(axis=1)
        log.size, log._merged = len(answers.items), answers
        return log

    def admit(self, prior: Floats) -> Ints:
        """Add people, given what is known of each, and return their rows."""
        self._priors.append(prior)
        self.n_persons += len(prior)
        return np.arange(self.n_persons - len(prior), self.n_persons)

    def append(self, persons: Ints, steps: Ints, items: Ints, marks: Ints, options: Ints) -> None:
        """Add an answer for each entry of `persons`, who had given `steps` answers before it."""
        narrow = persons.astype(np.int32), steps.astype(np.int16), items.astype(np.int16)
        self._pending.append((*narrow, marks.astype(np.int8), options.astype(np.int8)))
        np.add.at(self.exposure, items, 1)
        self.size += len(items)

    def prior(self) -> Floats:
        self._priors = [np.concatenate(self._priors)]
        return self._priors[0]

    def answers(self) -> Answers:
        old = self._merged
        if not self._pending and old.n_persons == self.n_persons:
            return old
        lengths = np.zeros(self.n_persons, np.int64)
        lengths[: old.n_persons] = old.lengths
        for persons, *_ in self._pending:
            np.add.at(lengths, persons, 1)
        offsets = offsets_of(lengths)
        new = Answers(
            offsets,
            np.empty(self.size, np.int16),
            np.empty(self.size, np.int8),
            np.empty(self.size, np.int8),
            old.n_items,
        )
        places = new.places_of(old)
        new.items[places], new.marks[places], new.options[places] = old.items, old.marks, old.options
        while self._pending:
            persons, steps, items, marks, options = self._pending.pop()
            places = offsets.take(persons) + steps
            new.items[places], new.marks[places], new.options[places] = items, marks, options
        self._merged = new
        return new
