import numpy as np
import pytest

import tailorcat


def test_simulated_answers_follow_the_curves():
    bank = tailorcat.Bank.of(3, a=[1, 2, 1], b=[0.5, 1.5, -0.5], c=[0, 0.2, 0], d=[1, 1, 0.9])
    results = tailorcat.simulate(bank, persons=20_000, mean=0.5, sd=0, method="fixed")
    expected = [0.5, 0.2 + 0.8 / (1 + np.exp(2)), 0.9 / (1 + np.exp(-1))]
    assert results.answers.matrix().mean(axis=0) == pytest.approx(expected, abs=0.012)


def test_one_person_answers_one_item_alike_under_every_method():
    bank = tailorcat.Bank.of(30, b=np.linspace(-2, 2, 30), c=0.2)
    whole = tailorcat.simulate(bank, persons=50, method="fixed", length=30).answers.matrix()
    part = tailorcat.simulate(bank, persons=20, method="stradaptive").answers
    assert (whole[part.persons, part.items] == part.marks).all()


def test_items_that_tell_nothing_leave_the_error_at_the_spread_of_ability():
    bank = tailorcat.Bank.of(5, a=1e-6, b=0.0)
    summary = tailorcat.simulate(bank, persons=5000, method="fixed").to_dict()["summary"]
    assert summary["rmse"] == pytest.approx(1, abs=0.04)
    assert abs(summary["correlation"]) < 0.06


def test_a_bank_without_parameters_says_that_its_truth_is_made_up():
    assert "made up" in tailorcat.simulate(persons=5, method="fixed").notes[0]
