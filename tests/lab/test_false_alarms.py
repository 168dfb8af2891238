"""Seeded adaptive tests of two groups 1 SD apart, as benchmarks/false_alarms.py makes them."""

from collections import defaultdict
from itertools import product
from pathlib import Path
from runpy import run_path

import numpy as np
import pytest

from tailorcat import Bank, analyze
from tailorcat.lab.analysis.fairness import TOO_FEW, fairness
from tailorcat.models.curves import Curves

BENCHMARK = run_path(str(Path(__file__).parents[2] / "benchmarks" / "false_alarms.py"))
cohort, alarms = BENCHMARK["cohort"], BENCHMARK["alarms"]


@pytest.mark.parametrize("design", ["irt", "selfcal"])
def test_false_alarms_stay_under_seven_percent(design):
    # An item gives one trial, so it takes many cohorts to tell 5% from 7%.
    cohorts, found = [cohort(design, seed, 1000) for seed in range(16 if design == "irt" else 10)], defaultdict(list)
    for basis in cohorts:
        for record in fairness(basis).comparisons[0].records:
            if record["ets_class"] != TOO_FEW:
                found["flags"].append(bool(record["flags"]))
                for name in ("mh_p", "uniform_p", "nonuniform_p"):
                    found[name].append(record[name] < 0.05)
    for seed in range(2):
        for name, sounded in alarms(cohorts[seed], seed).items():
            found[name] += sounded if name.startswith(("lz", "Guttman")) else []
    rates = {name: np.mean(sounded) for name, sounded in found.items()}
    assert all(0.01 < rate < 0.07 for rate in rates.values()), rates


def test_large_complete_cohorts_raise_few_false_alarms():
    """Matched on number right, the non-uniform test sounds for about one item in four."""
    records = [each for seed in range(6) for each in fairness(cohort("complete", seed, 10_000)).comparisons[0].records]
    for name in ("mh_p", "uniform_p", "nonuniform_p"):
        assert 0.01 < np.mean([record[name] < 0.05 for record in records]) < 0.07, name


def test_guessing_is_not_taken_for_non_uniform_dif():
    """With straight lines through log odds that guessing has bent, the test sounds for about one item in three."""
    random, records = np.random.default_rng(0), []
    for _ in range(6):
        bank = Bank.of(40, a=random.lognormal(0.2, 0.3, 40), b=random.standard_normal(40), c=0.2)
        chance = Curves.of(bank).probability(random.standard_normal((2000, 1)) + 0.5 - np.arange(2000)[:, None] % 2)
        found = analyze(random.random(chance.shape) < chance, group=["north", "south"] * 1000)
        records += found.fairness.comparisons[0].records
    assert 0.01 < np.mean([record["nonuniform_p"] < 0.05 for record in records]) < 0.07


def test_real_faults_are_found():
    # Person fit finds about one in seven, which one cohort cannot tell from one in ten.
    runs = [("complete", 0), *product(("irt", "selfcal"), range(3))]
    fixed, *adaptive = (alarms(cohort(design, seed, 4000, True), seed, True) for design, seed in runs)
    for name in ("mh_p", "uniform_p", "flags"):
        assert all(np.mean(found[name]) > 0.6 for found in (fixed, *adaptive)), name
    assert np.mean(fixed["nonuniform_p"]) > 0.6
    # An adaptive test asks what is near a person's level, where slopes and surprises hardly show.
    for name in ("nonuniform_p", "lz*", "Guttman"):
        assert np.mean(fixed[name]) > 0.15, name
        assert np.mean([each for found in adaptive for each in found[name]]) > 0.1, name
