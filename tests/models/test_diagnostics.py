"""Figures marked mirt are from the R package mirt 1.46.1, and those marked TAM from TAM 4.3.25, on `marks`."""

import made_up
import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

import tailorcat
from tailorcat.models.curves import Curves
from tailorcat.models.diagnostics.design import design_of
from tailorcat.models.diagnostics.dimensions import factor_scores
from tailorcat.models.diagnostics.item_fit import item_fit
from tailorcat.models.diagnostics.keys import check_keys
from tailorcat.models.diagnostics.posterior import Posterior, shapes
from tailorcat.responses import Answers

REFERENCE = {
    # mirt: itemstats, and coef of the 2PL. It has no priors, so the slopes differ a little.
    "p": ([0.76, 0.1088, 0.4225, 0.5538, 0.5712, 0.6462, 0.6788, 0.6088], 1e-4),
    "item_rest": ([0.4368, 0.1339, 0.3817, 0.4076, 0.357, 0.4059, 0.2985, 0.39], 1e-4),
    "a": ([1.8843, 0.5622, 1.306, 1.3551, 1.1346, 1.3996, 0.9299, 1.2903], 0.04),
    "se_a": ([0.2424, 0.1529, 0.1577, 0.1607, 0.1388, 0.1675, 0.1265, 0.1543], 0.015),
    # TAM: msq.itemfit of tam.mml, and IRT.itemfit of tam.mml.2pl.
    "infit": ([0.9204, 1.092, 0.9869, 0.9768, 1.0182, 0.9737, 1.0592, 0.9896], 0.005),
    "outfit": ([0.8732, 1.3097, 0.9857, 0.9653, 1.0243, 0.9477, 1.1002, 0.9783], 0.01),
    "rmsd": ([0.0078, 0.0083, 0.0081, 0.004, 0.0055, 0.0069, 0.0064, 0.0025], 0.001),
}
THETA = np.linspace(-6, 6, 241)


@pytest.fixture(scope="module")
def marks():
    return made_up.answers(made_up.bank(8, 3), 800, 3)[1]


@pytest.fixture(scope="module")
def found(marks):
    return tailorcat.analyze(marks, model="2pl")


def answers_of(marks, options=None):
    return Answers.from_matrix(np.nan_to_num(marks, nan=-1).astype(np.int8), options)


def likelihoods(marks, logits, c=0.0):
    """(persons,), by plain quadrature, from (nodes, items) logits."""
    chance = c + (1 - c) * expit(logits)
    return np.exp((marks == 1) @ np.log(chance).T + (marks == 0) @ np.log(1 - chance).T) @ stats.norm.pdf(THETA)


@pytest.mark.parametrize("name", REFERENCE)
def test_item_statistics_agree_with_mirt_and_tam(found, name):
    expected, within = REFERENCE[name]
    assert [item[name] for item in found.items()] == pytest.approx(expected, abs=within)


def test_test_statistics_agree_with_mirt(found):
    """itemstats, empirical_rxx and testinfo."""
    assert found.per_test.alpha == pytest.approx(0.664, abs=1e-4)
    assert found.reliability == pytest.approx(0.6677, abs=0.002)
    precision = found.per_test.precision
    information = np.interp(range(-2, 3), precision["ability"], precision["information"])
    assert information == pytest.approx([1.3066, 2.787, 2.6066, 1.3894, 0.5532], rel=0.015)


def test_scores_are_derivatives_of_the_marginal_likelihood():
    bank = made_up.bank(7, c=0.2)
    marks, curves = made_up.answers(bank, 40, missing=0.2)[1], Curves.of(bank)
    posterior, logits = Posterior.of(curves, answers_of(marks)), curves.a * (THETA[:, None] - curves.b)
    base = np.log(likelihoods(marks, logits, 0.2))
    for way, shape in enumerate(shapes(THETA).T):
        moved = np.log(likelihoods(marks, logits + 1e-6 * np.outer(shape, np.eye(7)[2]), 0.2))
        score = posterior.by_item(posterior.surprise * posterior.gradient[:, way])[2]
        assert score == pytest.approx((moved - base).sum() / 1e-6, abs=0.005)

    def by_variance(loadings):
        both = sum(likelihoods(marks, logits + step * loadings, 0.2) for step in (-1e-3, 1e-3)) / 2
        return (np.log(both) - base) / 1e-6

    loadings = np.linspace(-1, 1.5, 7)
    pairs = by_variance(loadings) - sum(map(by_variance, np.diag(loadings)))
    assert factor_scores(posterior.grid, posterior.answers, loadings) == pytest.approx(pairs, abs=1e-3)


def test_the_key_test_is_a_one_sided_correlation_test():
    bank = made_up.bank(12)
    marks = made_up.answers(bank, 60)[1]
    marks[:, 0] = 1 - marks[:, 0]
    posterior = Posterior.of(Curves.of(bank), answers_of(marks))
    rest = tailorcat.score(np.where(np.arange(12), marks, np.nan), bank=bank).score
    expected = stats.pearsonr(rest, marks[:, 0], alternative="less").pvalue
    assert expected < 0.05
    assert check_keys(posterior).p[0] == pytest.approx(expected, rel=0.02)


def test_a_curve_that_dips_misfits():
    bank = made_up.bank(25)
    theta, marks = made_up.answers(bank, 1500)
    marks[(theta > 0.5) & (theta < 1.2), 0] = 0
    fit = item_fit(Posterior.of(Curves.of(bank), answers_of(marks)), np.zeros(25, bool))
    assert fit.p[0] < 1e-6 < fit.p[1:].min()


def test_designs_are_told_apart():
    theta, marks = made_up.answers(made_up.bank(30), 400)
    first_half = np.arange(30) < 15

    def design(given):
        return design_of(answers_of(np.where(given, marks, np.nan)), theta)

    assert design(True) == design(first_half) == "complete"
    assert design((np.arange(400) % 2 == 0)[:, None] == first_half) == "random"
    assert design((marks[:, :4].sum(axis=1) > 2)[:, None] == first_half) == "adaptive"
    assert design(np.random.default_rng(0).random(marks.shape) < 0.03) == "unknown"
