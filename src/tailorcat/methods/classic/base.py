"""What the classic designs share: the stradaptive pool and entry, and a running count."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from tailorcat.arrays import Bools, Floats, Ints
from tailorcat.bank import Bank
from tailorcat.content import Question
from tailorcat.errors import UserError
from tailorcat.methods.base import NONE, USUAL_LENGTH, Batch, Method, State
from tailorcat.methods.classic.settings import StrataSettings
from tailorcat.methods.plan import Design
from tailorcat.methods.stradaptive.entry import Entry
from tailorcat.methods.stradaptive.method import Stradaptive
from tailorcat.methods.stradaptive.pool import build_pool
from tailorcat.models.classical import with_classical_statistics
from tailorcat.responses import Answers

SettingsT = TypeVar("SettingsT", bound=StrataSettings)


@dataclass
class Progress(State):
    target: Floats
    """The stratum to ask from, at first the entry. A fraction says which neighbour stands in when it is used up."""
    move: Ints
    """1 after a right answer, -1 after a wrong one, 0 before any."""
    asked: Ints
    right: Ints
    """(examinees, strata), as `asked` is."""


class Classic(Method[SettingsT, Progress]):
    """Unless a design chooses otherwise, it asks the next item of the target stratum."""

    def __init__(self, bank: Bank, design: Design, settings: SettingsT) -> None:
        super().__init__(bank, design, settings)
        if self.needs_pretest(bank, settings):
            raise UserError(
                f"A {design.method} test needs a difficulty for every item of {bank.name}. "
                "Fill in one of the columns difficulty, p_value, irt_b and stratum, or use the method selfcal."
            )
        self.length = design.length or min(USUAL_LENGTH, len(bank))
        self.pool = build_pool(bank, settings.for_pool())
        self.entry = Entry(self.pool, settings.for_pool())

    @classmethod
    def needs_pretest(cls, bank: Bank, settings: SettingsT) -> bool:
        return Stradaptive.needs_pretest(bank, settings.for_pool())

    @classmethod
    def pretest(cls, bank: Bank, answers: Answers) -> Bank:
        return with_classical_statistics(bank, answers)

    def entry_question(self) -> Question | None:
        return self.entry.question

    def start(self, batch: Batch) -> Progress:
        prior = batch.prior if hasattr(self.settings, "entry") else np.full(len(batch), np.nan)
        asked, right = np.zeros((2, len(batch), len(self.pool)), np.intp)
        entry = self.entry.strata(prior).astype(float)
        return Progress(entry, np.zeros(len(batch), np.intp), asked, right)

    def record(self, state: Progress, batch: Batch, items: Ints, marks: Ints, options: Ints) -> None:
        cells = np.arange(len(batch)), self.pool.stratum[items]
        state.asked[cells] += 1
        state.right[cells] += marks
        state.move = 2 * marks.astype(np.intp) - 1

    def choose(self, state: Progress, batch: Batch) -> Ints:
        return self.next_of(state.target, self.allowed(batch))

    def allowed(self, batch: Batch) -> Bools:
        """(examinees, places of `pool.order`): what is open."""
        return batch.open().take(self.pool.order, axis=1)

    def stocked(self, allowed: Bools) -> Bools:
        """(examinees, strata): whether anything is left to ask."""
        return np.logical_or.reduceat(allowed, self.pool.starts[:-1], axis=1)

    def next_of(self, target: Floats | Ints, allowed: Bools) -> Ints:
        """The first allowed item of the stratum nearest to each `target` that has one; of two, the easier."""
        left = self.stocked(allowed)
        strata = np.where(left, np.abs(np.arange(len(self.pool)) - target[:, None]), np.inf).argmin(axis=1)
        places = (allowed & (np.arange(allowed.shape[1]) >= self.pool.starts[strata, None])).argmax(axis=1)
        return np.where(left.any(axis=1), self.pool.order[places], NONE)
