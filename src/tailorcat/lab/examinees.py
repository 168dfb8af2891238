"""Where a cohort's answers come from: a record, or item curves."""

from collections.abc import Sequence

import numpy as np

from tailorcat.arrays import Floats, Ints, Keys
from tailorcat.bank import Bank
from tailorcat.draws import Stream, person_keys, uniform
from tailorcat.models.curves import Curves
from tailorcat.responses import NOT_GIVEN, Answers, Numbered
from tailorcat.sitting.cohort import Seated


class Recorded:
    """People who answer as they once did, and cannot be given an item that they never answered."""

    def __init__(self, answers: Answers, ids: Sequence[str] | None = None, prior: Floats | None = None) -> None:
        self.answers = answers
        self.ids = Numbered(answers.n_persons) if ids is None else ids
        self.prior = np.full(answers.n_persons, np.nan) if prior is None else prior

    def seat(self, start: int, stop: int, keys: Keys) -> Seated:
        block = self.answers.block(start, stop)
        marks = block.matrix()
        chose = block.options.max(initial=NOT_GIVEN) != NOT_GIVEN
        options = block.matrix(block.options) if chose else None

        def respond(seats: Ints, items: Ints) -> tuple[Ints, Ints]:
            cells = seats * block.n_items + items
            return marks.take(cells), np.full(len(cells), NOT_GIVEN, np.int8) if options is None else options.take(
                cells
            )

        return Seated(marks != NOT_GIVEN, respond)


class Simulated:
    """People of known ability. A person's answer to an item is the same whichever method asks it, and when.

    Where the bank steps down by the option chosen, a wrong answer picks among the wrong options at random. On another
    `occasion` the same people answer afresh.
    """

    def __init__(
        self, bank: Bank, curves: Curves, theta: Floats, prior: Floats | None = None, occasion: int = 0
    ) -> None:
        self.curves, self.theta, self.occasion = curves, theta, occasion
        self.ids = Numbered(len(theta))
        self.prior = np.full(len(theta), np.nan) if prior is None else prior
        self._wrong_options = _wrong_options(bank)

    def seat(self, start: int, stop: int, keys: Keys) -> Seated:
        theta = self.theta[start:stop]
        if self.occasion:
            keys = person_keys(self.occasion, keys)

        def respond(seats: Ints, items: Ints) -> tuple[Ints, Ints]:
            right = uniform(keys[seats], items, Stream.ANSWER) < self.curves[items].probability(theta[seats])
            options = np.full(len(items), NOT_GIVEN, np.int8)
            if self._wrong_options is not None:
                choices = self._wrong_options[items]
                picks = uniform(keys[seats], items, Stream.OPTION) * (choices != NOT_GIVEN).sum(axis=1)
                options[~right] = choices[np.arange(len(items)), picks.astype(np.intp)][~right]
            return right.view(np.int8), options

        return Seated(np.ones((stop - start, len(self.curves.b)), bool), respond)


def _wrong_options(bank: Bank) -> Ints | None:
    """(items, options): the wrong options of each item that has step sizes, padded with NOT_GIVEN."""
    widest = max(len(item.steps_down) for item in bank)
    if not widest:
        return None
    table = np.full((len(bank), widest), NOT_GIVEN, np.int8)
    for row, item in zip(table, bank, strict=True):
        keyed = [place for place, option in enumerate(item.question.options) if option.correct] if item.question else []
        wrong = [place for place in range(len(item.steps_down)) if place not in keyed]
        row[: len(wrong)] = wrong
    return table
