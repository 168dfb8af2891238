"""Binet's procedure, as Weiss (1973, "Binet's Testing Strategy") gives it: down to the basal, up to the ceiling."""

import numpy as np

from tailorcat.arrays import Bools, Floats, Ints
from tailorcat.bank import Bank
from tailorcat.methods.base import Batch
from tailorcat.methods.classic.base import Classic, Progress
from tailorcat.methods.classic.settings import BinetSettings
from tailorcat.methods.plan import Design
from tailorcat.methods.stradaptive.tally import Tally
from tailorcat.responses import Answers
from tailorcat.results import Scores, Stop


class Binet(Classic[BinetSettings]):
    """Each stratum is a level. The state's `target` stays at the entry."""

    def __init__(self, bank: Bank, design: Design, settings: BinetSettings) -> None:
        super().__init__(bank, design, settings)
        self.length = design.length or len(bank)

    def _search(self, state: Progress, allowed: Bools) -> tuple[Ints, Ints]:
        """The level that each is on, and a Stop code."""
        levels, everyone = np.arange(len(self.pool)), np.arange(len(allowed))
        pending = (state.asked < self.settings.level_size) & self.stocked(allowed)
        done = ~pending & (state.asked > 0)
        passed, failed = done & (state.right == state.asked), done & (state.right == 0)
        basal = np.where((pending | passed) & (levels <= state.target[:, None]), levels, -1).max(axis=1)
        # While the search goes down, `basal` is itself pending, and so the first level ahead.
        ahead = (pending | failed) & (levels >= basal[:, None])
        level = ahead.argmax(axis=1)
        return level, np.where(ahead.any(axis=1), failed[everyone, level] * Stop.CEILING, Stop.TOP_USED_UP)

    def stop(self, state: Progress, batch: Batch) -> Ints:
        return np.where(batch.steps > 0, self._search(state, self.allowed(batch))[1], 0)

    def choose(self, state: Progress, batch: Batch) -> Ints:
        allowed = self.allowed(batch)
        return self.next_of(self._search(state, allowed)[0], allowed)

    def score(self, answers: Answers, prior: Floats) -> Scores:
        tally = Tally.blank(answers.n_persons, len(self.pool))
        cells = answers.persons.astype(np.intp) * len(self.pool) + self.pool.stratum[answers.items]
        tally.count(self.pool, cells, answers.items, answers.marks)
        # A level not asked counts as the next harder one asked: in full below a basal, but not in a test cut short.
        credit, total = np.zeros((2, answers.n_persons))
        for share in tally.share().T[::-1]:
            credit = np.where(np.isnan(share), credit, share)
            total += credit
        meaning = "the basal level plus the share right in each level above (Binet's mental age)"
        return Scores(meaning, np.where(answers.lengths > 0, total, np.nan))
