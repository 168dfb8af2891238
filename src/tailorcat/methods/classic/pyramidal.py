"""The pyramidal test, up one and down one, with Lord's (1970) average difficulty score."""

import numpy as np

from tailorcat.arrays import Floats, Ints
from tailorcat.methods.base import Batch
from tailorcat.methods.classic.base import Classic, Progress
from tailorcat.methods.classic.settings import EntrySettings
from tailorcat.methods.stradaptive.tally import ratio
from tailorcat.responses import Answers
from tailorcat.results import Scores

ONWARD = 1.25
"""One stratum, and a little more so that a used-up stratum is stepped over."""


class Pyramidal(Classic[EntrySettings]):
    def record(self, state: Progress, batch: Batch, items: Ints, marks: Ints, options: Ints) -> None:
        super().record(state, batch, items, marks, options)
        state.target = self.pool.stratum[items] + ONWARD * state.move

    def score(self, answers: Answers, prior: Floats) -> Scores:
        step = np.diff(self.pool.means).mean() if len(self.pool) > 1 else 1.0
        # Lord leaves out the first item, which tells nothing, and counts the one that would have come next.
        led_to = self.pool.difficulty[answers.items] + step * (2 * answers.marks - 1)
        score = ratio(np.bincount(answers.persons, led_to, answers.n_persons), answers.lengths)
        return Scores("mean difficulty that the answers led to (Lord's average difficulty)", score)
