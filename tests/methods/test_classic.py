"""Paths and scores worked out from each design's rules. On the ladder, item "s.k" is the k-th of stratum s."""

from dataclasses import replace
from statistics import NormalDist

import made_up
import numpy as np
import pytest
from strata import ladder

import tailorcat
from tailorcat.methods.plan import CLASSIC

EVERY_DESIGN = pytest.mark.parametrize("method", CLASSIC)
deviate = NormalDist().inv_cdf


def sit(method, signs, bank=None, prior=None, exclude=(), **options):
    sitting = tailorcat.start(bank or ladder(), method=method, **options)
    sitting.admit("p", prior=prior, exclude=exclude)
    for sign in signs.replace(" ", ""):
        sitting.answer("p", sitting.next_item("p").id, correct=sign == "+")
    assert sitting.next_item("p") is None
    (person,) = sitting.results().persons()
    return " ".join(person["items"]), person["score"], person["stop"]


@pytest.mark.parametrize(
    ("signs", "options", "path", "score", "stop"),
    [
        ("+- ++ -+ --", {}, "5.1 5.2 4.1 4.2 6.1 6.2 7.1 7.2", 4 + 0.5 + 0.5, "ceiling"),
        ("-- +- ++", {}, "5.1 5.2 4.1 4.2 3.1 3.2", 3.5, "ceiling"),
        ("++ ++", {"prior": 8}, "8.1 8.2 9.1 9.2", 9, "top_used_up"),
        ("-- --", {"entry": 2}, "2.1 2.2 1.1 1.2", 0, "ceiling"),
        ("-+ --", {"entry": 1}, "1.1 1.2 2.1 2.2", 0.5, "ceiling"),
        ("++ --", {"exclude": [f"6.{k}" for k in range(1, 13)]}, "5.1 5.2 7.1 7.2", 5, "ceiling"),
        ("+-", {"length": 2}, "5.1 5.2", 5 * 0.5, "length"),
    ],
)
def test_binet_goes_down_to_the_basal_and_then_up_to_the_ceiling(signs, options, path, score, stop):
    assert sit("binet", signs, level_size=2, **options) == (path, score, stop)


@pytest.mark.parametrize(
    ("signs", "second", "score"),
    [
        ("++++ +-", 6, (4 * (5 + deviate(3.5 / 4)) + 2 * 6) / 6),
        ("+--- ++", 4, (4 * (5 + deviate(1 / 4)) + 2 * (4 + deviate(1.5 / 2))) / 6),
    ],
)
def test_two_stage_routes_to_the_stratum_nearest_the_first_estimate(signs, second, score):
    found = sit("two-stage", signs, ladder(a=1.702, c=0), length=6, routing_length=4)
    assert found == (f"5.1 5.2 5.3 5.4 {second}.1 {second}.2", pytest.approx(score), "length")


def test_two_stage_allows_for_guessing_and_for_the_slope():
    # With c = .2, 2 of 5 is a quarter known: 5 - .674 / .5 = 3.65, so stratum 4. There, 3 of 5 is half known.
    path, score, _ = sit("two-stage", "++--- +++--", ladder(a=0.851), length=10, routing_length=5)
    assert path.endswith("5.5 4.1 4.2 4.3 4.4 4.5")
    assert score == pytest.approx((5 + deviate(0.25) / 0.5 + 4) / 2)


def test_two_stage_needs_room_for_its_second_stage():
    with pytest.raises(tailorcat.UserError, match="no second stage"):
        tailorcat.start(ladder(), method="two-stage", length=5, routing_length=5)


def test_a_pyramid_scores_the_items_after_the_first_and_the_one_to_come():
    assert sit("pyramidal", "++-+-", length=5) == ("5.1 6.1 7.1 6.2 7.2", (6 + 7 + 6 + 7 + 6) / 5, "length")


def test_a_pyramid_stays_at_its_edge_and_steps_over_a_used_up_stratum():
    assert sit("pyramidal", "+++", length=3, entry=8)[:2] == ("8.1 9.1 9.2", pytest.approx((9 + 10 + 10) / 3))
    assert sit("pyramidal", "+--", ladder(size=1), length=3)[0] == "5.1 6.1 4.1"


@pytest.mark.parametrize(
    ("signs", "path", "score"),
    [
        ("+-++-", "5.1 6.1 4.1 7.1 8.1", 3.5),
        ("+++++", "5.1 6.1 7.1 8.1 9.1", 5),
        ("----+", "5.1 4.1 3.1 2.1 1.1", 1),
    ],
)
def test_flexilevel_takes_the_next_unanswered_item_on_that_side(signs, path, score):
    assert sit("flexilevel", signs, length=5) == (path, score, "length")


def test_flexilevel_replaces_an_item_from_outside_its_booklet():
    assert sit("flexilevel", "+++++", length=5, exclude=["6.1"])[0] == "5.1 6.2 7.1 8.1 9.1"


def test_flexilevel_says_when_the_bank_is_too_small_for_the_length():
    results = tailorcat.replay(np.ones((2, 9)), bank=tailorcat.Bank.of(9, b=range(9)), method="flexilevel", length=8)
    assert results.persons()[0]["items"] == list("45678")
    assert any("needs 15 items" in note for note in results.notes)


@EVERY_DESIGN
def test_enemies_never_meet(method):
    items = list(ladder())
    first = next(item for item in items if item.id == "5.1")
    bank = tailorcat.Bank(tuple(replace(item, enemies=("5.2", "6.1")) if item is first else item for item in items))
    sitting = tailorcat.start(bank, method=method, length=5)
    while item := sitting.next_item("p"):
        sitting.answer("p", item.id, correct=True)
    asked = sitting.results().persons()[0]["items"]
    assert (len(asked), {"5.1", "5.2", "6.1"} & set(asked)) == (5, {"5.1"})


@EVERY_DESIGN
@pytest.mark.parametrize("known", ["b", "p_value", "level", "nothing"])
def test_any_kind_of_difficulty_will_do(method, known):
    bank = made_up.bank(90)
    theta, marks = made_up.answers(bank, 300)
    b = bank.column("b")
    columns = {"b": b, "p_value": marks.mean(axis=0), "level": np.digitize(b, [-1, -0.3, 0.3, 1]) + 1}
    given = tailorcat.Bank.of(90, **{known: columns[known]}) if known in columns else None
    assert np.corrcoef(tailorcat.replay(marks, bank=given, method=method).score, theta)[0, 1] > 0.8


@EVERY_DESIGN
def test_a_live_test_without_difficulties_is_refused(method):
    with pytest.raises(tailorcat.UserError, match=f"A {method} test needs a difficulty"):
        tailorcat.start(tailorcat.Bank.of(5), method=method)
