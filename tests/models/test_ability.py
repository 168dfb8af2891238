import csv
from pathlib import Path

import made_up
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr

import tailorcat
from tailorcat.models.ability import Estimator, owen_update
from tailorcat.models.curves import Curves
from tailorcat.responses import Answers

KINDS = ["eap", "map", "ml", "wle", "owen"]
FINE = np.linspace(-6, 6, 24001)


def estimates(curves, kind, marks, **prior):
    marks = np.nan_to_num(np.atleast_2d(marks), nan=-1).astype(np.int8)
    return Estimator(curves, kind, marks.shape[1], **prior)(Answers.from_matrix(marks))


@pytest.mark.parametrize("kind", KINDS[:4])
def test_agrees_with_catr(shared, kind):
    with (Path(__file__).parents[1] / "data/catr_tcals.csv").open() as file:
        rows = list(csv.DictReader(file))
    marks = np.array([[np.nan if mark == "." else int(mark) for mark in row["pattern"]] for row in rows])
    results = tailorcat.score(marks, bank=shared / "data/banks/tcals.csv", estimator=kind)
    assert results.score == pytest.approx([float(row[kind]) for row in rows], abs=0.005)
    if kind in ("eap", "ml"):
        assert results.se == pytest.approx([float(row[f"{kind}_se"]) for row in rows], abs=0.005)


def test_equal_rasch_items_have_closed_forms():
    # ML is the log-odds of the number right; Warm's estimate adds a half to each count.
    curves, right = Curves.of(tailorcat.Bank.of(10, b=0.5)), np.arange(11)
    marks = (np.arange(10) < right[:, None]).astype(float)
    ml, inner = estimates(curves, "ml", marks), right[1:-1]
    assert ml.theta[1:-1] == pytest.approx(0.5 + np.log(inner / (10 - inner)), abs=1e-4)
    assert ml.se[1:-1] == pytest.approx(np.sqrt(10 / (inner * (10 - inner))), abs=1e-4)
    assert (ml.theta[0], ml.theta[-1], ml.bound.tolist()) == (-6, 6, [-1, *[0] * 9, 1])
    assert estimates(curves, "wle", marks).theta == pytest.approx(
        0.5 + np.log((right + 0.5) / (10.5 - right)), abs=1e-4
    )


@given(seed=st.integers(0, 10_000), items=st.sampled_from([1, 5, 30, 200]), sd=st.sampled_from([0.3, 1]))
def test_bayes_estimates_agree_with_brute_force_on_four_parameter_items(seed, items, sd):
    bank = made_up.bank(items, seed, c=0.15, d=0.97)
    curves, (marks,) = Curves.of(bank), made_up.answers(bank, 1, seed)[1]
    right = 0.15 + 0.82 / (1 + np.exp(-curves.a * (FINE[::5, None] - curves.b)))
    logs = np.log(np.where(marks, right, 1 - right)).sum(axis=1) - ((FINE[::5] - 0.5) / sd) ** 2 / 2
    weights = np.exp(logs - logs.max())
    mean = np.average(FINE[::5], weights=weights)
    eap = estimates(curves, "eap", marks, mean=0.5, sd=sd)
    assert eap.theta[0] == pytest.approx(mean, abs=0.001)
    assert eap.se[0] == pytest.approx(np.average((FINE[::5] - mean) ** 2, weights=weights) ** 0.5, abs=0.001)
    mode = estimates(curves, "map", marks, mean=0.5, sd=sd).theta[0]
    assert mode == pytest.approx(FINE[::5][logs.argmax()], abs=0.002)


@pytest.mark.parametrize("mark", [0, 1])
@pytest.mark.parametrize("slope", [1.2, -0.7])
def test_owen_gives_the_exact_moments_after_one_normal_ogive_item(mark, slope):
    right = 0.2 + 0.75 * ndtr(slope * (FINE - 0.8))
    weights = np.exp(-((FINE - 0.3) ** 2) / 1.2) * (right if mark else 1 - right)
    mean = np.average(FINE, weights=weights)
    curves = Curves(*np.array([slope * 1.702, 0.8, 0.2, 0.95]))
    assert owen_update(0.3, 0.6, curves, mark) == pytest.approx((mean, np.average((FINE - mean) ** 2, weights=weights)))


@pytest.mark.parametrize("kind", KINDS)
@given(seed=st.integers(0, 10_000), c=st.sampled_from([0, 0.5]))
def test_always_finite_on_wild_items(kind, seed, c):
    random = np.random.default_rng(seed)
    a, b = random.choice([-2, 0, 0.01, 1, 30], 6), random.choice([-40, -3, 0, 3, 40], 6)
    marks = np.vstack((np.zeros(6), np.ones(6), random.integers(2, size=(4, 6))))
    found = estimates(Curves.of(tailorcat.Bank.of(6, a=a, b=b, c=c)), kind, marks)
    assert np.isfinite(found.theta).all() and np.isfinite(found.se).all() and (found.se > 0).all()
