"""Whether the items measure one thing: a cross-validated score test for a second factor.

Half of the people suggest the loadings, and the other half test them; then the halves change places. The statistic is
a derivative of the marginal likelihood, so its mean is 0 however the items were chosen.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack
from scipy.special import ndtr

from tailorcat.arrays import Floats
from tailorcat.models.diagnostics.posterior import LEVEL, TILT, Grid, Posterior
from tailorcat.models.grid import indicator
from tailorcat.responses import Answers

FEWEST_PERSONS, FEWEST_ITEMS = 100, 6
_STEPS = 60


@dataclass(frozen=True, eq=False)
class Dimensions:
    z: float
    share: float
    """Roughly, the second factor's share of the variance that the two factors give the logits."""
    loadings: Floats
    """(items,), of any scale and sign."""

    @property
    def p(self) -> float:
        return float(ndtr(-self.z))


def second_factor(posterior: Posterior, slopes: Floats) -> Dimensions | None:
    """None where there are too few people or items to tell."""
    answers = posterior.answers
    people = np.flatnonzero(answers.lengths > 1)
    if len(people) < FEWEST_PERSONS or np.count_nonzero(answers.tally().all(axis=1)) < FEWEST_ITEMS:
        return None
    # Each residual's posterior mean, and its part that moves with ability. Their products sum to the pairs' scores.
    level, tilt = (posterior.surprise * posterior.gradient[:, way] for way in (LEVEL, TILT))
    moving = (tilt - level * posterior.mean[answers.persons]) / np.maximum(posterior.sd[answers.persons], 0.01)
    shape = answers.n_persons, answers.n_items
    parts = [
        csr_array((each.astype(float), answers.items.astype(np.int32), answers.offsets), shape)
        for each in (level, moving)
    ]
    # Halves by the answers themselves, so that the order of a file's rows changes nothing.
    people = people[np.lexsort((posterior.sd[people], posterior.mean[people].round(6)))]
    halves = people[::2], people[1::2]
    z, variance, weights = 0.0, 0.0, posterior.by_item(level**2)
    for suggesting, testing in (halves, halves[::-1]):
        loadings = _loadings(vstack([part[suggesting] for part in parts], "csr"), slopes)
        scores = factor_scores(posterior.grid, answers.take(testing), loadings)
        # The two z are correlated, by at most 1, so their mean has a variance of at most 1.
        z += scores.sum() / np.sqrt((scores**2).sum() + 1e-30) / 2
        squares = parts[0][testing].power(2)
        pairs = ((squares @ loadings**2) ** 2).sum() - (squares.power(2) @ loadings**4).sum()
        variance += float(max(2 * scores.sum() / (pairs + 1e-30), 0) * (weights @ loadings**2) / 2)
    whole = _loadings(vstack(parts, "csr"), slopes)
    return Dimensions(float(z), float(variance / (variance + weights @ slopes**2)), whole)


def factor_scores(grid: Grid, answers: Answers, loadings: Floats) -> Floats:
    """(persons,): the derivative of the log-likelihood, at 0, by the variance of a factor with these loadings.

    What the factor would do to each item alone is left out, since the item's own curve takes that up.
    """
    residuals = np.stack((-grid.rise / (1 - grid.chance), grid.rise / grid.chance), axis=1) * loadings[:, None, None]
    table, scores = residuals.reshape(-1, len(grid.nodes)), np.zeros(answers.n_persons)
    squares = table**2
    for start, block, weights in grid.posteriors(answers):
        given = indicator(block)
        scores[start : start + block.n_persons] = np.vecdot(weights, (given @ table) ** 2 - given @ squares) / 2
    return scores


def _loadings(residuals: csr_array, slopes: Floats) -> Floats:
    """The leading direction of the residuals' products between items, apart from the first factor's."""
    own = residuals.power(2).sum(axis=0)
    scale = 1 / np.sqrt(own + own.mean() + 1e-12)  # Evens the items out, without trusting those seldom asked.
    first = slopes * own * scale
    first /= np.linalg.norm(first) + 1e-30
    vector, across = np.random.default_rng(0).standard_normal(len(own)), residuals.T
    for _ in range(_STEPS):
        # Adding the vector itself keeps every eigenvalue positive, so the power method finds the largest.
        vector += scale * (across @ (residuals @ (scale * vector)) - own * scale * vector)
        vector -= first * (first @ vector)
        vector /= np.linalg.norm(vector)
    return np.asarray(vector * scale * (own > 0))
