"""The final fit, against which everyone is scored. It starts cold, so it is a function of the bank and the log."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from tailorcat.arrays import Floats
from tailorcat.bank import Bank
from tailorcat.grading import Percent
from tailorcat.models.joint.evidence import GUESS, INTERCEPT, SLOPE, STORED, Evidence, is_inherited
from tailorcat.models.joint.fit import Fit
from tailorcat.models.joint.hierarchy import Hierarchy
from tailorcat.models.joint.prediction import TAIL, Forecast, Forecaster
from tailorcat.models.joint.propagation import NODES, Abilities, guessing
from tailorcat.responses import Answers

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
        counts, moments = np.empty((2, answers.n_persons), np.intp), np.empty((2, answers.n_persons))
        for start in range(0, answers.n_persons, BLOCK):
            part = slice(start, start + BLOCK)
            nodes = people.centre[part] + people.width[part] * NODES
            found = forecaster.forecast(answers.block(start, start + BLOCK), people.weights[:, part].T, nodes.T)
            counts[:, part], moments[:, part] = (found.right, found.unasked), (found.mean, found.variance)
        return Forecast(int(self._bank.reference.sum()), *counts, *moments)

    def reaching(self, percent: float) -> Floats:
        return np.where(self._answers.lengths > 0, self.forecast.reaching(percent), np.nan)

    def percent(self) -> Percent:
        counts = self.forecast.expected, self.forecast.quantile(TAIL), self.forecast.quantile(1 - TAIL)
        # A very lopsided distribution can have its mean beyond a quantile.
        ordered = counts[0], np.minimum(counts[1], counts[0]), np.maximum(counts[2], counts[0])
        whole = np.where(self._answers.lengths > 0, self.forecast.size, np.nan)
        return Percent(*(100 * (count.round(4) / whole) for count in ordered))

    def parameters(self) -> dict[str, Floats]:
        return parameters(self.fit.items)

    def expected_right(self) -> Floats:
        """(items,): the share of the cohort that would get each item right."""
        cohort = self.fit.cohort
        density = np.exp(-(GRID**2) / 2)
        chance = Forecaster(self.fit.items, cohort.mean + cohort.sd * GRID).chance
        return np.asarray(chance @ density / density.sum())

    @cached_property
    def unfrozen(self) -> "FinalFit":
        """The fit that learns from these answers, even if the scores did not."""
        return FinalFit(self._bank, self._answers, self._prior, in_turn=self._in_turn) if self._frozen else self

    def learned(self) -> Bank:
        """The bank with all that is now known of it, for the next cohort. Its reference set is now fixed."""
        return _saved(self._bank.with_columns(in_reference=self._bank.reference), self.unfrozen.fit)


def bank_knowing(bank: Bank, more: Evidence) -> Bank:
    """The bank with further evidence added to its own."""
    return _saved(bank, Fit(bank, more=more))


def parameters(items: Hierarchy) -> dict[str, Floats]:
    """Each item's a, b and c with their standard errors, by the delta method."""
    mean, covariance = items.mean, items.whole_covariance()
    a = np.copysign(np.maximum(np.abs(mean[:, SLOPE]), 0.05), mean[:, SLOPE])
    b, c = -mean[:, INTERCEPT] / a, guessing(mean.T, items.upper)
    by_b = np.stack((b, np.ones_like(b), np.zeros_like(b)), axis=1) / a[:, None]
    se_a, se_c = np.sqrt(covariance[:, SLOPE, SLOPE]), np.sqrt(covariance[:, GUESS, GUESS]) * c * (1 - c)
    se_b = np.sqrt(np.einsum("ji,jik,jk->j", by_b, covariance, by_b))
    return {"a": a, "b": b, "c": c, "se_a": se_a, "se_b": se_b, "se_c": se_c}


def _saved(bank: Bank, fit: Fit) -> Bank:
    """Anchors keep their parameters."""
    found = {name: each.round(4) for name, each in parameters(fit.items).items()}
    estimated = bank.with_columns(**found, answers=fit.evidence.answers)
    stored = fit.evidence.stored(found["a"], found["b"])
    items = []
    for old, new, anchor, numbers in zip(bank, estimated, fit.inherited.fixed, stored, strict=True):
        sources = old.evidence[STORED:] if is_inherited(old) else ()
        items.append(replace(old, answers=new.answers) if anchor else replace(new, evidence=(*numbers, *sources)))
    return replace(bank, items=tuple(items))
