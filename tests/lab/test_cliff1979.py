import json

import numpy as np
import pytest
from scipy import stats

from tailorcat.lab import cliff1979
from tailorcat.models.agreement import kendall

PAPER_MEANS = {
    "complete_tau": 0.810,
    "complete_r": 0.926,
    "tailored_tau": 0.757,
    "tailored_r": 0.889,
    "share_asked": 0.549,
}


@pytest.fixture(scope="module")
def result():
    return cliff1979.reproduce()


def test_the_five_means_are_the_papers(result):
    found = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert found["mean"] == pytest.approx(PAPER_MEANS, abs=0.015)
    assert [cell["condition"] for cell in found["conditions"]] == list(range(1, 29))
    assert [found["conditions"][place]["mean_a"] for place in (3, 7)] == [0.5, 2]


def test_the_bundled_cells_average_to_the_printed_means():
    means = {name: np.mean([printed[name] for _, printed in cliff1979.conditions()]) for name in PAPER_MEANS}
    assert means == pytest.approx(PAPER_MEANS, abs=0.003)


def test_the_papers_effects_come_out(result):
    found = result.to_dict()
    for row in found["table4"]:
        assert row["mean"] == pytest.approx(row["paper"]["mean"], abs=0.04)
    for table in ("table5", "table6_with_complete_tau", "table6_manipulated_only"):
        for row in found[table]:
            assert row["beta"] * row["paper"]["beta"] > 0
    assert len(found["table3"]) == 45
    assert sum(pair["paper"] is None for pair in found["table3"]) == 3


def test_efficiency_is_shown_both_ways(result):
    rows = result.to_dict()["efficiency"][:2]
    assert [row["printed"] for row in rows] == [1.541, 1.778]
    assert [row["from_discussion"] for row in rows] == pytest.approx([1.10, 1.27], abs=0.005)


def test_the_formula_gives_the_printed_efficiencies_for_15_items(result):
    rows = result.to_dict()["efficiency"][2:]
    assert [row["from_table2"] for row in rows] == pytest.approx([1.257, 1.612], abs=0.003)


def test_every_table_is_shown(result):
    assert all(f"Table {number}." in repr(result) for number in range(1, 7))


def test_the_seed_fixes_the_result():
    assert cliff1979.reproduce(1, 3).to_dict() == cliff1979.reproduce(1, 3).to_dict()
    assert cliff1979.reproduce(1, 3).to_dict()["mean"] != cliff1979.reproduce(1, 4).to_dict()["mean"]


def test_the_generator_follows_equation_2():
    theta, marks = cliff1979.birnbaum(cliff1979.Condition(0, 300, 4000, 2, 0, 0.5, 0, 0.2), np.random.default_rng(0))
    assert marks.mean(axis=1) == pytest.approx(0.2 + 0.8 / (1 + np.exp(-1.7 * 2 * (theta - 0.5))), abs=0.03)
    assert (theta.mean(), theta.std()) == pytest.approx((0, 1), abs=0.15)


def test_regression_agrees_with_least_squares():
    random = np.random.default_rng(0)
    x = random.normal(size=(140, 2)) @ [[1, 0.5], [0, 2]]
    y = x @ [1, -0.3] + random.normal(size=140)

    def fit(columns):
        weights, (residual,), *_ = np.linalg.lstsq(np.column_stack([np.ones(140), columns]), y)
        return weights[-1], residual

    (weight, residual), (_, without) = fit(x), fit(x[:, 0])
    found = cliff1979.regression(y, {"first": x[:, 0], "second": x[:, 1]})
    assert found["first"]["r_squared"] == pytest.approx(1 - without / 140 / y.var())
    assert found["second"] == pytest.approx(
        {
            "b": weight,
            "beta": weight * x[:, 1].std() / y.std(),
            "f": (without - residual) / (residual / 137),
            "r_squared": 1 - residual / 140 / y.var(),
        }
    )


def test_tau_b_agrees_with_scipy():
    x, y = np.random.default_rng(0).integers(5, size=(2, 30)).astype(float)
    assert kendall(x, x + y) == pytest.approx(stats.kendalltau(x, x + y).statistic)
    assert np.isnan(kendall(x, np.ones(30)))
