"""Pass marks, levels and pilots in replay, simulate, score and studies."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import made_up
import numpy as np
import pytest

import tailorcat
from tailorcat import Bank, Item
from tailorcat.methods.plan import METHODS

TRUTH = made_up.bank(36)
MARKS = made_up.answers(TRUTH, 60)[1]
SCORED = Bank(TRUTH.items[6:]).with_columns(in_reference=True)
LEVELS = "low=0, middle=40, high=65"


def with_new(use):
    return Bank((*(Item(name, use=use) for name in TRUTH.ids[:6]), *SCORED.items))


def study_rows(path):
    with ThreadPoolExecutor(1) as executor:
        return tailorcat.study(path, executor=executor).rows()


@pytest.mark.parametrize("method", METHODS)
def test_replay_counts_wrong_passes_and_fails_under_every_method(method):
    results = tailorcat.replay(MARKS, method=method, length=10, cut=50, levels=LEVELS)
    passed, deserved = np.array([each["passed"] for each in results.persons()]), MARKS.sum(axis=1) >= 18
    assert results.summary["false_pass"] == pytest.approx(passed[~deserved].mean())
    assert results.summary["false_fail"] == pytest.approx(1 - passed[deserved].mean())
    assert results.summary["level_within_one"] >= results.summary["level_exact"] > 0.5
    assert "flattered by shared answers" in results.notes[-1]


@pytest.mark.parametrize("method", ["pyramidal", "stradaptive", "irt"])
def test_in_folds_the_intervals_of_percent_hold(method):
    percent, whole = tailorcat.replay(MARKS, method=method, length=10).percent, 100 * MARKS.mean(axis=1)
    assert np.mean((percent.low <= whole) & (whole <= percent.high)) > 0.8


def test_the_whole_test_is_the_reference_set_and_asking_all_of_it_makes_no_error():
    bank = TRUTH.with_columns(in_reference=np.arange(36) < 20)
    options = {"bank": bank, "method": "fixed", "length": 36, "cut": 50, "levels": LEVELS}
    for results in tailorcat.replay(MARKS, **options), tailorcat.simulate(persons=200, **options):
        assert [results.summary[name] for name in ("false_pass", "false_fail", "level_exact")] == [0, 0, 1]


@pytest.mark.parametrize(("use", "frozen"), [("pilot", False), ("", True)])
def test_pilots_touch_no_replay_or_simulation_and_are_learned(use, frozen):
    options = {"length": 10, "cut": 50, "frozen": frozen}
    plain = tailorcat.replay(MARKS[:, 6:], bank=SCORED, **options)
    piloted = tailorcat.replay(MARKS, bank=with_new(use), **options)
    assert piloted.persons() == plain.persons()
    assert piloted.summary | {"notes": []} == plain.summary | {"notes": []}
    assert piloted.learned_bank().column("b")[:6] == pytest.approx(TRUTH.column("b")[:6], abs=0.8)
    assert (
        tailorcat.replay(MARKS, bank=with_new(use), pilots=2, **options).learned_bank().column("answers")[:6].sum()
        == 120
    )
    first, second = (tailorcat.simulate(bank, persons=30, **options) for bank in (SCORED, with_new(use)))
    assert first.persons() == second.persons()


def test_score_grades_and_needs_no_parameters_for_a_pilot():
    found = tailorcat.score(MARKS, bank=with_new("pilot"), cut=50, levels=LEVELS)
    assert found.persons() == tailorcat.score(MARKS[:, 6:], bank=SCORED, cut=50, levels=LEVELS).persons()
    assert [each["passed"] for each in found.persons()] == list(MARKS[:, 6:].sum(axis=1) >= 15)
    assert found.sections()[0].header[4:] == ("result", "level", "likeliest", "runner-up")


@pytest.mark.parametrize("use", ["pilot", ""])
def test_pilots_touch_no_study(use, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("s.toml").write_text(
        "replications = 2\ncut = 50\n[[replay]]\nresponses = 'r.csv'\nbank = 'b.csv'\nitems = 'given'\n"
        f"[[method]]\nlength = 8\nfrozen = {str(not use).lower()}"
    )
    found = []
    for bank, marks in (SCORED, MARKS[:, 6:]), (with_new(use), MARKS):
        tailorcat.write_bank(bank, "b.csv")
        rows = [",".join([f"p{n}", *map("{:.0f}".format, row)]) for n, row in enumerate(marks)]
        Path("r.csv").write_text("\n".join([",".join(["person", *bank.ids]), *rows]))
        found.append([row["estimate"] for row in study_rows("s.toml") if row["measure"] != "r_unasked"])
    assert found[0] == found[1]


def test_half_a_real_exam_correlates_highly_yet_passes_many_who_failed(shared):
    """By number right, random halves of this exam correlate .975 with it, and at a cut of 30 pass 16% who failed."""
    record = tailorcat.read_responses(shared / "data" / "responses" / "medical100.csv")
    found = [tailorcat.replay(record, method="fixed", length=50, cut=30, seed=seed) for seed in range(30)]
    failed = record.answers.number_right() < 30
    assert np.mean([each.answers.number_right()[failed] >= 15 for each in found]) == pytest.approx(0.16, abs=0.03)
    assert found[0].summary["random_form_pearson"] == pytest.approx(0.975, abs=0.003)
    assert found[0].summary["whole_test_failed"] == failed.sum()


def test_the_licensure_example_gives_both_errors_by_length(tmp_path, monkeypatch):
    text = (Path(__file__).parents[2] / "examples" / "studies" / "licensure.toml").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    Path("s.toml").write_text(
        text.replace("replications = 10", "replications = 2")
        .replace("20, 30, ", "")
        .replace('"calibrated"', '"calibrated"\nfolds = 2')
    )
    made_up.exam_files(100, 400)
    rows = [row for row in study_rows("s.toml") if row["measure"] in ("false_pass", "false_fail")]
    assert len(rows) == 8
    wrong = {(method, length): 0 for method in ("fixed", "irt") for length in (10, 50)}
    for row in rows:
        wrong[row["method"], row["length"]] += row["estimate"]
    assert wrong["fixed", 10] > wrong["irt", 10] > wrong["fixed", 50] > wrong["irt", 50] > 0
