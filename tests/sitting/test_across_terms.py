"""The reference set, pilots, retired and seen items, and levels."""

from dataclasses import replace

import made_up
import numpy as np
import pytest

import tailorcat
from tailorcat.bank import Bank, Item
from tailorcat.methods.plan import METHODS

LEVELS = {"low": 0, "middle": 45, "high": 70}


def sit(sitting, marks, places):
    asked = []
    for person, row in enumerate(marks):
        asked.append([])
        while item := sitting.next_item(str(person)):
            asked[-1].append(item.id)
            sitting.answer(str(person), item.id, correct=bool(row[places[item.id]]))
    return asked


@pytest.mark.parametrize("method", METHODS)
def test_pilots_change_no_result(method):
    truth = made_up.bank(46, c=0.2)
    _, marks = made_up.answers(truth, 5)
    pilots = [Item(name, use="pilot") for name in truth.ids[:6]]
    sittings = [tailorcat.start(Bank((*more, *truth.items[6:])), method=method, length=10) for more in ([], pilots)]
    _, asked = (sit(sitting, marks, truth.index) for sitting in sittings)
    assert sittings[0].close().persons() == sittings[1].close().persons()
    assert any(int(name) < 6 for path in asked for name in path)


def test_pilots_are_learned_on_the_banks_scale_and_stay_out_of_the_reference():
    truth = Bank((*made_up.bank(40).items, Item("easy", a=1.5, b=-1.5), Item("hard", a=1.5, b=1.5)))
    bank = Bank((*truth.items[:40], Item("easy", use="pilot"), Item("hard", use="pilot")))
    sitting = tailorcat.start(bank, length=8, pilots=2, frozen=True)
    assert {len(path) for path in sit(sitting, made_up.answers(truth, 300)[1], truth.index)} == {10}
    learned = sitting.close().learned_bank()
    assert learned.column("b")[40:] == pytest.approx([-1.5, 1.5], abs=0.45)
    assert [item.in_reference for item in learned] == [True] * 40 + [False] * 2


def test_a_frozen_test_pilots_new_questions_by_itself(tmp_path):
    truth = made_up.bank(60)
    _, marks = made_up.answers(truth, 100)
    tailorcat.write_bank(tailorcat.replay(marks[:, :50], length=10).learned_bank(), tmp_path / "bank.csv")
    before = tailorcat.read_bank(tmp_path / "bank.csv")
    after = Bank((*before.items, *map(Item, truth.ids[50:])))
    sittings = [tailorcat.start(bank, frozen=True, length=10) for bank in (before, after)]
    lengths = [len(sit(sitting, marks[:5], truth.index)[0]) for sitting in sittings]
    assert lengths == [10, 11]
    assert sittings[0].close().persons() == sittings[1].close().persons()


def test_percent_counts_the_reference_set_alone_and_retired_items_are_not_asked():
    bank = Bank.of(6, a=1.0, b=0.0, in_reference=[True] * 4 + [False] * 2)
    (person,) = tailorcat.replay(np.array([[1, 1, 1, 0, 0, 0]]), bank=bank, length=6).persons()
    assert (person["percent_low"], person["percent"], person["percent_high"]) == (75, 75, 75)
    # The one retired item is predicted, at about an even chance for someone who got two of four.
    bank = Bank((replace(bank.items[0], use="retired"), *bank.items[1:5]))
    (person,) = tailorcat.replay(np.array([[1, 1, 1, 0, 0]]), bank=bank, length=5, frozen=True).persons()
    assert "0" not in person["items"]
    assert person["percent"] == pytest.approx(100 * 2.5 / 4, abs=0.5)


@pytest.mark.parametrize("method", ["selfcal", "irt", "fixed"])
def test_a_retest_asks_what_was_seen_only_when_nothing_else_is_left(method):
    bank = made_up.bank(12)
    sitting = tailorcat.start(bank, method=method, length=10)
    sitting.admit("0", seen=bank.ids[:5])
    (asked,) = sit(sitting, np.ones((1, 12)), bank.index)
    assert set(asked[:7]) == set(bank.ids[5:])
    assert len(set(asked)) == 10


def test_stated_level_probabilities_come_true_and_a_decided_level_ends_the_test():
    bank = made_up.bank(150)
    _, marks = made_up.answers(bank, 3000)
    true = np.array(list(LEVELS))[np.searchsorted(list(LEVELS.values()), 100 * marks.mean(axis=1) + 1e-9) - 1]
    results = tailorcat.replay(marks, bank=bank, levels=LEVELS, stop_at_level=True, length=25, frozen=True)
    grades, decided = results.grades(), np.array([person["stop"] == "decided" for person in results.persons()])
    for name in "likeliest", "runner_up":
        assert np.mean(grades[name] == true) == pytest.approx(grades[f"{name}_probability"].mean(), abs=0.03)
    assert 0.2 < decided.mean() < 0.9
    assert np.mean((grades["level"] == true)[decided]) > 0.94


def test_a_pass_is_certain_once_everything_is_asked():
    marks = np.array([[1, 1, 1, 0, 0], [1, 1, 0, 0, 0], [np.nan] * 5])
    persons = tailorcat.replay(marks, method="fixed", length=5, cut=60).persons()
    assert [(each["passed"], each["pass_probability"]) for each in persons] == [(True, 1), (False, 0), (None, None)]


@pytest.mark.parametrize("levels", ["a=0", "a=10, b=50", "a=0, b=50, c=50"])
def test_levels_must_rise_from_zero(levels):
    with pytest.raises(tailorcat.UserError, match="level"):
        tailorcat.start(made_up.bank(5), levels=levels)
