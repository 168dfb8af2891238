"""The flexilevel test: Lord (1971), Journal of Educational Measurement 8, 147-151."""

import numpy as np

from tailorcat.arrays import Bools, Floats, Ints
from tailorcat.bank import Bank
from tailorcat.methods.base import NONE, Batch
from tailorcat.methods.classic.base import Classic, Progress
from tailorcat.methods.classic.settings import StrataSettings
from tailorcat.methods.plan import Design
from tailorcat.methods.stradaptive.pool import Pool
from tailorcat.responses import Answers
from tailorcat.results import Scores


def booklet(pool: Pool, size: int) -> Ints:
    """`size` items, easiest first, as places of `pool.order`: the leading ones of each stratum, in proportion."""
    counts = np.diff(np.round(pool.starts * size / len(pool.order) + 1e-9).astype(np.intp))
    places = np.concatenate([start + np.arange(count) for start, count in zip(pool.starts, counts, strict=False)])
    return places[np.argsort(pool.difficulty[pool.order[places]], kind="stable")]


class Flexilevel(Classic[StrataSettings]):
    def __init__(self, bank: Bank, design: Design, settings: StrataSettings) -> None:
        super().__init__(bank, design, settings)
        self.length = min(self.length, (len(bank) + 1) // 2)
        if design.length and design.length > self.length:
            self.notes.append(
                f"A flexilevel test of {design.length} needs {2 * design.length - 1} items, and {bank.name} has "
                f"{len(bank)}, so each person gets {self.length}."
            )
        self._booklet = booklet(self.pool, 2 * self.length - 1)

    def choose(self, state: Progress, batch: Batch) -> Ints:
        right = state.right.sum(axis=1)
        places = self._booklet[self.length - 1 + np.where(state.move > 0, right, right - batch.steps)]
        allowed = self.allowed(batch)
        items: Ints = self.pool.order[places]
        if len(late := np.flatnonzero(~allowed[np.arange(len(batch)), places])):
            items[late] = self._stand_ins(items[late], allowed[late])
        return items

    def _stand_ins(self, items: Ints, allowed: Bools) -> Ints:
        """The nearest in difficulty, from outside the booklet if possible, so that the rest of the path is kept."""
        difficulty = self.pool.difficulty
        distance = np.abs(difficulty[self.pool.order] - difficulty[items, None])
        distance[:, self._booklet] += np.ptp(difficulty) + 1
        return np.where(allowed.any(axis=1), self.pool.order[np.where(allowed, distance, np.inf).argmin(axis=1)], NONE)

    def score(self, answers: Answers, prior: Floats) -> Scores:
        score, began = np.full(answers.n_persons, np.nan), answers.lengths > 0
        score[began] = answers.number_right()[began] + 0.5 * (answers.marks[answers.offsets[1:][began] - 1] == 0)
        return Scores("number right, plus a half if the last answer was wrong", score)
