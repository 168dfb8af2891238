"""Whether an item follows its curve, by Lagrange multiplier tests on the marginal likelihood (after Glas, 1999)."""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from scipy.special import chdtrc

from tailorcat.arrays import Bools, Floats
from tailorcat.models.diagnostics.posterior import BEND, FLOOR, LEVEL, RIGHT, TILT, TWIST, Posterior

FEWEST_ANSWERS, FEWEST_OF_EACH = 50, 10
"""With fewer answers than this, or fewer right or wrong ones, the chi-square is no guide."""


@dataclass(frozen=True, eq=False)
class ItemFit:
    """All (items,), and NaN where the answers are too few."""

    chi_square: Floats
    """For a curve of another shape than the model allows, on 2 degrees of freedom."""
    p: Floats
    drift_p: Floats
    """For another slope or difficulty. It means something only where those came from other answers."""
    rmsd: Floats
    """The root mean square gap between the curve and the share right, over the item's takers."""


def item_fit(posterior: Posterior, guessing: Bools) -> ItemFit:
    """`guessing` marks the items whose floor was estimated."""
    tally, gradient = posterior.answers.tally(), posterior.gradient
    enough = (tally.sum(axis=1) >= FEWEST_ANSWERS) & (tally.min(axis=1) >= FEWEST_OF_EACH)
    surprise, weight = posterior.surprise, 1 / (posterior.predicted * (1 - posterior.predicted)).astype(float)
    score = np.column_stack([posterior.by_item(surprise * column) for column in gradient.T])
    information = np.zeros((len(tally), 5, 5))
    for row, column in combinations_with_replacement(range(5), 2):
        summed = posterior.by_item(weight * gradient[:, row] * gradient[:, column])
        information[:, row, column] = information[:, column, row] = summed
    information[~guessing, FLOOR, FLOOR] = 1e30

    def explained(*ways: int) -> Floats:
        part, matrix = score[:, ways], information[:, ways][:, :, ways] + 1e-6 * np.eye(len(ways))
        return np.where(enough, (part * np.linalg.solve(matrix, part[:, :, None])[:, :, 0]).sum(axis=1), np.nan)

    # Neyman's C(alpha): what the item's own parameters could explain is taken off, so their priors do no harm.
    chi_square = np.maximum(explained(LEVEL, TILT, FLOOR, BEND, TWIST) - explained(LEVEL, TILT, FLOOR), 0)
    people = np.maximum(posterior.counts.sum(axis=1), 1e-30)
    gaps = posterior.counts[:, RIGHT] / people - posterior.grid.chance
    rmsd = np.sqrt((people * gaps**2).sum(axis=1) / people.sum(axis=1))
    return ItemFit(chi_square, chdtrc(2, chi_square), chdtrc(2, explained(LEVEL, TILT)), np.where(enough, rmsd, np.nan))
