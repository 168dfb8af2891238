"""Measures against what theory says of them."""

import numpy as np
import pytest
from scipy.stats import binom
from studying import row_of, run_study

from tailorcat.lab.studies.estimates import samples_of, with_error


def near(row, expected, slack=0.0):
    assert 0 < row["mc_error"] < 0.1 * abs(expected)
    assert row["estimate"] == pytest.approx(expected, abs=3.5 * row["mc_error"] + slack)


def test_the_error_of_a_mean_is_the_textbook_one():
    values = np.random.default_rng(0).normal(size=12)
    samples = samples_of([{"r": np.array([[each], [1.0]])} for each in values], np.zeros(1))
    assert with_error(samples["r", None]) == pytest.approx((values.mean(), values.std(ddof=1) / 12**0.5))


def test_shares_are_pooled_and_one_replication_has_no_error():
    tallies = [{"false_pass": np.array([[hits], [of]])} for hits, of in ((1.0, 1.0), (0.0, 9.0), (0.0, 0.0))]
    assert with_error(samples_of(tallies, np.zeros(1))["false_pass", None])[0] == 0.1
    assert np.isnan(with_error(samples_of(tallies[:1], np.zeros(1))["false_pass", None])[1])


def test_a_form_of_equal_items_follows_classical_test_theory(tmp_path):
    found = run_study(
        tmp_path,
        """
        measures = ["validity", "error", "retest", "worth", "exposure", "information"]
        bank = { items = 40, a = 1, b = 0 }
        population = { persons = 1000 }
        method = { method = "fixed", length = 10 }
        """,
    )
    theta, weights = np.polynomial.hermite_e.hermegauss(60)
    weights, p = weights / weights.sum(), 1 / (1 + np.exp(-theta))
    true = 100 * weights @ (p - 0.5) ** 2
    observed = true + 10 * weights @ (p * (1 - p))
    r = 10 * weights @ (p * theta) / observed**0.5
    near(row_of(found, "r"), r)
    near(row_of(found, "fixed_form_r"), r)
    near(row_of(found, "retest_r"), true / observed)
    near(row_of(found, "rmse"), (2 - 2 * r) ** 0.5)
    near(row_of(found, "worth"), 1)
    near(row_of(found, "information", 0.0), 10 / 4, slack=0.1)
    assert [row_of(found, name)["estimate"] for name in ("overlap", "max_exposure", "bank_used")] == [1, 1, 0.25]


def test_information_on_a_grid_does_not_depend_on_the_scale(tmp_path):
    found = run_study(
        tmp_path,
        """
        measures = ["information", "error"]
        bank = { items = 30, a = 1, b = 0 }
        population = { persons = 300, abilities = "-1.5 to 1.5 by 0.5" }
        method = { method = "fixed", length = 30, score = ["score", "eap"] }
        """,
    )
    for theta in (-1.0, 0.0, 1.0):
        p = 1 / (1 + np.exp(-theta))
        for score in ("score", "eap"):
            near(row_of(found, "information", theta, score=score), 30 * p * (1 - p), slack=0.3)
    assert row_of(found, "bias", 1.5, score="eap")["estimate"] < -0.1
    assert row_of(found, "bias", -1.5, score="eap")["estimate"] > 0.1


def test_passing_and_coverage_follow_the_binomial(tmp_path):
    (tmp_path / "coins.csv").write_text("item,a,b\n" + "".join(f"q{n},0.01,0\n" for n in range(20)))
    found = run_study(
        tmp_path,
        """
        cut = 52.5
        replications = 8
        measures = ["coverage"]
        bank = { file = "coins.csv" }
        population = { persons = 500 }
        method = { method = "fixed", length = [10, 20] }
        """,
    )
    # Every answer is a coin's toss, so 6 of the 10 asked predicts 11 of 20, which is the least that passes.
    right = np.arange(11)
    chance, fails = binom.pmf(right, 10, 0.5), binom.cdf(10 - right, 10, 0.5)
    near(row_of(found, "false_pass", length=10), (chance * fails)[6:].sum() / (chance @ fails))
    near(row_of(found, "false_fail", length=10), (chance * (1 - fails))[:6].sum() / (chance @ (1 - fails)))
    near(row_of(found, "percent_rmse", length=10), 5 * 2.5**0.5)
    assert 0.88 < row_of(found, "coverage", length=10)["estimate"] < 0.99
    whole = [row_of(found, name, length=20)["estimate"] for name in ("false_pass", "false_fail", "coverage")]
    assert whole == [0, 0, 1]


def test_methods_share_their_random_numbers(tmp_path):
    found = run_study(
        tmp_path,
        """
        replications = 6
        baseline = "b"
        bank = { items = 40 }
        population = { persons = 100 }
        method = [{ name = "a", method = "irt", length = [5, 9] }, { name = "b", method = "irt", length = [9, 5] }]
        """,
    )
    for length in (5, 9):
        row = row_of(found, "rmse", method="a", length=length)
        assert row["mc_error"] > 0
        assert (row["difference"], row["difference_mc_error"], row["baseline"]) == (0, 0, f"b, length {length}")


def test_further_scores_and_details(tmp_path):
    found = run_study(
        tmp_path,
        """
        replications = 3
        bank = { items = 54, c = 0.2 }
        population = { persons = 300, sd = 1.5 }
        method = [
            { method = "stradaptive", score = ["score", "scores.8", "scores.1"] },
            { method = "irt", length = 10, ability_sd = 1.5, detail = "se" },
        ]
        """,
    )
    own, eighth, first = (row_of(found, "r", score=name)["estimate"] for name in ("score", "scores.8", "scores.1"))
    assert own == pytest.approx(eighth)
    assert first < own - 0.01
    assert row_of(found, "detail_r")["estimate"] > 0.05
    assert row_of(found, "rmse_low_detail")["estimate"] < row_of(found, "rmse_high_detail")["estimate"]
