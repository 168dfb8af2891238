"""The joint fit of items, persons and their cohort."""

from dataclasses import dataclass, replace

import numpy as np

from tailorcat.arrays import Floats
from tailorcat.bank import Bank
from tailorcat.models.joint import hierarchy
from tailorcat.models.joint.evidence import INTERCEPT, SLOPE, Evidence
from tailorcat.models.joint.hierarchy import TYPICAL_INTERCEPT, TYPICAL_SLOPE, Features
from tailorcat.models.joint.propagation import Abilities, Sites, sweep
from tailorcat.responses import Answers

TOLERANCE = 1e-3
MOST_SWEEPS = 200


@dataclass(frozen=True)
class Cohort:
    mean: float = 0.0
    sd: float = 1.0
    validity: float = 0.0
    """The correlation of ability with the prior information that set people's entry."""


class Fit:
    """Give it the log with `extend`, as often as that grows, and call `improve`."""

    def __init__(self, bank: Bank, *, frozen: bool = False) -> None:
        self.frozen = frozen
        """Whether the answers are only scored, and teach nothing of the items or the cohort."""
        self.inherited = Evidence.of(bank)
        self.features = Features.of(bank, self.inherited)
        self.evidence = self.inherited
        self.items = hierarchy.update(self.features, self.evidence, None)
        for _ in range(10 * self.inherited.known.any()):
            self.items = hierarchy.update(self.features, self.evidence, self.items)
        self.cohort = Cohort()
        self.answers = Answers.from_matrix(np.empty((0, len(bank)), np.int8))
        self.sites, self.people = Sites.empty(0), Abilities.normal(np.empty(0), np.empty(0))
        self.covariate: Floats = np.empty(0)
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
        known = ~np.isnan(prior) & (answers.lengths > 0)
        self.covariate = np.zeros(len(prior))
        if known.sum() > 2 and np.ptp(prior[known]) > 0:
            self.covariate[known] = (prior[known] - prior[known].mean()) / prior[known].std()

    def improve(self, sweeps: int = MOST_SWEEPS) -> bool:
        """Sweep until nothing moves, and say whether that came about."""
        if self.frozen or not len(self.answers.items):
            return True
        for _ in range(sweeps):
            before, typical = self.people.mean.copy(), self.items.typical
            mean = self.cohort.mean + self.cohort.sd * self.cohort.validity * self.covariate
            sd = self.cohort.sd * np.sqrt(1 - self.cohort.validity**2 * (self.covariate != 0))
            sweep(self.answers, self.items, (mean, sd), self.people, self.sites, learn=True)
            self._update_cohort()
            self.evidence = self.inherited + self.sites.evidence(self.answers)
            self.items = hierarchy.update(self.features, self.evidence, self.items)
            moved = np.sqrt(np.mean((self.people.mean - before) ** 2)), *np.abs(self.items.typical - typical)[:3] / 2
            if max(moved) < TOLERANCE:
                return True
        return False

    def abilities(self) -> Abilities:
        """Everyone's posterior from their answers alone: what was known of a person beforehand earns no marks."""
        count = self.answers.n_persons
        prior = np.full(count, self.cohort.mean), np.full(count, self.cohort.sd)
        people = Abilities.normal(self.people.mean, self.people.sd)
        for _ in range(6 if self.frozen else 2):
            sweep(self.answers, self.items, prior, people, self.sites, learn=False)
        return people

    def _update_cohort(self) -> None:
        tested = self.answers.lengths > 0
        theta, variance, count = self.people.mean[tested], self.people.sd[tested] ** 2, int(tested.sum())
        cohort, covariate = self.cohort, self.covariate[tested]
        validity = covariate @ (theta - cohort.mean) / cohort.sd / (covariate @ covariate + 3)
        self.cohort = replace(cohort, validity=float(np.clip(validity, -0.95, 0.95)))
        if self.linked:
            # Before its answers, a cohort is thought to be like the last: that counts as a few people.
            mean = theta.sum() / (count + 2 * cohort.sd**2)
            sd = np.sqrt((((theta - mean) ** 2 + variance).sum() + 6) / (count + 6))
            self.cohort = replace(self.cohort, mean=float(mean), sd=float(sd))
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
