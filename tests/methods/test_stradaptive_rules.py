from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest
from strata import ladder, person, sat

from tailorcat.bank import Bank
from tailorcat.content import Option, Question, Text
from tailorcat.errors import UserError
from tailorcat.methods.stradaptive.settings import StradaptiveSettings
from tailorcat.methods.stradaptive.termination import at_chance


@pytest.mark.parametrize(
    ("options", "stratum"),
    [
        ({}, 5),
        ({"entry": 2}, 2),
        ({"entry": 2, "prior": 7}, 7),
        ({"prior": 6.7}, 7),
        ({"prior_range": "0 to 90", "prior": 35}, 4),
        ({"prior_range": "0 to 90", "prior": 200}, 9),
        ({"prior_range": "90 to 0", "prior": 5}, 9),
        ({"entry_question": "gpa"}, 5),
        ({"entry_question": "gpa", "prior": 1}, 9),
        ({"entry_question": "gpa", "prior": 6}, 4),
        ({"entry_question": "self-rating", "prior": 2}, 2),
        ({"entry_question": "Years? | x = 1=3 | More=8", "prior": 2}, 8),
    ],
)
def test_entry(options, stratum):
    assert person(ladder(), "+", **options)["strata"] == [stratum]


def test_figure_3():
    question = sat(ladder(), "", entry_question="gpa").entry_question
    assert [question.options[k].text.source for k in (0, 5, 8)] == ["3.76 to 4.00", "2.51 to 2.75", "2.00 or less"]
    entries = [person(ladder(3), "+", entry_question="self-rating", prior=k)["strata"][0] for k in range(1, 10)]
    assert entries == [1, 1, 1, 2, 2, 2, 3, 3, 3]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"entry": 10}, "strata run from 1 to 9"),
        ({"prior": 75}, "prior_range"),
        ({"entry_question": "gpa", "prior": 3.5}, "no option 3.5"),
        ({"entry_question": "gap"}, "Did you mean 'gpa'"),
        ({"entry_question": "Q | a=1 | b=12"}, "names the stratum 12"),
        ({"entry_question": "Q | a=1 | b"}, "the option 'b'"),
        ({"entry_question": "gpa", "prior_range": "0 to 4"}, "Drop one"),
        ({"prior_range": "5 to 5"}, "two different numbers"),
        ({"difficulty_range": "-3 to 3"}, "equal-width"),
        ({"step_schedule": "2/2"}, "must look like"),
        ({"step_schedule": "0/2 for 3"}, "steps of 1"),
        ({"step_schedule": "2/2 for 999999999"}, "limit"),
    ],
)
def test_mistakes(options, words):
    with pytest.raises(UserError, match=words):
        sat(ladder(), "+", **options)


def test_a_refused_prior_leaves_the_sitting_sound():
    sitting = sat(ladder(), "+")
    with pytest.raises(UserError):
        sitting.admit("q", prior=75)
    assert [each["id"] for each in sitting.results().persons()] == ["p"]


@pytest.mark.parametrize(
    ("signs", "options", "path"),
    [
        ("++-+", {"step_down": 2}, [5, 6, 7, 5]),
        ("++--", {"step_up": 3}, [5, 8, 9, 8]),
        ("+--+-+", {"step_schedule": "3/3 for 1, 2/2 for 2"}, [5, 8, 6, 4, 5, 4]),
        ("---+", {"entry": 2}, [2, 1, 1, 1]),
        ("+++-", {"entry": 8}, [8, 9, 9, 9]),
    ],
)
def test_branching(signs, options, path):
    assert person(ladder(), signs, **options)["strata"] == path


def test_step_by_the_wrong_option():
    bank = Bank(tuple(replace(item, steps_down=(0, 3, 2)) for item in ladder()))
    signs, chosen = "--+---+", [1, 2, 1, 0, None, 7, 0]
    found = person(bank, signs, chosen=chosen, entry=9)
    assert found["strata"] == [9, 6, 4, 5, 4, 3, 2]
    assert person(bank, "-", chosen=[1])["scores"][4] == 2
    assert person(bank, signs, chosen=chosen, entry=9, option_steps=False)["strata"] == [9, 8, 7, 8, 7, 6, 5]


def test_used_up_strata_stop_downward_branching_and_not_upward():
    bank = Bank.of(16, stratum=[1] * 5 + [2] + [3] * 5 + [4] * 5)
    assert person(bank, "+--+-", entry=2)["strata"] == [2, 3, 3, 3, 4]
    assert person(bank, "-++", entry=2)["strata"] == [2, 1, 3]


def test_closed_items_are_passed_over():
    assert person(ladder(), "+-+", exclude=["5.1", "5.3", "6.1"])["items"] == ["5.2", "6.2", "5.4"]


def test_the_top_ends_the_test_only_when_nothing_in_it_is_open():
    found = person(ladder(3, 4), "+" * 9, exclude=["3.4"])
    assert (found["items"], found["stop"]) == (["2.1", "3.1", "3.2", "3.3"], "top_used_up")


def test_a_top_closed_from_the_start_makes_the_stratum_below_the_top():
    bank = ladder(3, 2)
    sitting = sat(bank, "+" * 9, exclude=["3.1", "3.2"], entry=3)
    found = sitting.results().persons()[0]
    assert (found["items"], found["stop"]) == (["2.1", "2.2"], "out_of_items")


@pytest.mark.parametrize(("chance", "most"), [(0, 0), (0.2, 1), (0.25, 1), (0.5, 2)])
def test_ceiling_by_kind_of_question(chance, most):
    stops = [person(ladder(1, c=chance), "+" * right + "-" * (5 - right))["stop"] for right in range(6)]
    assert stops == ["ceiling"] * (most + 1) + ["unfinished"] * (5 - most)


def test_ceiling_includes_its_bound_whatever_the_rounding():
    assert person(ladder(1), "+------", chance=1 / 7, ceiling_count=7)["stop"] == "ceiling"


def test_mixed_kinds_take_the_mean_chance_of_the_items_asked():
    true_false = Question("true_false", Text("?"), (Option(Text("True"), True), Option(Text("False"))))
    typed = Question("short_answer", Text("?"), accepted=("a",))

    def stop(questions):
        bank = Bank(tuple(replace(item, question=each) for item, each in zip(ladder(1, 8), questions, strict=True)))
        return person(bank, "++---")["stop"]

    assert stop([true_false] * 4 + [typed] * 4) == "ceiling"
    assert stop([typed] * 2 + [true_false] * 6) == "unfinished"


@pytest.mark.parametrize("alpha", [0.05, 0.3])
@pytest.mark.parametrize("chance", [0, 0.2, 0.5])
def test_binomial_and_interval_rules_agree_with_scipy(chance, alpha):
    asked, right = np.array([(n, k) for n in (4, 5, 9, 20) for k in range(n + 1)]).T
    tests = [binomtest(k, n, chance, alternative="greater") for n, k in zip(asked, right, strict=True)]
    lows = [binomtest(each.k, each.n).proportion_ci(1 - alpha, "wilson").low for each in tests]
    expected = {"binomial": np.array([each.pvalue for each in tests]) > alpha, "interval": np.array(lows) <= chance}
    for rule, met in expected.items():
        found = at_chance(asked, right, asked * chance, StradaptiveSettings(ceiling_rule=rule, ceiling_alpha=alpha))
        assert found.tolist() == (met & (asked >= 5)).tolist()


def test_the_rule_reaches_the_test():
    # Three or more of five by guessing has probability .058.
    assert person(ladder(1), "+++--", ceiling_rule="binomial")["stop"] == "ceiling"
    assert person(ladder(1), "+++--", ceiling_rule="binomial", ceiling_alpha=0.1)["stop"] == "unfinished"


def test_length_cap():
    found = person(ladder(), "+-" * 9, length=4)
    assert (found["length"], found["stop"], found["ceiling"]) == (4, "length", None)
    assert [found["scores"][k] for k in (5, 6, 9)] == [None] * 3


WANDERER = "--+++-+-+-+-+-"
"""Basal 3, ceiling 6. Between them, one right in stratum 4 and five in stratum 5."""


def test_going_on_to_a_target_consistency():
    # With k right in stratum 5 and one in stratum 4, the SD is sqrt(k) / (k + 1): .373, .350, .331 for k = 5, 6, 7.
    assert person(ladder(), WANDERER + "+++")["difficulty_sd"] == pytest.approx(5**0.5 / 6)
    found = person(ladder(), WANDERER + "+-++++", target_consistency=0.34)
    assert (found["strata"][14:], found["stop"]) == ([5, 5, 5], "consistent")
    assert found["difficulty_sd"] == pytest.approx(7**0.5 / 8)
    assert person(ladder(), WANDERER + "+", target_consistency=0.4)["length"] == 14


def test_a_target_out_of_reach_ends_when_the_level_is_used_up():
    found = person(ladder(), WANDERER + "+" * 20, target_consistency=0.01)
    assert (found["items"][-1], found["stop"]) == ("5.12", "ceiling")
    assert person(ladder(), "+-" * 9, target_consistency=0.01)["length"] == 10
