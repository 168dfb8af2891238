"""The conventional test: the same items for everyone, scored by the number right."""

from dataclasses import replace

import numpy as np

from tailorcat.arrays import Floats, Ints
from tailorcat.bank import Bank
from tailorcat.draws import person_keys
from tailorcat.errors import UserError
from tailorcat.methods.adaptive.constraints import Constraints, ConstraintState
from tailorcat.methods.adaptive.settings import AdaptiveSettings
from tailorcat.methods.base import NONE, USUAL_LENGTH, Batch, Method
from tailorcat.methods.fixed.settings import FixedSettings
from tailorcat.methods.plan import Design
from tailorcat.models.classical import difficulties, with_classical_statistics
from tailorcat.responses import Answers
from tailorcat.results import Scores


def peaked(difficulty: Floats, centre: float, order: Ints) -> Ints:
    """The items of `order`, nearest to `centre` first."""
    return order[np.argsort(np.abs(difficulty[order] - centre), kind="stable")]


def band_middles(difficulty: Floats, length: int) -> Floats:
    edges = np.linspace(difficulty.min(), difficulty.max(), length + 1)
    return np.asarray((edges[:-1] + edges[1:]) / 2)


def rectangular(difficulty: Floats, targets: Floats, order: Ints) -> Ints:
    """The items of `order`, led by the one nearest to each of the `targets`."""
    left, form = difficulty[order], []
    for target in targets:
        form.append(int(np.abs(left - target).argmin()))
        left[form[-1]] = np.inf
    return np.concatenate((order[form], order[np.isfinite(left)]))


class Fixed(Method[FixedSettings, ConstraintState]):
    """Someone who cannot be given an item of the form gets the next item in the same order of preference."""

    def __init__(self, bank: Bank, design: Design, settings: FixedSettings) -> None:
        super().__init__(bank, design, settings)
        self.length = design.length or min(USUAL_LENGTH, len(bank))
        self.order: Ints = np.random.default_rng(design.seed).permutation(len(bank))
        self._constraints = Constraints(bank, design, AdaptiveSettings(topics=settings.topics), self.length)
        self._key = person_keys(design.seed, np.zeros(1, np.uint64))
        self._bands: tuple[Floats, Floats] | None = None
        if settings.form == "random":
            return
        difficulty = difficulties(bank)
        if difficulty is None:
            raise UserError(
                f"A {settings.form} form needs a difficulty for every item of {bank.name}. "
                "Fill in its difficulty, p_value or irt_b column, or use the random form."
            )
        if settings.form == "rectangular":
            self._bands = difficulty, band_middles(difficulty, min(self.length, len(bank)))
            self.order = rectangular(*self._bands, self.order)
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

    def start(self, batch: Batch) -> ConstraintState:
        return self._constraints.start(self._alike(batch))

    def record(self, state: ConstraintState, batch: Batch, items: Ints, marks: Ints, options: Ints) -> None:
        self._constraints.record(state, batch, items)

    def choose(self, state: ConstraintState, batch: Batch) -> Ints:
        if state.counts.size:
            return self._constraints.pick(self._merit(batch), state, self._alike(batch))
        items = self.order.take(batch.steps, mode="clip")
        # After k answers the first k places are all closed, so place k is next unless it too is closed.
        late = np.flatnonzero(~batch.is_open(items))
        if len(late):
            still_open = batch.cells[batch.seats[late]][:, self.order]
            items[late] = np.where(still_open.any(axis=1), self.order[still_open.argmax(axis=1)], NONE)
        return items

    def _alike(self, batch: Batch) -> Batch:
        """With one key for everyone, ties fall the same way for all, and so all get one form."""
        return replace(batch, keys=self._key.repeat(len(batch)))

    def _merit(self, batch: Batch) -> Floats:
        """(examinees, items). A rectangular form goes band by band, so that each topic is spread over them."""
        if self._bands is None:
            return np.broadcast_to(-np.argsort(self.order).astype(float), (len(batch), len(self.bank)))
        difficulty, middles = self._bands
        return -np.abs(difficulty - middles.take(batch.steps, mode="clip")[:, None])

    def score(self, answers: Answers, prior: Floats) -> Scores:
        return Scores("number right", np.where(answers.lengths > 0, answers.number_right(), np.nan))
