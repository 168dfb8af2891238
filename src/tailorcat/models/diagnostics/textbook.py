"""The textbook statistics. They hold only where who met which item had nothing to do with ability."""

import numpy as np

from tailorcat.arrays import Floats
from tailorcat.bank import Bank
from tailorcat.models.calibration.fit import fit
from tailorcat.models.classical import with_classical_statistics
from tailorcat.responses import Answers

FEWEST_ANSWERS = 10


def item_statistics(answers: Answers) -> dict[str, Floats]:
    """(items,) each: the share right, the item-rest correlation, and the mean squares under the Rasch model.

    The mean squares are averaged over each person's posterior, as in TAM's `msq.itemfit`.
    """
    bare, tally = Bank.of(answers.n_items), answers.tally()
    seen = np.where(tally.sum(axis=1) >= FEWEST_ANSWERS, tally.sum(axis=1), np.nan)
    varied = np.where(tally.all(axis=1) & ~np.isnan(seen), 1, np.nan)
    rasch = fit(bare, answers, "rasch")
    chance, counts = rasch.model.chances(rasch.rows, rasch.nodes)[:-1], rasch.expected.counts[:-1]
    squares, variance = counts[:, 0] * chance**2 + counts[:, 1] * (1 - chance) ** 2, chance * (1 - chance)
    return {
        "p": tally[:, 1] / seen,
        "item_rest": with_classical_statistics(bare, answers).column("item_total") * varied,
        "infit": squares.sum(axis=1) / (varied * (counts.sum(axis=1) * variance).sum(axis=1)),
        "outfit": (squares / variance).sum(axis=1) / (varied * seen),
    }


def alpha(answers: Answers) -> float:
    """Cronbach's (1951) alpha. Where answers are missing, it is that of a test of the mean length."""
    tally, lengths = answers.tally(), answers.lengths[answers.lengths > 0]
    deviations = answers.marks - (tally[:, 1] / np.maximum(tally.sum(axis=1), 1))[answers.items]
    own, pairs = float(deviations @ deviations), int(lengths @ (lengths - 1))
    if not pairs or not own:
        return np.nan
    covariance = ((np.bincount(answers.persons, deviations) ** 2).sum() - own) / pairs
    total = own / lengths.sum() + (lengths.mean() - 1) * covariance
    return float(lengths.mean() * covariance / total) if total > 1e-9 else np.nan
