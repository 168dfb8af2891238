"""How far each person's answers depart from what someone of their ability would give."""

from dataclasses import dataclass

import numpy as np

from tailorcat.arrays import Bools, Floats, Ints
from tailorcat.models.ability import Estimator, likelihood_slope
from tailorcat.models.curves import Curves
from tailorcat.responses import Answers

FEWEST_ANSWERS = 5
BLOCK_ANSWERS = 2**18
PEERS = 600
"""About how many simulated people each person is compared with, at the least."""


@dataclass(frozen=True, eq=False)
class Statistics:
    """Each array is (persons,)."""

    theta: Floats
    lengths: Ints
    lz_star: Floats
    guttman: Floats
    guttman_share: Floats
    """Of the most errors that the person's numbers of right and wrong answers allow."""

    @property
    def judged(self) -> Bools:
        """A record that is very short, all right or all wrong has no pattern to judge."""
        return (self.lengths >= FEWEST_ANSWERS) & np.isfinite(self.lz_star + self.guttman_share)


def statistics(answers: Answers, curves: Curves, difficulty: Floats) -> Statistics:
    """At each person's most probable ability under N(0, 1). `difficulty` orders the items for Guttman errors."""
    theta = Estimator(curves, "map", int(answers.lengths.max(initial=1)))(answers).theta
    fit, errors = np.full((2, answers.n_persons), np.nan)
    for start, block in answers.blocks(BLOCK_ANSWERS):
        rows = slice(start, start + block.n_persons)
        fit[rows], errors[rows] = lz_star(block, curves, theta[rows]), guttman_errors(block, difficulty)
    right = answers.number_right()
    pairs = right * (answers.lengths - right)
    return Statistics(theta, answers.lengths, fit, errors, errors / np.where(pairs > 0, pairs, np.nan))


def lz_star(answers: Answers, curves: Curves, theta: Floats) -> Floats:
    """Snijders's (2001) statistic, in the notation of Magis, Raîche and Béland (2012). `theta` is the MAP estimate."""

    def total(values: Floats) -> Floats:
        return np.bincount(answers.persons, values, answers.n_persons).astype(float)

    asked, at = curves[answers.items], theta[answers.persons]
    p = np.clip(asked.probability(at), 1e-12, 1 - 1e-12)
    w, variance = np.log(p / (1 - p)), p * (1 - p)
    r = likelihood_slope(asked, at, np.ones_like(answers.marks)) / (1 - p)
    c = total(variance * r * w) / np.maximum(total(variance * r**2), 1e-300)
    spread = np.sqrt(total((w - c[answers.persons] * r) ** 2 * variance))
    r0 = -theta
    # Where the items are all alike, every pattern with the same total is as likely as any other.
    return (total((answers.marks - p) * w) + c * r0) / np.where(spread > 1e-6, spread, np.nan)


def guttman_errors(answers: Answers, difficulty: Floats) -> Floats:
    """Pairs of a person's items with the easier wrong and the harder right. Ties go by the bank's order."""
    rank = np.argsort(np.argsort(difficulty, kind="stable"))
    marks = answers.marks[np.argsort(answers.persons.astype(np.int64) * answers.n_items + rank[answers.items])]
    wrong = np.concatenate(([0], np.cumsum(1 - marks, dtype=np.int64)))
    easier_wrong = wrong[:-1] - wrong[answers.offsets[answers.persons]]
    return np.bincount(answers.persons, easier_wrong * marks, answers.n_persons).astype(float)


def tail_chances(found: Statistics, clean: Statistics) -> Floats:
    """(2, persons): how often clean records of like ability and length have so low an lz*, and so many errors."""
    chances = np.full((2, len(found.theta)), np.nan)
    peers = np.flatnonzero(clean.judged)
    if not len(peers):
        return chances
    cells = [(np.flatnonzero(found.judged), peers)]
    for name, most in (("lengths", 3), ("theta", 6)):
        cells = [part for cell in cells for part in _split(cell, getattr(found, name), getattr(clean, name), most)]
    for persons, peers in cells:
        for row, (name, sign) in enumerate((("lz_star", 1), ("guttman_share", -1))):
            ordered = np.sort(sign * getattr(clean, name)[peers])
            as_extreme = np.searchsorted(ordered, sign * getattr(found, name)[persons] + 1e-9)
            chances[row, persons] = (as_extreme + 1) / (len(peers) + 1)
    return chances


def _split(cell: tuple[Ints, Ints], own: Floats, theirs: Floats, most: int) -> list[tuple[Ints, Ints]]:
    """Persons and their peers, cut at the peers' quantiles. A cut that would leave a part too small is not made."""
    persons, peers = cell
    ordered, parts = np.sort(theirs[peers]), int(np.clip(len(peers) // PEERS, 1, most))
    cuts = np.unique(ordered[len(peers) * np.arange(1, parts) // parts])
    cuts = cuts[np.diff(np.searchsorted(ordered, cuts), prepend=0) >= PEERS // 2]
    mine, yours = np.digitize(own[persons], cuts), np.digitize(theirs[peers], cuts)
    return [(persons[mine == part], peers[yours == part]) for part in range(len(cuts) + 1)]
