"""The conventional test: the same items for everyone, scored by the number right."""

import numpy as np

from tailorcat.arrays import Floats, Ints
from tailorcat.bank import Bank
from tailorcat.errors import UserError
from tailorcat.methods.base import NONE, USUAL_LENGTH, Batch, Method, State
from tailorcat.methods.fixed.settings import FixedSettings
from tailorcat.methods.plan import Design
from tailorcat.models.classical import difficulties, with_classical_statistics
from tailorcat.responses import Answers
from tailorcat.results import Scores


def peaked(difficulty: Floats, centre: float, order: Ints) -> Ints:
    """The items of `order`, nearest to `centre` first."""
    return order[np.argsort(np.abs(difficulty[order] - centre), kind="stable")]


def rectangular(difficulty: Floats, length: int, order: Ints) -> Ints:
    """The items of `order`, led by those nearest to `length` evenly spaced difficulties."""
    edges = np.linspace(difficulty.min(), difficulty.max(), length + 1)
    left, form = difficulty[order], []
    for target in (edges[:-1] + edges[1:]) / 2:
        form.append(int(np.abs(left - target).argmin()))
        left[form[-1]] = np.inf
    return np.concatenate((order[form], order[np.isfinite(left)]))


class Fixed(Method[FixedSettings, State]):
    """Someone who cannot be given an item of the form gets the next item in the same order of preference."""

    def __init__(self, bank: Bank, design: Design, settings: FixedSettings) -> None:
        super().__init__(bank, design, settings)
        self.length = design.length or min(USUAL_LENGTH, len(bank))
        self.order: Ints = np.random.default_rng(design.seed).permutation(len(bank))
        if settings.form == "random":
            return
        difficulty = difficulties(bank)
        if difficulty is None:
            raise UserError(
                f"A {settings.form} form needs a difficulty for every item of {bank.name}. "
                "Fill in its difficulty, p_value or irt_b column, or use the random form."
            )
        if settings.form == "rectangular":
            self.order = rectangular(difficulty, min(self.length, len(bank)), self.order)
        else:
            # Labels have no zero; on the other scales, zero suits the average person.
            on_scale = bank.has("b") or bank.has("p_value")
            self.order = peaked(difficulty, 0.0 if on_scale else float(np.median(difficulty)), self.order)

    @classmethod
    def needs_pretest(cls, bank: Bank, settings: FixedSettings) -> bool:
        return settings.form != "random" and difficulties(bank) is None

    @classmethod
    def pretest(cls, bank: Bank, answers: Answers) -> Bank:
        return with_classical_statistics(bank, answers)

    def start(self, batch: Batch) -> State:
        return State()

    def choose(self, state: State, batch: Batch) -> Ints:
        items = self.order.take(batch.steps, mode="clip")
        # After k answers the first k places are all closed, so place k is next unless it too is closed.
        late = np.flatnonzero(~batch.is_open(items))
        if len(late):
            still_open = batch.cells[batch.seats[late]][:, self.order]
            items[late] = np.where(still_open.any(axis=1), self.order[still_open.argmax(axis=1)], NONE)
        return items

    def score(self, answers: Answers, prior: Floats) -> Scores:
        return Scores("number right", np.where(answers.lengths > 0, answers.number_right(), np.nan))
