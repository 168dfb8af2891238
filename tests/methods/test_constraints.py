from collections import Counter
from dataclasses import replace

import made_up
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tailorcat
from tailorcat.methods.adaptive import merits

BANK = made_up.bank(120, topic=["algebra", "geometry", "logic"] * 40)


def simulate(bank=BANK, **options):
    return tailorcat.simulate(bank, **{"method": "irt", "persons": 200, "length": 10, **options})


def topic_counts(results):
    return [Counter(results.bank.items[item].topic for item in row) for row in rows(results)]


def rows(results):
    return [each.tolist() for each in np.split(results.answers.items, results.answers.offsets[1:-1])]


def with_enemies(bank, enemies):
    return replace(bank, items=tuple(replace(item, enemies=enemies.get(item.id, ())) for item in bank))


@pytest.mark.parametrize("more", [{}, {"randomesque": 4}, {"max_exposure": 0.5}, {"selection": "a-stratified"}])
def test_shares_of_90_5_5_in_20_items(more):
    for counts in topic_counts(simulate(length=20, topics="algebra=90, geometry=5, logic=5", **more)):
        assert counts == {"algebra": 18, "geometry": 1, "logic": 1}


def test_an_odd_item_goes_to_either_of_two_equal_topics_and_none_to_a_topic_not_named():
    counts = topic_counts(simulate(length=5, topics={"algebra": 1, "geometry": 1}))
    assert {(each["algebra"], each["geometry"]) for each in counts} == {(2, 3), (3, 2)}
    assert 70 < sum(each["algebra"] == 3 for each in counts) < 130


def test_a_topic_that_runs_out_gives_way_to_the_others_and_then_to_the_rest():
    marks = np.ones((1, 120))
    marks[0, 3::3] = marks[0, 10::3] = np.nan
    results = tailorcat.replay(marks, bank=BANK, method="irt", length=6, topics="algebra=1, geometry=1")
    assert topic_counts(results) == [{"algebra": 1, "geometry": 3, "logic": 2}]


@pytest.mark.parametrize(
    ("bank", "options", "words"),
    [
        (BANK, {"topics": "algebra=1, geomtry=1"}, "no items on the topic 'geomtry'. Did you mean 'geometry'"),
        (made_up.bank(20), {"topics": "algebra=1"}, "Fill in its topic column"),
        (BANK, {"topics": "algebra=9, logic=1", "length": 50}, "needs 45 items on 'algebra'.* has 40. Add 5"),
        (BANK, {"topics": "algebra=0"}, "above 0"),
        (BANK, {"exposure_control": "sympson-hetter"}, "Set max_exposure"),
        (with_enemies(BANK, {"3": ("nobody",)}), {}, "item '3': its enemy 'nobody'"),
    ],
)
def test_mistakes_are_refused_before_anyone_starts(bank, options, words):
    with pytest.raises(tailorcat.UserError, match=words):
        tailorcat.start(bank, method="irt", **options)


def test_enemies_bind_both_ways_and_can_end_a_test():
    bank = with_enemies(tailorcat.Bank.of(4, b=0), {"0": ("1",), "3": ("2",)})
    results = simulate(bank, length=4)
    assert {tuple(sorted(row)) for row in rows(results)} == {(0, 2), (0, 3), (1, 2), (1, 3)}
    assert results.summary["stops"] == {"out_of_items": 200}


def test_one_of_the_best_two():
    results = simulate(tailorcat.Bank.of(5, a=[1, 2, 0.5, 1.9, 1.5], b=0), persons=1000, length=1, randomesque=2)
    counts = Counter(results.answers.items.tolist())
    assert set(counts) == {1, 3} and 450 < counts[1] < 550


def test_one_of_more_than_are_left():
    assert set(simulate(made_up.bank(6), length=6, randomesque=50).answers.lengths) == {6}


@pytest.mark.parametrize(("arrival", "persons"), [("together", 5000), ("one-by-one", 40), ("own-pace", 40)])
def test_the_cap_holds(arrival, persons):
    summary = simulate(persons=persons, arrival=arrival, max_exposure=0.2, topics="algebra=1, logic=1").summary
    assert (summary["max_exposure"], summary["min_length"]) == (0.2, 10)


def test_the_cap_holds_when_a_class_starts_at_once():
    sitting = tailorcat.start(BANK, method="irt", max_exposure=0.2)
    assert max(Counter(sitting.next_item(str(person)).id for person in range(30)).values()) == 6


def test_sympson_hetter_holds_its_rate_on_new_people():
    summary = simulate(persons=10_000, max_exposure=0.25, exposure_control="sympson-hetter").summary
    assert summary["max_exposure"] == pytest.approx(0.25, abs=0.025)
    assert summary["min_length"] == 10


@pytest.mark.parametrize("control", ["cap", "sympson-hetter"])
def test_a_rate_out_of_reach_is_reported_and_cuts_no_test_short(control):
    summary = simulate(made_up.bank(12), length=6, max_exposure=0.1, exposure_control=control).summary
    assert summary["min_length"] == 6
    assert "rate under 0.5" in summary["notes"][0]


@settings(max_examples=25)
@given(
    seed=st.integers(0, 10_000),
    missing=st.sampled_from([0, 0.8]),
    topics=st.sampled_from([None, "algebra=3, logic=1"]),
    rate=st.sampled_from([None, 0.15]),
)
def test_the_ranked_search_chooses_as_weighing_every_item_does(seed, missing, topics, rate):
    bank = with_enemies(BANK.with_columns(a=BANK.column("a").round(), b=BANK.column("b").round(1)), {"1": ("2", "5")})
    _, marks = made_up.answers(bank, 30, seed, missing=missing)

    def asked():
        options = {"method": "irt", "length": 25, "topics": topics, "max_exposure": rate, "seed": seed}
        return rows(tailorcat.replay(marks, bank=bank, **options))

    searched = asked()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(merits._Lines, "clear_best", merits.Merits.clear_best)
        assert asked() == searched
