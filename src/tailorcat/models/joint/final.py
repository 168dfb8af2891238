"""The final fit, against which everyone is scored. It starts cold, so it is a function of the bank and the log."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from tailorcat.arrays import Floats
from tailorcat.bank import Bank
from tailorcat.models.joint.evidence import GUESS, INTERCEPT, SLOPE, STORED, is_inherited
from tailorcat.models.joint.fit import Fit
from tailorcat.models.joint.prediction import TAIL, Forecast, Forecaster
from tailorcat.models.joint.propagation import NODES, Abilities, guessing
from tailorcat.responses import Answers
from tailorcat.results import Percent

BLOCK = 2048
GRID = np.linspace(-5, 5, 81)


class FinalFit:
    """Nothing is computed until it is asked for."""

    def __init__(
        self, bank: Bank, answers: Answers, prior: Floats, *, frozen: bool = False, in_turn: bool = False
    ) -> None:
        self._bank, self._answers, self._prior, self._frozen = bank, answers, prior, frozen
        self._in_turn = in_turn
        self.converged = False

    @cached_property
    def fit(self) -> Fit:
        fit = Fit(self._bank, frozen=self._frozen, in_turn=self._in_turn)
        fit.extend(self._answers, self._prior)
        self.converged = fit.improve()
        return fit

    @cached_property
    def abilities(self) -> Abilities:
        return self.fit.abilities()

    @cached_property
    def forecast(self) -> Forecast:
        people, answers, cohort = self.abilities, self._answers, self.fit.cohort
        forecaster = Forecaster(self.fit.items, cohort.mean + cohort.sd * GRID)
        mean, variance = np.empty((2, answers.n_persons))
        for start in range(0, answers.n_persons, BLOCK):
            part = slice(start, start + BLOCK)
            nodes = people.centre[part] + people.width[part] * NODES
            found = forecaster.forecast(answers.block(start, start + BLOCK), people.weights[:, part].T, nodes.T)
            mean[part], variance[part] = found.mean, found.variance
        return Forecast(answers.number_right(), answers.n_items - answers.lengths, mean, variance)

    def percent(self) -> Percent:
        counts = self.forecast.expected, self.forecast.quantile(TAIL), self.forecast.quantile(1 - TAIL)
        # A very lopsided distribution can have its mean beyond a quantile.
        ordered = counts[0], np.minimum(counts[1], counts[0]), np.maximum(counts[2], counts[0])
        whole = np.where(self._answers.lengths > 0, len(self._bank), np.nan)
        return Percent(*(100 * (count.round(4) / whole) for count in ordered))

    def parameters(self) -> dict[str, Floats]:
        """Each item's a, b and c with their standard errors, by the delta method."""
        items = self.fit.items
        mean, covariance = items.mean, items.whole_covariance()
        a = np.copysign(np.maximum(np.abs(mean[:, SLOPE]), 0.05), mean[:, SLOPE])
        b, c = -mean[:, INTERCEPT] / a, guessing(mean.T, items.upper)
        by_b = np.stack((b, np.ones_like(b), np.zeros_like(b)), axis=1) / a[:, None]
        se_a, se_c = np.sqrt(covariance[:, SLOPE, SLOPE]), np.sqrt(covariance[:, GUESS, GUESS]) * c * (1 - c)
        se_b = np.sqrt(np.einsum("ji,jik,jk->j", by_b, covariance, by_b))
        return {"a": a, "b": b, "c": c, "se_a": se_a, "se_b": se_b, "se_c": se_c}

    def learned(self) -> Bank:
        """The bank with all that is now known of it, for the next cohort. Anchors keep their parameters."""
        if self._frozen:
            return FinalFit(self._bank, self._answers, self._prior, in_turn=self._in_turn).learned()
        evidence, found = self.fit.evidence, {name: each.round(4) for name, each in self.parameters().items()}
        anchors = self.fit.inherited.fixed
        estimated = self._bank.with_columns(**found, answers=evidence.answers)
        items = []
        for old, new, anchor, numbers in zip(
            self._bank, estimated, anchors, evidence.stored(found["a"], found["b"]), strict=True
        ):
            sources = old.evidence[STORED:] if is_inherited(old) else ()
            items.append(replace(old, answers=new.answers) if anchor else replace(new, evidence=(*numbers, *sources)))
        return replace(self._bank, items=tuple(items))
