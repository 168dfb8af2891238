"""How far a record can be trusted (Weiss 1973, "Consistency of Ability Estimates" and Figure 11)."""

from dataclasses import dataclass

import numpy as np

from tailorcat.arrays import Bools, Floats
from tailorcat.methods.stradaptive.scores import Records
from tailorcat.methods.stradaptive.settings import StradaptiveSettings
from tailorcat.methods.stradaptive.tally import ratio
from tailorcat.methods.stradaptive.termination import ROUNDING

SUITED = 0.1
"""Weiss takes a share right of .40 to .60 to show that the pool suits the person."""


@dataclass(frozen=True, eq=False)
class Consistency:
    """Each array is (persons,), NaN where undefined."""

    strata_spanned: Floats
    """From the easiest to the hardest stratum used after routing, both counted."""
    ceiling_to_basal: Floats
    """The difference between their mean difficulties."""
    difficulty_sd: Floats
    """Of the items answered right between them."""
    corrected_share_right: Floats
    """Without the routing items."""

    @classmethod
    def of(cls, records: Records) -> "Consistency":
        pool, answers, bounds = records.pool, records.answers, records.bounds
        counted = _after_routing(records)
        right = np.bincount(answers.persons, answers.marks * counted, answers.n_persons)
        distance = pool.mean_of(bounds.ceiling) - pool.mean_of(bounds.basal)
        return cls(
            records.greatest(records.strata, counted) + records.greatest(-records.strata, counted) + 1,
            np.where((bounds.basal >= 0) & records.placed, distance, np.nan),
            records.tally.sd(bounds.between),
            ratio(right, np.bincount(answers.persons, counted, answers.n_persons)),
        )

    def verdicts(self, settings: StradaptiveSettings) -> list[str | None]:
        """Unequal steps settle where the climbs balance the drops, so the band is centred there and not on .5."""
        excess = self.corrected_share_right - settings.step_down / (settings.step_up + settings.step_down)
        bound = SUITED + ROUNDING
        words = np.array(["pool too hard", "pool suits", "pool too easy", None])
        found: list[str | None] = words[
            np.select([excess < -bound, excess <= bound, excess > bound], [0, 1, 2], 3)
        ].tolist()
        return found


def _after_routing(records: Records) -> Bools:
    """(answers,): routing items are those before a person's first from basal to ceiling, both included."""
    basal, ceiling = records.each_answer(records.bounds.basal), records.each_answer(records.bounds.ceiling)
    arrivals = np.concatenate(([0], np.cumsum((records.strata >= basal) & (records.strata <= ceiling))))
    return arrivals[1:] > records.each_answer(arrivals[records.answers.offsets[:-1]])


@dataclass(frozen=True, eq=False)
class TraceLine:
    """Share right against stratum difficulty: a least-squares line, with strata weighted by their answers.

    Each array is (persons,).
    """

    slope: Floats
    midpoint: Floats
    """The difficulty at which the line falls through 50%; NaN if it does not fall."""
    irregular: Bools
    """Whether the share right rises anywhere from an easier stratum to a harder one."""

    @classmethod
    def of(cls, records: Records) -> "TraceLine":
        asked, right, lengths = records.tally.asked, records.tally.right, records.answers.lengths
        level, mean_share = ratio(asked @ records.pool.means, lengths), ratio(right.sum(axis=1), lengths)
        offsets = records.pool.means - level[:, None]
        spread = (asked * offsets**2).sum(axis=1)
        slope = ratio((right * offsets).sum(axis=1), np.where(spread > ROUNDING, spread, 0))
        share = records.tally.share()
        irregular: Bools = np.logical_or.reduce(share > np.fmin.accumulate(share, axis=1), axis=1)
        return cls(slope, level + ratio(mean_share - 0.5, np.where(slope < -ROUNDING, -slope, 0)), irregular)
