import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strata import ladder, person, sat

from tailorcat import start
from tailorcat.bank import Bank
from tailorcat.lab.examinees import Recorded, Simulated
from tailorcat.lab.weiss1973 import printed_pool, printed_records
from tailorcat.methods.plan import Plan
from tailorcat.models.curves import Curves
from tailorcat.responses import Answers
from tailorcat.sitting.cohort import run


@pytest.fixture(scope="module")
def students():
    bank = printed_pool()
    return {
        each["name"]: sat(bank, each["answers"], prior=each["entry_stratum"]).results() for each in printed_records()
    }


def column(students, field):
    return {name: results.persons()[0][field] for name, results in students.items()}


def test_what_the_paper_says_of_its_students(students):
    assert {name for name, odd in column(students, "trace_irregular").items() if odd} == {"Carl", "Carol"}
    assert {name for name, words in column(students, "verdict").items() if words != "pool suits"} == {"Nancy"}
    assert column(students, "verdict")["Nancy"] == "pool too easy"
    corrected, spanned = column(students, "corrected_share_right"), column(students, "strata_spanned")
    assert (corrected["Carol"], corrected["William"]) == (5 / 11, 10 / 19)
    assert [spanned[name] for name in ("Tom", "John", "Carol", "Carl")] == [3, 3, 3, 6]
    assert column(students, "ceiling_to_basal")["William"] == pytest.approx(2.01 - 0.65, abs=0.011)
    assert column(students, "difficulty_sd")["John"] == pytest.approx(np.std([-0.70, -0.73, -0.52, -0.59]))


def test_trace_line_is_the_regression_of_marks_on_stratum_difficulty():
    found = person(ladder(), "--+++-+-+-+-+-")
    slope, intercept = np.polyfit(found["strata"], found["answers"], 1)
    assert (found["trace_slope"], found["trace_midpoint"]) == pytest.approx((slope, (0.5 - intercept) / slope))
    assert found["trace_line"] == {"3": 1, "4": 1 / 2, "5": 5 / 6, "6": 0}


def test_figure_4_and_table_2(students):
    accounting, path, *_ = students["William"].sheet("p")
    assert path.rows[0] == ["", "", "", "", "", "1+", "2+", "3+", "4-", ""]
    assert path.rows[-1][5:] == ["1.00", "1.00", "0.56", "0.00", ""]
    printed = "1 1 1 .75 .8 .67 .71 .63 .56 .6 .64 .58 .54 .57 .53 .56 .53 .56 .58 .55"
    assert [float(row[-1].split()[1]) for row in accounting.rows] == list(map(float, printed.split()))
    assert accounting.rows[18] == [19, "", "", "9 0.56", "", "19 0.58"]


def test_nothing_right_gives_nulls_and_not_zeros():
    found = person(ladder(), "-" * 20)
    assert found["scores"] == [None] * 4 + [0.0] + [None] * 5
    assert (found["score"], found["basal"], found["ceiling"], found["verdict"]) == (None, None, 1, "pool too hard")
    assert found["trace_midpoint"] is found["difficulty_sd"] is found["ceiling_to_basal"] is None


def test_basal_next_to_ceiling():
    assert person(ladder(), "+-" * 5)["scores"] == [5, 5, 5, 5, 5, 5, 5.5, 5, None, 5]


def test_interpolation_goes_down_by_the_step_below():
    bank = ladder(3, b=np.repeat([0.0, 1, 5], 12))
    # Stratum 3 is the ceiling, and stratum 2 has one right of four.
    sitting = start(bank, method="stradaptive")
    wrong = [f"3.{k}" for k in range(1, 6)] + ["2.2", "2.3", "2.4"]
    sitting.admit("p", answered=[("2.1", True, None), *((item, False, None) for item in wrong)])
    assert sitting.results().persons()[0]["scores"][6] == 1 + (1 - 0) * (0.25 - 0.5)


def test_the_verdict_allows_for_unequal_steps():
    assert person(ladder(), "++-" * 5, step_down=2)["verdict"] == "pool suits"


def test_no_answers_and_no_persons():
    results = sat(ladder(), "").results()
    assert results.persons()[0]["scores"] == [None] * 10
    assert results.sheet("p")[0].rows == []
    assert start(ladder(), method="stradaptive").results().persons() == []


def test_a_cohort_on_the_printed_pool_is_ranked_well():
    bank, theta = printed_pool(), np.random.default_rng(0).normal(size=5000)
    method = Plan.of(method="stradaptive").build(bank)
    results = run(method, Simulated(bank, Curves.of(bank), theta))
    scored = ~np.isnan(results.score)
    # An independent prototype gave .89; the shortest of Weiss's live tests took 9 items.
    assert np.corrcoef(results.score[scored], theta[scored])[0, 1] == pytest.approx(0.89, abs=0.015)
    assert results.answers.lengths.min() == 9
    np.testing.assert_array_equal(method.ten_scores(results.answers), results.scores.details()["scores"])


OPTIONS = st.fixed_dictionaries(
    {"strata": st.integers(2, 6), "ceiling_count": st.integers(1, 4)},
    optional={
        "stratify": st.just("equal-width"),
        "step_up": st.integers(1, 3),
        "step_down": st.integers(1, 3),
        "step_schedule": st.just("2/3 for 3"),
        "ceiling_rule": st.sampled_from(["binomial", "interval"]),
        "target_consistency": st.sampled_from([0, 0.2]),
        "length": st.integers(1, 30),
    },
)


@given(OPTIONS, st.integers(0, 2**32), st.integers(1, 60), st.sampled_from([0, 0.5]))
def test_properties(options, seed, size, missing):
    rng = np.random.default_rng(seed)
    bank = Bank.of(size, a=rng.uniform(0.5, 2, size), b=rng.normal(size=size).round(1), c=rng.choice([0, 0.5], size))
    marks = (rng.random((4, size)) < Curves.of(bank).probability(rng.normal(size=(4, 1)))).astype(np.int8)
    marks[rng.random(marks.shape) < missing] = -1

    def replayed(table):
        return run(Plan.of(method="stradaptive", **options).build(bank), Recorded(Answers.from_matrix(table)))

    results = replayed(marks)
    people = results.persons()
    json.dumps(results.to_dict(), allow_nan=False)
    unasked = (results.answers.matrix() < 0) & (marks >= 0)
    assert replayed(np.where(unasked, 1 - marks, marks)).persons() == people

    for row, expected in zip(marks, people, strict=True):
        assert len(set(expected["items"])) == len(expected["items"])
        assert all(row[int(item)] >= 0 for item in expected["items"])
        # Live, resumed half way.
        sitting, name = start(bank, method="stradaptive", **options), expected["id"]
        earlier = [(item, bool(row[int(item)]), None) for item in expected["items"][: expected["length"] // 2]]
        sitting.admit(name, exclude=map(str, np.flatnonzero(row < 0)), answered=earlier)
        while item := sitting.next_item(name):
            sitting.answer(name, item.id, correct=bool(row[int(item.id)]))
        live = sitting.results().persons()[0]
        assert [live[key] for key in ("items", "stop", "scores")] == [
            expected[key] for key in ("items", "stop", "scores")
        ]
