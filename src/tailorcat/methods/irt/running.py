"""Each examinee's ability as the answers come in."""

from dataclasses import dataclass

import numpy as np

from tailorcat.arrays import Bools, Floats, Ints
from tailorcat.methods.base import State
from tailorcat.models.ability import Estimator, owen_update
from tailorcat.models.grid import grid_mean, grid_sd, normalised
from tailorcat.responses import Answers, offsets_of

LEAST_TOTAL = 1e-20
"""A posterior is scaled back up once its weights sum to less."""


@dataclass
class Running(State):
    posterior: Floats
    """(examinees, nodes): weights in proportion to it. Float32 would lose those that a change of form must revive."""
    theta: Floats
    se: Floats
    """Kept up to date only for a tracker that is asked for errors."""
    borrowed: Bools
    """Where the estimator ran to an end of the scale, as ml does until the answers are mixed, and eap stands in."""
    answered: Ints
    """(examinees, length): twice the item, plus the mark. Only the estimators that seek a mode keep it."""


class Tracker:
    def __init__(self, estimator: Estimator, length: int, errors: bool) -> None:
        self._estimator, self._errors = estimator, errors
        self._nodes = estimator.nodes
        self._chances = np.exp(estimator.table)
        self._kept = 0 if estimator.kind in ("eap", "owen") else min(length, len(estimator.curves.b))

    def prior_at(self, centres: Floats) -> Floats:
        """(centres, nodes): the prior, moved to each centre."""
        distance = (self._estimator.nodes - centres[:, None]) / self._estimator.sd
        return normalised(-(distance**2) / 2)

    def start(self, size: int) -> Running:
        mean, sd = self._estimator.mean, self._estimator.sd
        posterior = self.prior_at(np.array([mean])).repeat(size, axis=0)
        answered = np.zeros((size, self._kept), np.int32)
        return Running(posterior, np.full(size, mean), np.full(size, sd), np.zeros(size, bool), answered)

    def record(self, state: Running, steps: Ints, items: Ints, marks: Ints) -> None:
        """`steps` counts this answer."""
        columns, posterior = 2 * items + marks, state.posterior
        posterior *= self._chances.take(columns, axis=0)
        total = np.vecdot(posterior, np.ones_like(self._nodes))
        if len(faded := np.flatnonzero(total < LEAST_TOTAL)):
            posterior[faded] /= total[faded, None]
            total[faded] = 1
        if self._estimator.kind == "owen":
            state.theta, variance = owen_update(state.theta, state.se**2, self._estimator.curves[items], marks)
            state.se = np.sqrt(variance)
            return
        state.theta = grid_mean(posterior, self._nodes, total)
        if self._errors:
            state.se = grid_sd(posterior, self._nodes, state.theta, total)
        if self._kept:
            self._seek_modes(state, steps, columns)

    def _seek_modes(self, state: Running, steps: Ints, columns: Ints) -> None:
        if steps.max() > state.answered.shape[1]:  # A test resumed after its length was lowered.
            state.answered = np.pad(state.answered, ((0, 0), (0, 1)))
        state.answered[np.arange(len(steps)), steps - 1] = columns
        items, marks = np.divmod(state.answered[np.arange(state.answered.shape[1]) < steps[:, None]], 2)
        found = self._estimator(Answers(offsets_of(steps), items, marks, marks, len(self._estimator.curves.b)))
        state.borrowed = found.bound != 0
        state.theta = np.where(state.borrowed, state.theta, found.theta)
        state.se = np.where(state.borrowed, state.se, found.se)
