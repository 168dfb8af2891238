"""The two-stage test: Lord (1971), Psychometrika 36, 227-241, with the scoring of Betz and Weiss (1973)."""

import numpy as np
from scipy.special import ndtri

from tailorcat.arrays import Floats, Ints
from tailorcat.bank import Bank
from tailorcat.errors import UserError
from tailorcat.methods.base import USUAL_LENGTH, Batch
from tailorcat.methods.classic.base import Classic, Progress
from tailorcat.methods.classic.settings import TwoStageSettings
from tailorcat.methods.plan import Design
from tailorcat.methods.stradaptive.tally import ratio
from tailorcat.models.curves import OGIVE_SCALE
from tailorcat.responses import Answers
from tailorcat.results import Scores


class TwoStage(Classic[TwoStageSettings]):
    def __init__(self, bank: Bank, design: Design, settings: TwoStageSettings) -> None:
        super().__init__(bank, design, settings)
        self.routing = settings.routing_length or -(-min(self.length, len(bank)) // 3)
        if settings.routing_length and self.routing >= (length := design.length or USUAL_LENGTH):
            raise UserError(
                f"routing_length is {self.routing}, which leaves no second stage in a test of {length}. "
                "Lower it, or raise length."
            )
        # Normal deviates of p-values have a slope near 1 on their own scale. For labels, 1 is a guess.
        slope = np.nan_to_num(bank.column("a"), nan=1) / OGIVE_SCALE if bank.has("b") else np.ones(len(bank))
        self._items = np.stack((slope, self.pool.difficulty, np.nan_to_num(bank.chance)))
        self._strata = np.stack([np.bincount(self.pool.stratum, row) / self.pool.sizes for row in self._items], axis=1)

    def record(self, state: Progress, batch: Batch, items: Ints, marks: Ints, options: Ints) -> None:
        super().record(state, batch, items, marks, options)
        routed = np.flatnonzero(batch.steps == self.routing)
        means = state.asked[routed] @ self._strata / self.routing
        level = ability(np.full(len(routed), self.routing), state.right[routed].sum(axis=1), *means.T)
        state.target[routed] = np.abs(level[:, None] - self.pool.means).argmin(axis=1)

    def score(self, answers: Answers, prior: Floats) -> Scores:
        second = np.arange(len(answers.items)) - answers.offsets[answers.persons] >= self.routing
        stages, size = 2 * answers.persons + second, 2 * answers.n_persons
        asked = np.bincount(stages, minlength=size)
        means = (ratio(np.bincount(stages, row[answers.items], size), asked) for row in self._items)
        weighted = asked * ability(asked, np.bincount(stages, answers.marks, size), *means)
        score = ratio(np.nansum(weighted.reshape(-1, 2), axis=1), answers.lengths)
        return Scores("mean of the two stages' ability estimates, weighted by their lengths", score)


def ability(asked: Ints, right: Floats | Ints, slope: Floats, difficulty: Floats, chance: Floats) -> Floats:
    """Lord's estimate from a peaked test. A perfect or chance score is moved in by half an item, to keep it finite."""
    knowable = asked * (1 - chance)
    edge = np.minimum(ratio(np.full(len(asked), 0.5), knowable), 0.25)
    known = ratio(right - asked * chance, knowable).clip(edge, 1 - edge)
    return np.asarray(difficulty + ndtri(known) / np.maximum(slope, 0.1))
