"""The joint fit of items, persons and their cohort."""

from dataclasses import dataclass

import numpy as np

from tailorcat.arrays import Bools, Floats
from tailorcat.bank import Bank
from tailorcat.models.joint import hierarchy
from tailorcat.models.joint.evidence import INTERCEPT, SLOPE, Evidence
from tailorcat.models.joint.hierarchy import TYPICAL_INTERCEPT, TYPICAL_SLOPE, Features
from tailorcat.models.joint.propagation import Abilities, Sites, sweep
from tailorcat.responses import Answers

TOLERANCE = 1e-3
MOST_SWEEPS = 200
WAVES = np.arange(1, 8)
"""Ability may drift with the order of arrival, as a sum of cosines with these numbers of half-periods."""
SCEPTICISM = np.array([3.0, *(3.0 * WAVES**2)])
"""How many people's worth of belief there is that prior information, and each wave, say nothing of ability."""
SAME_FOOTING = 0.2
"""So much of a cohort's distance from the bank's usual people, in SDs, is left out of each person's prior. Abler
classmates then lift an unchanged person less, at a cost of 4% at most in squared error."""


@dataclass(frozen=True)
class Cohort:
    mean: float = 0.0
    sd: float = 1.0

    @property
    def footing(self) -> float:
        """The mean of the prior by which each of them is scored."""
        return self.mean - min(max(self.mean, -SAME_FOOTING), SAME_FOOTING)


class Fit:
    """Give it the log with `extend`, as often as that grows, and call `improve`."""

    def __init__(
        self, bank: Bank, *, frozen: bool = False, in_turn: bool = False, more: Evidence | None = None
    ) -> None:
        self.frozen = frozen
        """Whether the answers are only scored, and teach nothing of the items or the cohort."""
        self.in_turn = in_turn
        """Whether persons came in the order of the log, so that the order had a say in which items each was given."""
        self.inherited = Evidence.of(bank) if more is None else Evidence.of(bank) + more
        self.features = Features.of(bank, self.inherited)
        self.evidence = self.inherited
        self.items = hierarchy.update(self.features, self.evidence, None)
        for _ in range(10 * self.inherited.known.any()):
            self.items = hierarchy.update(self.features, self.evidence, self.items)
        self.cohort = Cohort()
        self.answers = Answers.from_matrix(np.empty((0, len(bank)), np.int8))
        self.sites, self.people = Sites.empty(0), Abilities.normal(np.empty(0), np.empty(0))
        self._covariates: Floats = np.empty((0, 1))
        """What besides their answers routed people to items. Left out of the fit, it would bias those items."""
        self._effects: Floats = np.zeros(len(SCEPTICISM) if in_turn else 1)
        self.linked = False
        """Whether items known beforehand set the scale. If not, this cohort is N(0, 1)."""

    def extend(self, answers: Answers, prior: Floats) -> None:
        """Take a log that holds the last one, with more persons and more answers after each one's own."""
        old, sites = self.answers, Sites.empty(len(answers.items))
        places = answers.places_of(old)
        sites.direction[:, places], sites.target[places] = self.sites.direction, self.sites.target
        fresh = np.ones(answers.n_persons - old.n_persons)
        self.people = Abilities.normal(
            np.append(self.people.mean, self.cohort.mean * fresh), np.append(self.people.sd, self.cohort.sd * fresh)
        )
        self.answers, self.sites = answers, sites
        self.linked = bool(answers.tally()[self.inherited.known].any())
        self._covariates = _covariates(prior, answers.lengths > 0, self.in_turn)

    def improve(self, sweeps: int = MOST_SWEEPS) -> bool:
        """Sweep until nothing moves, and say whether that came about."""
        if self.frozen or not len(self.answers.items):
            return True
        for _ in range(sweeps):
            before, typical = self.people.mean.copy(), self.items.typical
            mean = self.cohort.mean + self.cohort.sd * self._covariates @ self._effects
            sd = self.cohort.sd * np.sqrt(np.maximum(1 - (self._covariates != 0) @ self._effects**2, 0.1))
            sweep(self.answers, self.items, (mean, sd), self.people, self.sites, learn=True)
            self._update_cohort()
            self.evidence = self.inherited + self.sites.evidence(self.answers)
            self.items = hierarchy.update(self.features, self.evidence, self.items)
            moved = np.sqrt(np.mean((self.people.mean - before) ** 2)), *np.abs(self.items.typical - typical)[:3] / 2
            if max(moved) < TOLERANCE:
                return True
        return False

    def abilities(self) -> Abilities:
        """Everyone's posterior from their answers alone: neither prior information nor coming early earns marks."""
        count = self.answers.n_persons
        prior = np.full(count, self.cohort.footing), np.full(count, self.cohort.sd)
        people = Abilities.normal(self.people.mean, self.people.sd)
        # Sites made under the covariates are made again without them, so that equal answers get equal scores.
        redo = bool(self._covariates.any()) and not self.frozen
        sites = Sites(self.sites.direction.copy(), self.sites.target.copy()) if redo else self.sites
        for _ in range(6 if self.frozen or redo else 2):
            sweep(self.answers, self.items, prior, people, sites, learn=redo)
        return people

    def _update_cohort(self) -> None:
        tested = self.answers.lengths > 0
        theta, variance, count = self.people.mean[tested], self.people.sd[tested] ** 2, int(tested.sum())
        cohort, covariates = self.cohort, self._covariates[tested]
        moments = covariates.T @ covariates + np.diag(SCEPTICISM[: len(self._effects)])
        self._effects = np.linalg.solve(moments, covariates.T @ (theta - cohort.mean) / cohort.sd)
        if self.linked:
            # Before its answers, a cohort is thought to be like the last: that counts as a few people.
            mean = theta.sum() / (count + 2 * cohort.sd**2)
            sd = np.sqrt((((theta - mean) ** 2 + variance).sum() + 6) / (count + 6))
            self.cohort = Cohort(float(mean), float(sd))
            return
        # Moving persons and items together changes no answer's probability, so sweeps alone would crawl that way.
        # Take the whole step at once (parameter expansion: Liu, Rubin and Wu 1998), against the priors.
        slope = self.items.typical[TYPICAL_SLOPE]
        drag = (self.items.typical - hierarchy.PRIOR_MEAN) / hierarchy.PRIOR_SD**2 * slope
        firmness = (slope / hierarchy.PRIOR_SD) ** 2
        shift = (theta.sum() - drag[TYPICAL_INTERCEPT]) / (count + firmness[TYPICAL_INTERCEPT])
        excess = ((theta - shift) ** 2 + variance).sum() - count - drag[TYPICAL_SLOPE]
        scale = np.exp(np.clip(excess / (2 * count + firmness[TYPICAL_SLOPE]), -0.3, 0.3))
        self.sites.direction[SLOPE] -= np.float32(shift) * self.sites.direction[INTERCEPT]
        self.sites.direction[SLOPE] /= scale
        self.people.mean[tested] = (theta - shift) / scale
        self.people.sd[tested] /= scale


def _covariates(prior: Floats, tested: Bools, in_turn: bool) -> Floats:
    """(persons, k), each with mean 0 and variance 1 where it is known, and 0 elsewhere."""
    columns = np.zeros((len(prior), len(SCEPTICISM) if in_turn else 1))
    known = tested & ~np.isnan(prior)
    if known.sum() > 2 and np.ptp(prior[known]) > 0:
        columns[known, 0] = (prior[known] - prior[known].mean()) / prior[known].std()
    if in_turn and (count := int(tested.sum())) > len(WAVES):
        columns[tested, 1:] = np.sqrt(2) * np.cos(np.pi * WAVES * (np.arange(count)[:, None] + 0.5) / count)
    return columns
