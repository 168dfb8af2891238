"""Seeded answers of two groups, which other programs have also analysed."""

import numpy as np

from tailorcat.bank import Bank
from tailorcat.lab.analysis.basis import Basis
from tailorcat.models.curves import Curves
from tailorcat.responses import Answers, Numbered, Responses

BANK = Bank.of(12, a=np.tile([0.8, 1.2, 1.6], 4), b=np.linspace(-1.5, 1.5, 12), c=np.tile([0, 0.2], 6))


def marks(persons=600):
    """Odd persons are the focal group, 1 SD lower. For them item 3 is harder and item 8 is flatter."""
    random, curves = np.random.default_rng(6), Curves.of(BANK)
    focal = np.arange(persons)[:, None] % 2
    theta = random.standard_normal((persons, 1)) + 0.5 - focal
    theta = (theta - 1.5 * focal * (np.arange(12) == 3)) * (1 - 0.8 * focal * (np.arange(12) == 8))
    return (random.random(theta.shape) < curves.probability(theta)).astype(np.int8)


def basis(cells, groups=None, adaptive=False):
    responses = Responses(Numbered(len(cells)), BANK.ids, Answers.from_matrix(np.asarray(cells)), groups=groups)
    return Basis(responses, BANK, Curves.of(BANK), adaptive)


def recalibrated():
    """The bank on a scale where old = 1.3 new - 0.6, with noise."""
    random = np.random.default_rng(7)
    a, b = BANK.column("a") * random.lognormal(0, 0.08, 12), BANK.column("b") + random.normal(0, 0.1, 12)
    return BANK.with_columns(a=a * 1.3, b=(b + 0.6) / 1.3)
