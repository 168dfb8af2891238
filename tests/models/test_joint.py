"""The joint fit against exact integration and known truths."""

import made_up
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from tailorcat.bank import Bank
from tailorcat.models.joint.final import FinalFit
from tailorcat.models.joint.hierarchy import REVERSED_PRIOR, REVERSED_SLOPE, TYPICAL_SLOPE
from tailorcat.models.joint.prediction import expected_logistic
from tailorcat.responses import Answers


def final(bank, marks, prior=None, **options):
    answers = Answers.from_matrix(np.nan_to_num(marks, nan=-1).astype(np.int8))
    return FinalFit(bank, answers, np.full(len(marks), np.nan) if prior is None else prior, **options)


@pytest.mark.parametrize(("mean", "sd"), [(0, 1), (-6.5, 2.5), (2, 0.01), (3, 6)])
def test_the_expected_curve_matches_quadrature(mean, sd):
    z = np.linspace(-8, 8, 4001)
    exact = np.average(expit(mean + sd * z), weights=np.exp(-(z**2) / 2))
    assert expected_logistic(np.array([mean], float), np.array([sd**2], float))[0][0] == pytest.approx(exact, abs=6e-4)


@pytest.mark.parametrize("items", [6, 600])
def test_with_known_items_it_is_the_exact_posterior(items):
    bank = made_up.bank(items, c=0.2)
    _, marks = made_up.answers(bank, 20)
    marks[:, items // 2 :] = np.nan
    theta = np.linspace(-6, 6, 2401)
    chance = 0.2 + 0.8 * expit(bank.column("a") * (theta[:, None] - bank.column("b")))
    log = (marks == 1) @ np.log(chance).T + (marks == 0) @ np.log1p(-chance).T - theta**2 / 2
    weights = np.exp(log - log.max(axis=1, keepdims=True))
    weights /= weights.sum(axis=1, keepdims=True)
    found = final(bank, marks, frozen=True)
    assert found.abilities.mean == pytest.approx(weights @ theta, abs=0.01)
    assert found.abilities.sd == pytest.approx(np.sqrt(weights @ theta**2 - (weights @ theta) ** 2), abs=0.015)
    expected = np.nansum(marks, axis=1) + weights @ chance[:, items // 2 :].sum(axis=1)
    assert found.percent().estimate == pytest.approx(100 * expected / items, abs=0.2)


def test_an_answer_is_not_counted_through_its_own_item():
    # Each item is answered once, so it is known only through the very answer that it would be used to judge.
    # Its posterior then differs by that answer, but the person must be judged by the prior curve alone.
    marks = np.full((40, 400), np.nan)
    for person in range(40):
        marks[person, person * 10 : person * 10 + 10] = np.arange(10) < person % 11
    found = final(Bank.of(400), marks)
    slope, intercept, _, _, guess, _ = found.fit.items.typical
    slope *= 1 + (REVERSED_SLOPE - 1) * REVERSED_PRIOR
    c = expit(np.log(1 / 99) + guess)
    spread, theta = found.fit.items.spread, np.linspace(-5, 5, 401)
    variance = (spread[0] * theta) ** 2 + spread[1] ** 2
    chance = c + (1 - c) * expit((slope * theta + intercept) / np.sqrt(1 + np.pi * variance / 8))  # MacKay 1992.
    right = np.nansum(marks, axis=1)[:, None]
    weights = chance**right * (1 - chance) ** (10 - right) * np.exp(-(theta**2) / 2)
    assert found.abilities.mean == pytest.approx(weights @ theta / weights.sum(axis=1), abs=0.08)


@pytest.mark.parametrize("slope", [0.6, 3.0])
def test_the_typical_slope_is_learned_from_sparse_answers(slope):
    bank = Bank.of(60, a=slope, b=np.random.default_rng(0).normal(0, 0.7, 60))
    found = final(Bank.of(60), made_up.answers(bank, 300, missing=0.8)[1])
    assert found.fit.items.typical[TYPICAL_SLOPE] == pytest.approx(slope, rel=0.2)
    assert found.converged


def test_prior_information_that_drove_the_routing_keeps_the_items_unbiased_and_earns_no_marks():
    bank = Bank.of(12, a=1.0, b=np.repeat([-1.0, 1.0], 6))
    theta, marks = made_up.answers(bank, 3000)
    prior = 0.9 * theta + np.sqrt(0.19) * np.random.default_rng(5).normal(size=3000)
    marks[prior < 0, 6:] = marks[prior >= 0, :6] = np.nan

    def gap(fit):
        b = fit.parameters()["b"]
        return b[6:].mean() - b[:6].mean()

    found = final(Bank.of(12), marks, prior)
    assert gap(found) == pytest.approx(2, abs=0.3)
    assert gap(final(Bank.of(12), marks)) < 1.2
    alike = (np.nan_to_num(marks, nan=-1) == np.nan_to_num(marks[0], nan=-1)).all(axis=1)
    assert alike.sum() > 5
    assert np.ptp(found.abilities.mean[alike]) < 0.01


def test_two_halves_in_turn_teach_what_the_whole_does():
    truth = made_up.bank(20)
    _, marks = made_up.answers(truth, 1200)
    first = final(Bank.of(20), marks[:600]).learned()
    in_turn, at_once = final(first, marks[600:]).learned(), final(Bank.of(20), marks).learned()
    assert in_turn.column("answers").tolist() == [1200] * 20
    assert in_turn.column("se_a") == pytest.approx(at_once.column("se_a"), rel=0.15)
    assert np.median(np.abs(in_turn.column("b") - at_once.column("b"))) < 0.08
    assert final(first, np.full((1, 20), np.nan)).learned().column("b") == pytest.approx(first.column("b"), abs=0.02)


@given(seed=st.integers(0, 10_000), kind=st.sampled_from(["right", "wrong", "noise", "guttman", "opposed"]))
def test_any_answers_give_finite_ordered_results(seed, kind):
    random = np.random.default_rng(seed)
    persons, items = random.integers(1, 60), random.integers(1, 40)
    ladder = np.arange(persons)[:, None] / persons > np.arange(items) / items
    patterns = {"right": 1, "wrong": 0, "noise": random.random(ladder.shape) < 0.5, "guttman": ladder}
    marks = np.broadcast_to(patterns.get(kind, ladder ^ (np.arange(items) % 2 == 0)), ladder.shape).astype(float)
    marks[:, 1:][random.random((persons, items - 1)) < random.random()] = np.nan
    found = final(Bank.of(int(items)), marks)
    percent, right, wrong = found.percent(), (marks == 1).mean(axis=1), (marks == 0).mean(axis=1)
    assert np.isfinite([found.abilities.mean, found.abilities.sd]).all()
    assert np.isfinite(list(found.parameters().values())).all()
    bounds = [100 * right, percent.low, percent.estimate, percent.high, 100 * (1 - wrong)]
    assert (np.diff(bounds, axis=0) > -1e-9).all()


def test_strata_tell_of_difficulty_as_labels_do():
    marks, order = made_up.answers(made_up.bank(12), 20, missing=0.5)[1], np.arange(12) // 4 + 1
    banks = Bank.of(12, stratum=order), Bank.of(12, level=order), Bank.of(12)
    by_strata, by_labels, by_nothing = (final(bank, marks).percent().estimate.tolist() for bank in banks)
    assert by_strata == by_labels != by_nothing
