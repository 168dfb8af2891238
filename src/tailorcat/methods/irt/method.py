"""The classic adaptive test: estimate ability, ask the best item for that estimate, and repeat."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tailorcat.arrays import Floats, Ints
from tailorcat.bank import Bank
from tailorcat.errors import UserError
from tailorcat.methods.adaptive.constraints import Constraints, ConstraintState
from tailorcat.methods.adaptive.lengths import lengths
from tailorcat.methods.base import Batch, Method, State
from tailorcat.methods.irt.cut import Cut, theta_at
from tailorcat.methods.irt.running import Running, Tracker
from tailorcat.methods.irt.selection import rule_for
from tailorcat.methods.irt.settings import IrtSettings
from tailorcat.methods.log import Log
from tailorcat.methods.plan import Design
from tailorcat.models.ability import Estimator, extremes
from tailorcat.models.calibration.fit import calibrated_bank
from tailorcat.models.curves import Curves
from tailorcat.models.grid import indicator
from tailorcat.responses import Answers
from tailorcat.results import Scores, Stop


@dataclass
class IrtState(State):
    ability: Running
    log_ratio: Floats
    """The evidence for being above the cut."""
    constraints: ConstraintState


class Irt(Method[IrtSettings, IrtState]):
    scores_theta = True

    def __init__(self, bank: Bank, design: Design, settings: IrtSettings) -> None:
        super().__init__(bank, design, settings)
        curves, prior = Curves.of(bank), (settings.ability_mean, settings.ability_sd)
        self.least, self.length = lengths(settings, design.length, len(bank))
        self.estimator = Estimator(curves, settings.estimator, self.length, *prior)
        self.tracker = Tracker(self.estimator, self.length, errors=settings.stops_early)
        self.cut = None
        if settings.cut is not None:
            self.cut = Cut(theta_at(settings.cut, self.estimator, bank), settings, self.estimator)
        self.constraints = Constraints(bank, design, settings, self.length)
        self.rule = rule_for(settings, self.estimator, self.length, self.constraints.topic_of_item)
        self.constraints.tune(self, curves, *prior)
        self.learns = self.constraints.learns
        self.notes += self.constraints.notes

    @classmethod
    def needs_pretest(cls, bank: Bank, settings: IrtSettings) -> bool:
        return not bank.has("b")

    @classmethod
    def pretest(cls, bank: Bank, answers: Answers) -> Bank:
        return calibrated_bank(bank, answers)

    def batch_size(self, tested: int, waiting: int) -> int:
        if self.learns and self.design.arrival == "one-by-one":
            return 1
        return super().batch_size(tested, waiting)

    def learn(self, log: Log, batch: Batch) -> None:
        self.constraints.learn(log, batch)

    def start(self, batch: Batch) -> IrtState:
        low, high = self.estimator.nodes[[0, -1]]
        if self.settings.start_at_prior and len(beyond := batch.prior[(batch.prior < low) | (batch.prior > high)]):
            raise UserError(
                f"A prior of {beyond[0]:g} is not a theta, which runs from {low:g} to {high:g}. "
                "Put the priors on the bank's scale, or drop start_at_prior."
            )
        return IrtState(self.tracker.start(len(batch)), np.zeros(len(batch)), self.constraints.start(batch))

    def stop(self, state: IrtState, batch: Batch) -> Ints:
        reasons, ability = super().stop(state, batch), state.ability
        if self.settings.target_se is not None:
            reasons[(ability.se <= self.settings.target_se) & ~ability.borrowed] = Stop.PRECISION
        if self.cut is not None:
            reasons[self.cut.decided(ability.theta, ability.se, state.log_ratio)] = Stop.DECIDED
        return reasons * (batch.steps >= self.least)

    def choose(self, state: IrtState, batch: Batch) -> Ints:
        merits = self.rule.merits(*self._aim(state.ability, batch), batch.steps)
        return self.constraints.pick(merits, state.constraints, batch)

    def record(self, state: IrtState, batch: Batch, items: Ints, marks: Ints, options: Ints) -> None:
        self.tracker.record(state.ability, batch.steps, items, marks)
        self.constraints.record(state.constraints, batch, items)
        if self.cut is not None:
            state.log_ratio += self.cut.log_ratios[2 * items + marks]

    def score(self, answers: Answers, prior: Floats) -> Scores:
        found = self.estimator(answers)

        def details() -> dict[str, Any]:
            fields: dict[str, Any] = {"extreme": extremes(answers, found.bound)}
            if self.cut is not None:
                above = self.cut.above(found.theta, indicator(answers) @ self.cut.log_ratios)
                fields["above_cut"] = np.where(answers.lengths > 0, above, np.array(None))
            return fields

        return Scores(f"theta ({self.settings.estimator})", found.theta, found.se, details)

    def _aim(self, ability: Running, batch: Batch) -> tuple[Floats, Floats]:
        """The estimates and posteriors to choose for. A person's own prior steers their first item and no score."""
        if not self.settings.start_at_prior:
            return ability.theta, ability.posterior
        first = (batch.steps == 0) & ~np.isnan(batch.prior)
        theta = np.where(first, batch.prior, ability.theta)
        return theta, np.where(first[:, None], self.tracker.prior_at(theta), ability.posterior)
