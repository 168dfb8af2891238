"""selfcal: choose by what is known so far, refit as answers come, and score everyone against the final fit."""

import sys
from dataclasses import dataclass, replace

import numpy as np

from tailorcat.arrays import Floats, Ints
from tailorcat.bank import Bank
from tailorcat.grading import Placement
from tailorcat.methods.adaptive.constraints import Constraints, ConstraintState
from tailorcat.methods.adaptive.lengths import lengths
from tailorcat.methods.base import USUAL_LENGTH, Batch, Method, State
from tailorcat.methods.log import Log
from tailorcat.methods.plan import Design
from tailorcat.methods.selfcal.knowledge import STANDARD, Knowledge
from tailorcat.methods.selfcal.report import scores_of
from tailorcat.methods.selfcal.selection import Selector
from tailorcat.methods.selfcal.settings import SelfcalSettings
from tailorcat.models.curves import Curves
from tailorcat.models.grid import indicator, normalised
from tailorcat.models.joint.evidence import INTERCEPT, SLOPE
from tailorcat.models.joint.fit import Fit
from tailorcat.models.joint.propagation import guessing
from tailorcat.responses import Answers, offsets_of
from tailorcat.results import Scores, Stop

GROWTH = 8
"""A refit comes when the log has grown by one part in this many, so all the refits together cost a few full ones."""
SWEEPS = 3
ENOUGH_TO_CHOOSE_BY = 1_000_000
"""Past this many answers, more would not change the choices. The final fit still uses them all."""
ROUND_CELLS = 2**23


@dataclass
class SelfcalState(State):
    items: Ints
    """(examinees, length), as `marks` is."""
    marks: Ints
    log_weights: Floats
    """(examinees, nodes): a cache of the posterior, under the knowledge numbered `edition`."""
    edition: Ints
    constraints: ConstraintState


class Selfcal(Method[SelfcalSettings, SelfcalState]):
    scores_theta = True

    def __init__(self, bank: Bank, design: Design, settings: SelfcalSettings) -> None:
        super().__init__(bank, design, settings)
        self.least, self.length = lengths(settings, design.length, len(bank))
        self._fit = Fit(bank, in_turn=design.arrival != "together")
        if settings.exposure_control == "sympson-hetter" and not (design.frozen or self._fit.inherited.fixed.all()):
            settings = replace(settings, exposure_control="cap")
            self.notes.append(
                "Sympson-Hetter chances stop holding as soon as the items are learned anew, so max_exposure was "
                "held by counting instead. They apply to a frozen test or a calibrated bank."
            )
        self.constraints = Constraints(bank, design, settings, self.length)
        self.notes += self.constraints.notes
        self.learns = not design.frozen or self.constraints.learns
        self._usual = min(self.length, USUAL_LENGTH if settings.stops_early else len(bank))
        # Frozen, nothing is gained by keeping a class to a working set, and the bank learns more without one.
        tried = self._fit.inherited.known | design.frozen
        self._selector = Selector(bank, tried, design.seed, self._usual, settings.exploration)
        self._edition, self._due = 0, self._usual if design.arrival == "own-pace" else 0
        self._use(Knowledge.of(self._fit, self._usual))
        items = self.knowledge.items
        slope = np.maximum(items.mean[:, SLOPE], 0.05)
        curves = Curves(slope, -items.mean[:, INTERCEPT] / slope, guessing(items.mean.T, items.upper), items.upper)
        self.constraints.tune(self, curves)

    def batch_size(self, tested: int, waiting: int) -> int:
        most = max(1, ROUND_CELLS // max(len(self.bank), 256))
        # Between two refits the knowledge stands still, so those who come one by one can be served as a batch.
        return min(most, _next_refit(tested) - tested) if self.design.arrival == "one-by-one" else most

    def learn(self, log: Log, batch: Batch) -> None:
        self.constraints.learn(log, batch)
        if self.design.frozen or len(self._fit.answers.items) > ENOUGH_TO_CHOOSE_BY:
            return
        if self.design.arrival == "one-by-one":
            if len(batch) and not batch.steps.any() and batch.persons[0] >= self._due:
                self._due = _next_refit(int(batch.persons[0]))
                self.refit(log.answers(), log.prior(), self._due)
        elif log.size >= self._due:
            self._due = log.size + max(log.size // GROWTH, self._usual if len(batch) == 1 else 1)
            self.refit(log.answers(), log.prior(), log.n_persons)

    def refit(self, answers: Answers, prior: Floats, persons: int) -> None:
        """Learn from a log that holds the last one, for a cohort that will soon number `persons`."""
        self._fit.extend(answers, prior)
        self._fit.improve(SWEEPS)
        coming = persons * self._usual
        # In rounds, the working set opens gradually: the first rounds would spread too thinly over all of it.
        self._use(Knowledge.of(self._fit, np.sqrt(coming * min(coming, len(answers.items) + persons))))

    def snapshot(self, log: Log) -> bytes | None:
        if self.design.frozen:
            return None
        self.refit(log.answers(), log.prior(), log.n_persons)
        return self.knowledge.to_bytes()

    def adopt(self, snapshot: bytes | None) -> None:
        self._due = sys.maxsize
        if snapshot:
            self._use(Knowledge.from_bytes(snapshot))

    def start(self, batch: Batch) -> SelfcalState:
        shape = len(batch), min(self.length, len(self.bank))
        return SelfcalState(
            np.zeros(shape, np.int16),
            np.zeros(shape, np.int8),
            np.tile(-(STANDARD**2) / 2, (len(batch), 1)),
            np.full(len(batch), self._edition),
            self.constraints.start(batch),
        )

    def stop(self, state: SelfcalState, batch: Batch) -> Ints:
        reasons, settings = np.zeros(len(batch), np.int8), self.settings
        if not settings.stops_early or batch.steps[0] < self.least:
            return reasons
        weights, grid = self._posterior(state, batch), self.knowledge.grid
        if settings.target_se is not None:
            reasons[weights @ grid**2 - (weights @ grid) ** 2 <= settings.target_se**2] = Stop.PRECISION
        if settings.cut is not None or settings.stop_at_level:
            forecast = self.knowledge.forecaster.forecast(self._answers(state, batch), weights)
            wanted = [{"fail": 0, "pass": settings.cut}] if settings.cut is not None else []
            wanted += [dict(settings.levels or {})] * settings.stop_at_level
            surest = [Placement.of(levels, forecast.reaching).chances.max(axis=1) for levels in wanted]
            reasons[np.min(surest, axis=0) >= settings.confidence] = Stop.DECIDED
        return reasons

    def choose(self, state: SelfcalState, batch: Batch) -> Ints:
        merit = self._selector.merit(self._posterior(state, batch), batch)
        return self.constraints.pick(merit, state.constraints, batch)

    def record(self, state: SelfcalState, batch: Batch, items: Ints, marks: Ints, options: Ints) -> None:
        self._note(state, batch, items[:, None], marks[:, None])

    def resume(self, state: SelfcalState, batch: Batch, items: Ints, marks: Ints, options: Ints) -> None:
        """All at once, since a server resumes at every answer."""
        batch.close(batch.seats.repeat(len(items)), items)
        batch.steps += len(items)
        self._note(state, batch, items[None], marks[None])

    def _note(self, state: SelfcalState, batch: Batch, items: Ints, marks: Ints) -> None:
        """The latest answers, as (examinees, answers)."""
        end = int(batch.steps[0])
        if end > state.items.shape[1]:  # A resumed test that was longer than this one's length.
            state.items, state.marks = (np.pad(each, ((0, 0), (0, end))) for each in (state.items, state.marks))
        state.items[:, end - items.shape[1] : end], state.marks[:, end - items.shape[1] : end] = items, marks
        state.log_weights += self.knowledge.log_table[2 * items + marks].sum(axis=1)
        for latest in items.T:
            self.constraints.record(state.constraints, batch, latest)

    def score(self, answers: Answers, prior: Floats) -> Scores:
        return scores_of(self.final_fit(answers, prior), self.bank, answers)

    def _use(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self._edition += 1
        self._selector.prepare(knowledge)

    def _answers(self, state: SelfcalState, batch: Batch) -> Answers:
        items, marks = (each[:, : batch.steps[0]].ravel() for each in (state.items, state.marks))
        return Answers(offsets_of(batch.steps), items, marks, marks, len(self.bank))

    def _posterior(self, state: SelfcalState, batch: Batch) -> Floats:
        if state.edition[0] != self._edition:
            state.log_weights = indicator(self._answers(state, batch)) @ self.knowledge.log_table - STANDARD**2 / 2
            state.edition[:] = self._edition
        return normalised(state.log_weights)


def _next_refit(person: int) -> int:
    """One by one: the first person after this one for whom the items are fitted anew."""
    due = 1
    while due <= person:
        due += max(1, due // GROWTH)
    return due
