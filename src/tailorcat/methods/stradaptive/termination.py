"""The ceiling and basal strata, and going on to a target consistency (Weiss 1973, "Termination")."""

from dataclasses import dataclass

import numpy as np
from scipy.special import bdtrc, ndtri

from tailorcat.arrays import Bools, Floats, Ints
from tailorcat.methods.stradaptive.pool import Pool
from tailorcat.methods.stradaptive.settings import StradaptiveSettings
from tailorcat.methods.stradaptive.tally import Tally

ROUNDING = 1e-9
"""Bounds are inclusive, and sums of chances such as 1/7 are not exact."""


def at_chance(asked: Ints, right: Ints, guessable: Floats, settings: StradaptiveSettings) -> Bools:
    """Whether each stratum's counts meet the rule for a ceiling. The arrays have any one shape."""
    enough = asked >= settings.ceiling_count
    if settings.ceiling_rule == "chance":
        return enough & (right <= guessable + ROUNDING)
    chance = guessable / np.maximum(asked, 1)
    if settings.ceiling_rule == "binomial":
        return enough & (bdtrc(right - 1, asked, chance) > settings.ceiling_alpha)
    # Wilson's (1927) interval holds just those chances that the score test does not reject.
    margin: Floats = ndtri(1 - settings.ceiling_alpha / 2) * np.sqrt(guessable * (1 - chance))
    return enough & (right <= guessable + margin + ROUNDING)


def highest(flags: Bools) -> Ints:
    """(persons,): the hardest stratum flagged in (persons, strata), or -1."""
    return np.asarray((flags * np.arange(1, flags.shape[1] + 1, dtype=np.int8)).max(axis=1), np.intp) - 1


@dataclass(frozen=True, eq=False)
class Bounds:
    """Each person's basal stratum (-1 without one) and ceiling stratum (one above the top without one)."""

    basal: Ints
    ceiling: Ints
    between: Bools
    """(persons, strata): the strata above the one and below the other."""

    @classmethod
    def of(cls, tally: Tally, settings: StradaptiveSettings) -> "Bounds":
        strata = np.arange(tally.asked.shape[1])
        met = at_chance(tally.asked, tally.right, tally.guessable, settings)
        ceiling = len(strata) - 1 - highest(met[:, ::-1])
        below = strata < ceiling[:, None]
        basal = highest(below & (tally.asked > 0) & (tally.right == tally.asked))
        return cls(basal, ceiling, below & (strata > basal[:, None]))


def own_level(pool: Pool, tally: Tally, bounds: Bounds) -> Ints:
    """(persons,): the stratum between basal and ceiling nearest to the right answers there; -1 with none between.

    More right answers near their mean bring down their SD. With none yet, it is the stratum below the ceiling.
    """
    centre = tally.mean(bounds.between)
    nearest = np.where(bounds.between, np.abs(pool.means - centre[:, None]), np.inf).argmin(axis=1)
    return np.where(np.isnan(centre), highest(bounds.between), nearest)
