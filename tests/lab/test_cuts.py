import json

import made_up
import numpy as np
import pytest
from scipy.special import expit
from typer.testing import CliRunner

import tailorcat
from tailorcat import Bank, UserError
from tailorcat.cli.app import app
from tailorcat.lab import cuts
from tailorcat.lab.precision import enough_to_grade, measured_precision

LEVELS = {"low": 0, "middle": 40, "high": 65}
STEPS = np.repeat([-1.0, 0.0, 1.0], 10)
LABELLED = Bank.of(30, a=1.0, b=STEPS, level=STEPS + 2, difficulty=np.repeat(["A1", "A2", "B1"], 10))


def test_the_bookmark_lies_between_the_levels_where_two_in_three_are_known():
    thetas = np.array([-0.5, 0.5]) + np.log(2)
    found = tailorcat.cuts(LABELLED)
    assert list(found.levels) == ["A1", "A2", "B1"]
    assert list(found.levels.values())[1:] == pytest.approx(100 * expit(thetas[:, None] - STEPS).mean(axis=1), abs=0.1)
    assert [each.theta for each in found.starts[1:]] == pytest.approx(thetas, abs=0.01)


def test_labels_that_the_answers_contradict_or_that_are_missing_are_refused():
    with pytest.raises(UserError, match="'A2' are no harder than those labelled 'A1'"):
        cuts.from_labels(LABELLED.with_columns(b=-STEPS))
    with pytest.raises(UserError, match="label them"):
        cuts.from_labels(Bank.of(5))


def test_an_unanswered_bank_gives_a_first_guess_and_no_theta():
    found = tailorcat.cuts(LABELLED.with_columns(a=np.nan, b=np.nan), frozen=True)
    assert "first guess" in found.notes[0]
    assert {each.theta for each in found.starts} == {None}


def test_contrasting_groups_part_the_medians_whatever_the_group_sizes():
    percents, known = (
        [70, 80, 90, 10, 20, 30, 40, 50, 99, np.nan],
        ["top"] * 3 + ["Rest", "rest "] * 2 + ["rest", "", "top"],
    )
    assert cuts.from_people(percents, known) == {"Rest": 0, "top": 55}
    with pytest.raises(UserError, match="'B1' are no stronger"):
        cuts.from_people([1, 2, 3, 7, 8, 9], ["B1"] * 3 + ["A2"] * 3)
    with pytest.raises(UserError, match="needs 3 people"):
        cuts.from_people([1, 2, 3, 7], ["a"] * 3 + ["b"])


@pytest.mark.parametrize(
    "given",
    [
        {"cut": 50},
        {"cut": 15, "scale": "raw"},
        {"cut": 0, "scale": "theta"},
        {"levels": "a=-9, b=0", "scale": "theta"},
    ],
)
def test_the_three_scales_agree(given):
    lowest, mark = tailorcat.cuts(LABELLED, frozen=True, length=5, **given).starts
    assert (lowest.percent, mark.raw, mark.out_of) == (0, 15, 30)
    assert (mark.percent, mark.theta) == pytest.approx((50, 0), abs=0.01)


def test_every_raw_score_converts_back_to_itself():
    for raw in range(1, 31):
        assert cuts.conversions(LABELLED, {"pass": cuts.in_percent(LABELLED, raw, "raw")})[0].raw == raw


@pytest.mark.parametrize("taught", [None, 30])
def test_the_expected_accuracy_is_what_a_real_cohort_gets(taught):
    truth = bank = made_up.bank(120)
    if taught:
        bank = tailorcat.replay(made_up.answers(truth, taught, seed=1)[1], length=15).learned_bank()
    real = tailorcat.replay(made_up.answers(truth, 2000)[1], bank=bank, length=15, levels=LEVELS, frozen=True)
    expected = cuts.expected_accuracy(bank, LEVELS, 15, 400, True)
    assert expected.exact == pytest.approx(real.summary["level_exact"], abs=0.05)
    assert expected.within_one == pytest.approx(real.summary["level_within_one"], abs=0.01)


def test_the_command_suggests_cuts_from_a_file_of_people(tmp_path):
    rows = [f"p{n},{'B1' if n > 2 else 'A2'}," + ",".join("10"[item >= n] for item in range(6)) for n in range(6)]
    (tmp_path / "known.csv").write_text("\n".join(["person,Level,0,1,2,3,4,5", *rows]))
    tailorcat.write_bank(made_up.bank(6), tmp_path / "bank.csv")
    words = ["cuts", tmp_path / "bank.csv", "--responses", tmp_path / "known.csv", "--report", tmp_path / "r.html"]
    printed = CliRunner().invoke(app, [*map(str, words), "--json"], catch_exceptions=False).stdout
    assert json.loads(printed)["levels"] == {"A2": 0, "B1": round(100 * 2.5 / 6, 1)}
    assert "<svg" in (tmp_path / "r.html").read_text("utf-8")


def test_a_short_test_is_not_enough_to_grade_on_and_the_length_offered_is():
    bank = made_up.bank(150)
    found = enough_to_grade(bank, 5, 28)
    assert not found.enough
    marks = made_up.answers(bank, 200)[1]
    for length, enough in (5, False), (found.length_needed, True):
        assert measured_precision(tailorcat.replay(marks, bank=bank, length=length).percent, length).enough == enough


def test_a_small_weak_bank_must_be_asked_whole():
    bank = Bank.of(12, a=0.5, b=0.0)
    assert enough_to_grade(bank, 4, 28).length_needed is None
    assert enough_to_grade(bank, 12, 28).enough
