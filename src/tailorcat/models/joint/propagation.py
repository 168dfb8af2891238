"""One pass of expectation propagation (Minka 2001) over the answers.

Each answer leaves a site on its item: a normal pseudo-observation, `target` = `direction` . vector + unit noise.
An answer is always weighed against the cavities: its item without that site, and its person without that answer.
"""

from dataclasses import dataclass

import numpy as np

from tailorcat.arrays import Floats, Ints
from tailorcat.models.joint.evidence import GUESS, INTERCEPT, SLOPE, UPPER, Evidence
from tailorcat.models.joint.hierarchy import Hierarchy
from tailorcat.responses import Answers

NODES = np.linspace(-4, 4, 15, dtype=np.float32)[:, None]
"""Each person's own grid, in their posterior SDs, so it is as fine for 700 answers as for 7."""
BLOCK_ANSWERS = 4096
DAMPING = 0.8


@dataclass(eq=False)
class Sites:
    """float32: `direction` is (3, answers) and `target` (answers,)."""

    direction: Floats
    target: Floats

    @classmethod
    def empty(cls, count: int) -> "Sites":
        return cls(np.zeros((3, count), np.float32), np.zeros(count, np.float32))

    def evidence(self, answers: Answers) -> Evidence:
        count = answers.n_items
        precision, shift, seen = np.zeros((count, 3, 3)), np.zeros((count, 3)), np.zeros(count, np.int64)
        for start in range(0, len(self.target), 2**18):
            part = slice(start, start + 2**18)
            items, direction = answers.items[part].astype(np.intp), self.direction[:, part].astype(float)
            for row, column in zip(*UPPER, strict=True):
                precision[:, row, column] += np.bincount(items, direction[row] * direction[column], count)
                precision[:, column, row] = precision[:, row, column]
            for entry in range(3):
                shift[:, entry] += np.bincount(items, direction[entry] * self.target[part], count)
            seen += np.bincount(items, minlength=count)
        return Evidence(precision, shift, seen)


@dataclass(eq=False)
class Abilities:
    """Posteriors, as (persons,) arrays. `weights` is (nodes, persons), on the grid centre + width * NODES."""

    mean: Floats
    sd: Floats
    centre: Floats
    width: Floats
    weights: Floats

    @classmethod
    def normal(cls, mean: Floats, sd: Floats) -> "Abilities":
        weights = np.exp(-(NODES**2) / 2)
        return cls(mean.copy(), sd.copy(), mean.copy(), sd.copy(), np.tile(weights / weights.sum(), len(mean)))


def flattened_curve(theta: Floats, mean: Floats, covariance: Floats) -> tuple[Floats, Floats]:
    """E[logistic(slope * theta + intercept)] by MacKay's (1992) approximation, and the factor that flattens it.

    `mean` is (3, ...) and `covariance` (3, 3, ...); `theta` broadcasts against the rest.
    """
    scale = np.pi / 8
    factor = theta * (scale * covariance[SLOPE, SLOPE])
    factor += 2 * scale * covariance[SLOPE, INTERCEPT]
    factor *= theta
    factor += 1 + scale * covariance[INTERCEPT, INTERCEPT]
    np.sqrt(factor, out=factor)
    np.reciprocal(factor, out=factor)
    curve = theta * (mean[SLOPE] / 2)
    curve += mean[INTERCEPT] / 2
    curve *= factor
    np.tanh(curve, out=curve)
    # The margin keeps both outcomes possible in float32.
    curve *= 0.499999
    curve += 0.5
    return curve, factor


def guessing(mean: Floats, upper: Floats) -> Floats:
    return np.asarray(np.minimum(0.5 + 0.5 * np.tanh(mean[GUESS] / 2), 0.99 * upper))


def sweep(
    answers: Answers, items: Hierarchy, prior: tuple[Floats, Floats], people: Abilities, sites: Sites, *, learn: bool
) -> None:
    """Update `people`, whose prior is each one's (mean, sd), and `sites` too if `learn`."""
    table = np.vstack((items.mean.T, items.covariance.reshape(-1, 9).T, items.upper, items.counts)).astype(np.float32)
    for start, block in answers.blocks(BLOCK_ANSWERS):
        span = slice(answers.offsets[start], answers.offsets[start] + len(block.items))
        own = Sites(sites.direction[:, span], sites.target[span])
        found = table.take(block.items, axis=1)
        mean, covariance = _cavity(found[:3], found[3:12].reshape(3, 3, -1), own)

        tested = np.flatnonzero(block.lengths)
        who, lengths = start + tested, block.lengths[tested]
        nodes = (people.mean[who] + people.sd[who] * NODES).astype(np.float32)
        theta = np.repeat(nodes, lengths, axis=1)
        curve, factor = flattened_curve(theta, mean, covariance)
        c, marks = guessing(mean, found[12]), block.marks.astype(np.float32)
        reach, counts = found[12] - c, found[13] * (mean[SLOPE] > 0)
        sign = (2 * marks - 1) * counts
        likelihood = curve * (sign * reach)
        likelihood += 1 + 1e-6 - marks * counts + sign * c

        log_weights = np.add.reduceat(np.log(likelihood), block.offsets[tested], axis=1)
        log_weights -= ((nodes - prior[0][who]) / prior[1][who]) ** 2 / 2
        weights = _settle(people, who, nodes, log_weights)
        if learn:
            others = np.repeat(weights, lengths, axis=1)
            others /= likelihood
            total = others.sum(axis=0)
            others *= curve
            level = others.sum(axis=0) / total
            others *= 1 - curve
            others *= factor
            by_slope, by_intercept = np.einsum("ge,ge->e", others, theta), others.sum(axis=0)
            gradient = np.stack((by_slope * reach / total, by_intercept * reach / total, (1 - level) * c * (1 - c)))
            _refresh(own, marks, c + reach * level, gradient, mean, covariance)


def _cavity(mean: Floats, covariance: Floats, sites: Sites) -> tuple[Floats, Floats]:
    """Each answer's item without that answer's site, by the Sherman-Morrison formula."""
    along = np.einsum("ike,ke->ie", covariance, sites.direction)
    scaled = along / np.maximum(1 - (along * sites.direction).sum(axis=0), 0.1)
    return mean + scaled * ((sites.direction * mean).sum(axis=0) - sites.target), covariance + along[:, None] * scaled


def _settle(people: Abilities, who: Ints, nodes: Floats, log_weights: Floats) -> Floats:
    """Store these people's posteriors, and return the weights."""
    weights: Floats = np.exp(np.maximum(log_weights - log_weights.max(axis=0), -40))
    weights /= weights.sum(axis=0)
    mean = (weights * nodes).sum(axis=0)
    people.centre[who], people.width[who], people.weights[:, who] = people.mean[who], people.sd[who], weights
    people.mean[who] = mean
    # A posterior that falls between two nodes looks narrower than it is, so a grid shrinks by steps.
    people.sd[who] = np.maximum(np.sqrt((weights * (nodes - mean) ** 2).sum(axis=0)), people.sd[who] / 3)
    return weights


def _refresh(sites: Sites, marks: Floats, chance: Floats, gradient: Floats, mean: Floats, covariance: Floats) -> None:
    """Regress each mark on its item's vector, which gives the exact posterior mean and the expected covariance.

    Unlike the exact covariance, the expected one never grows, so no site has negative precision.
    """
    whole = np.maximum(chance * (1 - chance), 1e-6)
    explained = np.einsum("ie,ike,ke->e", gradient, covariance, gradient)
    noise = np.sqrt(np.maximum(whole - explained, 0.1 * whole))
    step = np.where(sites.direction[INTERCEPT] == 0, np.float32(1), np.float32(DAMPING))
    sites.target += step * ((marks - chance + (gradient * mean).sum(axis=0)) / noise - sites.target)
    sites.direction += step * (gradient / noise - sites.direction)
