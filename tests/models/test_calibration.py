import csv
from pathlib import Path

import made_up
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import minimize
from scipy.special import expit, logsumexp

from tailorcat import Bank, Item, calibrate, read_responses, simulate
from tailorcat.models.calibration import uncertainty
from tailorcat.models.calibration.fit import calibrated_bank


def log_likelihood(marks, a, b, c=0.0, mean=0.0, sd=1.0, nodes=81):
    """The definition, in double precision."""
    z = np.linspace(-8, 8, nodes)
    chance = np.clip(c + (1 - c) * expit(a * (mean + sd * z[:, None] - b)), 1e-16, 1 - 1e-16).T
    each = (marks == 1) @ np.log(chance) + (marks == 0) @ np.log1p(-chance)
    return logsumexp(each - z**2 / 2 - logsumexp(-(z**2) / 2), axis=1).sum()


def columns(result, *names):
    return np.array([[item[name] for item in result.items()] for name in names], float)


def hessian(function, point, step=1e-3):
    moves = np.eye(len(point)) * step
    corner = lambda one, other: np.array([[function(point + one * u + other * v) for u in moves] for v in moves])  # noqa: E731
    across = corner(1, -1)
    return (corner(1, 1) + corner(-1, -1) - across - across.T) / (4 * step**2)


@pytest.mark.parametrize("name", ["ecpe28", "icar16", "psvtr30"])
def test_matches_r_mirt(shared, name):
    with (Path(__file__).parents[1] / "data" / "mirt_2pl.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["data"] == name]
    result = calibrate(shared / "data" / "responses" / f"{name}.csv", priors=False)
    assert result.converged
    assert result.bank.ids == tuple(row["item"] for row in rows)
    assert pytest.approx(np.array([(r["a"], r["b"]) for r in rows], float), abs=0.01) == columns(result, "a", "b").T
    assert result.log_likelihood == pytest.approx(float(rows[0]["log_likelihood"]), abs=0.01)


TRUTH = Bank.of(5, a=[1.2, 0.8, 1.6, 1.0, 1.4], b=[0.5, -0.5, 0.0, 1.0, -1.0])
ANCHORS = Bank((*TRUTH.items[:2], *map(Item, "234")))
CASES = {
    "2pl": ({}, [1] * 5 + [0] * 5, lambda p: (p[:5], p[5:]), lambda a, b: [*a, *b]),
    "rasch": ({"model": "rasch"}, [0] * 5 + [1], lambda p: (1, p[:5], 0, 0, p[5]), lambda a, b: b),
    "anchored": (
        {"bank": ANCHORS},
        [1, 1, 1, 0, 0, 0, 0, 1],
        lambda p: (np.r_[1.2, 0.8, p[:3]], np.r_[0.5, -0.5, p[3:6]], 0, p[6], p[7]),
        lambda a, b: [*a[2:], *b[2:]],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_matches_a_general_optimiser_and_its_numerical_hessian(case):
    options, start, unpack, pack = CASES[case]
    marks = made_up.answers(TRUTH, 400, mean=0.4, sd=1.3, missing=0.1)[1]

    def loss(point):
        return -log_likelihood(marks, *unpack(point), nodes=41)

    best, result = minimize(loss, start), calibrate(marks, priors=False, **options)
    found, errors = pack(*columns(result, "a", "b")), pack(*columns(result, "se_a", "se_b"))
    assert result.log_likelihood == pytest.approx(-best.fun, abs=0.002)
    assert found == pytest.approx(best.x[: len(found)], abs=0.005)
    assert errors == pytest.approx(np.sqrt(np.linalg.inv(hessian(loss, best.x)).diagonal())[: len(found)], rel=0.03)


def test_3pl_information_is_the_numerical_hessian():
    marks = made_up.answers(made_up.bank(4, c=0.2), 200)[1]
    fit = calibrate(marks, model="3pl").fit

    def loss(point):
        slope, intercept, logit = point.reshape(-1, 3).T
        return -log_likelihood(marks, slope, -intercept / slope, expit(logit), nodes=41)

    observed = uncertainty.observed_information(fit)[:-3, :-3]
    assert observed == pytest.approx(hessian(loss, fit.rows[:-1].ravel()), abs=0.01)


@pytest.mark.parametrize("whole", [True, False])
def test_standard_errors_match_the_spread_over_replications(monkeypatch, whole):
    # Sharp items: were abilities taken as known, the errors of b would be a quarter too small.
    bank = made_up.bank(30).with_columns(a=2.2)
    if not whole:
        monkeypatch.setattr(uncertainty, "MOST_PARAMETERS", 0)
    results = [calibrate(made_up.answers(bank, 500, seed)[1]) for seed in range(100)]
    found = np.array([columns(result, "a", "b", "se_a", "se_b") for result in results])
    ratios = np.median(found[:, 2:], axis=0) / found[:, :2].std(axis=0, ddof=1)
    assert np.median(ratios, axis=1) == pytest.approx(1, abs=0.12)
    assert any("approximate" in note for note in results[0].notes) != whole


def assert_recovered(result, truth, names, least_answers=200):
    """The errors are as small as their standard errors say, and those are small."""
    used = columns(result, "answers")[0] >= least_answers
    assert result.converged
    assert used.sum() >= len(truth) / 2
    for name in names:
        found, errors = columns(result, name, f"se_{name}")[:, used]
        assert np.sqrt(np.mean(((found - truth.column(name)[used]) / errors) ** 2)) < 1.4
        assert np.median(errors) < 0.2


@pytest.mark.parametrize(("model", "names", "missing"), [("2pl", "ab", 0.85), ("3pl", "abc", 0.2)])
def test_recovers_parameters(model, names, missing):
    truth = made_up.bank(50, c=0.2 * (model == "3pl"))
    assert_recovered(calibrate(made_up.answers(truth, 5000, missing=missing)[1], model=model), truth, names)


@pytest.mark.parametrize("options", [{"method": "stradaptive"}, {"method": "irt", "length": 15}])
def test_recovers_parameters_from_adaptive_tests(options):
    truth = made_up.bank(60)
    marks = simulate(truth, persons=6000, seed=1, **{"length": 20, **options}).answers.matrix()
    assert_recovered(calibrate(np.where(marks < 0, np.nan, marks)), truth, "ab")


def test_rasch_is_in_logits_with_the_cohorts_sd_estimated():
    truth = made_up.bank(20).with_columns(a=1.0)
    result = calibrate(made_up.answers(truth, 3000, sd=1.8)[1], model="rasch")
    assert_recovered(result, truth, "b")
    assert {(item.a, item.se_a) for item in result.bank} == {(1.0, None)}
    assert (result.fit.mean, result.fit.sd) == (0, pytest.approx(1.8, abs=0.1))


def assert_true_likelihood(marks):
    result = calibrate(marks)
    assert result.converged
    true = log_likelihood(marks, *columns(result, "a", "b"), nodes=1601)
    assert result.log_likelihood == pytest.approx(true, abs=0.05)
    return result


def test_a_long_sharp_test_has_a_true_likelihood_and_a_scale_that_the_priors_did_not_set():
    theta, marks = made_up.answers(made_up.bank(500).with_columns(a=3.0), 300)
    assert np.median(assert_true_likelihood(marks).bank.column("a")) == pytest.approx(3 * theta.std(), rel=0.1)


@pytest.mark.parametrize("name", ["cdi_words680", "llm_swebench500"])
def test_real_long_tests_have_a_true_likelihood(shared, name):
    marks = read_responses(shared / "data" / "responses" / f"{name}.csv").answers.matrix()
    assert_true_likelihood(np.where(marks < 0, np.nan, marks))


def test_the_default_priors_cost_little_likelihood():
    marks = made_up.answers(made_up.bank(100), 10_000)[1]
    assert -0.05 < calibrate(marks, priors=False).log_likelihood - calibrate(marks).log_likelihood < 1


@pytest.mark.parametrize("model", ["rasch", "2pl", "3pl"])
@given(arrays(float, st.tuples(st.integers(1, 20), st.integers(1, 8)), elements=st.sampled_from([0, 1, np.nan])))
def test_any_small_table_gives_finite_values(model, marks):
    marks[0, 0] = 1
    result = calibrate(marks, model=model)
    assert result.converged
    assert np.isfinite([*columns(result, "a", "b", "c", "se_b").ravel(), result.log_likelihood]).all()


def test_calibrated_bank_ignores_old_parameters():
    marks = made_up.answers(TRUTH, 200)[1]
    found = calibrated_bank(TRUTH.with_columns(b=5.0, c=0.3), read_responses(marks).answers)
    assert found == calibrate(marks).bank.with_columns(se_a=np.nan, se_b=np.nan)
