"""What must hold of every method, in every order of arrival."""

import json
from dataclasses import replace

import made_up
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tailorcat
from tailorcat.methods.plan import METHODS

EVERY_METHOD = pytest.mark.parametrize("method", METHODS)
EVERY_ARRIVAL = pytest.mark.parametrize("arrival", ["together", "one-by-one", "own-pace"])
SEEDS = st.integers(0, 10_000)


def paths(results):
    return [(person["items"], person["answers"], person["stop"]) for person in results.persons()]


@EVERY_METHOD
@EVERY_ARRIVAL
@settings(max_examples=4)
@given(seed=SEEDS, missing=st.sampled_from([0, 0.3, 0.9]), length=st.sampled_from([None, 1, 7, 50]))
def test_no_item_twice_nor_from_an_empty_cell_and_unasked_answers_are_unseen(method, arrival, seed, missing, length):
    bank = made_up.bank(24, seed, c=0.2)
    _, marks = made_up.answers(bank, 9, seed, missing=missing)
    marks[3] = np.nan
    options = {"bank": bank, "method": method, "arrival": arrival, "length": length, "seed": seed}
    results = tailorcat.replay(marks, **options)
    flipped = 1 - marks
    for row, person in enumerate(results.persons()):
        asked = [int(item) for item in person["items"]]
        assert len(set(asked)) == len(asked) <= (length or 24)
        assert marks[row, asked].tolist() == person["answers"]
        assert person["stop"] != "unfinished"
        flipped[row, asked] = marks[row, asked]
    assert results.persons()[3]["percent"] is None
    assert tailorcat.replay(flipped, **options).persons() == results.persons()
    json.dumps(results.to_dict(), allow_nan=False)


@EVERY_METHOD
@settings(max_examples=5)
@given(seed=SEEDS)
def test_a_live_test_chooses_as_a_batch_does(method, seed):
    # Few distinct curves, so that nearly every choice is a tie.
    bank = tailorcat.Bank.of(40, a=1.5, b=np.arange(40) % 5 - 2.0, c=0.2)
    _, marks = made_up.answers(bank, 6, seed)
    options = {"method": method, "length": 12, "seed": seed, "arrival": "one-by-one"}
    sitting = tailorcat.start(bank, **options)
    for person, row in enumerate(marks):
        while item := sitting.next_item(str(person)):
            sitting.answer(str(person), item.id, correct=bool(row[int(item.id)]))
    assert paths(sitting.results()) == paths(tailorcat.replay(marks, bank=bank, **options))


@EVERY_METHOD
def test_a_resumed_test_goes_on_as_the_unbroken_one(method):
    bank = made_up.bank(40, c=0.2)
    _, (marks,) = made_up.answers(bank, 1)
    whole, answered = tailorcat.start(bank, method=method, length=10), []
    while item := whole.next_item("ana"):
        resumed = tailorcat.start(bank, method=method, length=10)
        resumed.admit("ana", answered=answered)
        assert resumed.next_item("ana") == item == whole.next_item("ana")
        answered.append((item.id, bool(marks[int(item.id)]), None))
        whole.answer("ana", item.id, correct=answered[-1][1])
    assert len(answered) > 4


@EVERY_METHOD
def test_the_seed_fixes_a_simulation(method):
    def summary(seed):
        return tailorcat.simulate(made_up.bank(30), persons=25, method=method, length=8, seed=seed).summary

    assert summary(1) == summary(1) != summary(2)


def test_a_live_test_refuses_answers_that_it_did_not_ask_for():
    sitting = tailorcat.start(made_up.bank(5), method="fixed", length=2)
    item = sitting.next_item("ana")
    other = next(name for name in sitting.bank.ids if name != item.id)
    for person, name, correct in [("ana", other, True), ("bo", item.id, True), ("ana", "x", True), ("ana", item.id, 2)]:
        with pytest.raises(tailorcat.UserError):
            sitting.answer(person, name, correct=correct)
    sitting.answer("ana", item.id, correct=True)
    with pytest.raises(tailorcat.UserError, match="once"):
        sitting.answer("ana", item.id, correct=False)
    assert paths(sitting.results()) == [([item.id], [1], "unfinished")]


@EVERY_METHOD
def test_results_before_any_answer(method):
    sitting = tailorcat.start(made_up.bank(20, c=0.2), method=method)
    assert sitting.results().to_dict()["persons"] == []
    sitting.next_item("ana")
    (ana,) = sitting.results().to_dict()["persons"]
    assert (ana["items"], ana["percent"], ana["stop"]) == ([], None, "unfinished")


@EVERY_METHOD
@EVERY_ARRIVAL
def test_nobody_gets_two_enemies(method, arrival):
    plain = made_up.bank(30, c=0.2)
    bank = tailorcat.Bank(tuple(replace(item, enemies=(str(int(item.id) ^ 1),)) for item in plain))
    results = tailorcat.replay(made_up.answers(plain, 8)[1], bank=bank, method=method, arrival=arrival, length=20)
    for items, _, _ in paths(results):
        assert 0 < len({int(item) // 2 for item in items}) == len(items)
