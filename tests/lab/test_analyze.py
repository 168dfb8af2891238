import json

import made_up
import numpy as np
import pytest
from typer.testing import CliRunner

import tailorcat
from tailorcat.bank import Bank
from tailorcat.cli.app import app
from tailorcat.errors import UserError
from tailorcat.lab.analysis.analyze import analysis_of
from tailorcat.methods.plan import Plan
from tailorcat.reports.gallery import charts_of
from tailorcat.responses import Answers, Responses


def flagged(result, flag):
    return [item for item, flags in result.flags.items() if flag in flags]


def adaptive(bank, persons, **options):
    done = tailorcat.simulate(bank, persons=persons, **options)
    return Responses(done.ids, bank.ids, done.answers)


def raw(names, persons=400):
    """Everyone who knows an item picks its third option."""
    marks = made_up.answers(made_up.bank(20, c=0.2), persons)[1]
    return np.array(list(names))[np.where(marks == 1, 2, np.random.default_rng(0).choice([0, 1, 3], marks.shape))]


@pytest.mark.parametrize("names", ["ABCD", "1234"])
def test_a_wrong_key_is_flagged_and_the_right_one_named(names):
    result = tailorcat.analyze(raw(names), key=[names[0], *[names[2]] * 19])
    assert flagged(result, "suspect_key") == ["0"]
    assert result.items()[0]["likely_key"] == names[2]
    assert f"may be {names[2]}, not {names[0]}" in result.flags["0"]["suspect_key"]
    assert [chart.name for chart in charts_of(result, item="0")] == ["curve", "options"]
    assert len(result.plot("options", item="0").axes[0].lines) == 4


def test_item_32_of_sat12(shared):
    """The help page of mirt's SAT12 says that its key should be 3."""
    folder = shared / "data" / "raw"
    result = tailorcat.analyze(folder / "sat12_science32.raw.csv", key=folder / "sat12_science32.key.csv")
    assert flagged(result, "suspect_key") == ["Item.32"]
    assert result.items()[31]["likely_key"] == "3"


def test_clean_adaptive_data_raise_few_alarms_and_get_no_textbook_statistics():
    p, suspects = [], 0
    for seed in range(4):
        bank = made_up.bank(60, seed)
        result = tailorcat.analyze(adaptive(bank, 800, method="irt", length=15, seed=seed))
        p += [item["fit_p"] for item in result.items() if item["fit_p"] is not None]
        suspects += len(flagged(result, "suspect_key"))
        assert result.design == "adaptive"
        assert result.per_test.dimensionality["p"] > 0.01
    assert len(p) > 120 and np.mean(np.array(p) < 0.05) < 0.07 and suspects <= 2
    assert result.to_dict()["alpha"] is None
    assert {item[name] for item in result.items() for name in ("p", "item_rest", "infit", "outfit")} == {None}
    truth = made_up.answers(bank, 20_000)[1].mean(axis=0)
    errors = [(item["expected_right"] - t, item["right"] / item["answers"] - t)
              for item, t in zip(result.items(), truth, strict=True) if item["answers"] > 100]  # fmt: skip
    ours, raw_share = np.abs(errors).mean(axis=0)
    assert ours < 0.04 and raw_share > 2 * ours


def test_a_small_class_hears_too_few_answers_and_nothing_else():
    bank = made_up.bank(200, c=0.25)
    result = analysis_of(adaptive(bank, 25, length=15, blind=True), Bank.of(200), Plan.of())
    assert "estimates" not in vars(result)
    assert {name for flags in result.flags.values() for name in flags} == {"too_few_answers"}
    assert len(flagged(result, "too_few_answers")) > 180
    assert result.per_test.gaps == []
    assert result.per_test.dimensionality["unidimensional"] is None


def test_a_calibrated_bank_is_used_and_its_drift_seen():
    bank = made_up.bank(20)
    marks = made_up.answers(bank.with_columns(b=bank.column("b") - 1.5 * np.eye(20)[3]), 400)[1]
    assert flagged(tailorcat.analyze(marks, bank=bank), "drift") == ["3"]
    assert flagged(tailorcat.analyze(marks[:3], bank=bank), "too_few_answers") == []


def test_gaps_are_named_by_topic():
    b = np.concatenate((np.linspace(-2, 0, 12), np.linspace(-2, 2, 12)))
    marks = made_up.answers(Bank.of(24, a=1.5, b=b), 600)[1]
    gaps = tailorcat.analyze(marks, bank=Bank.of(24, topic=["fractions"] * 12 + ["angles"] * 12)).per_test.gaps
    assert [gap["words"].partition(":")[0] for gap in gaps] == ["Write harder questions on fractions"]


def test_two_traits_are_found_and_split():
    marks = np.hstack([made_up.answers(made_up.bank(8, seed), 500, seed)[1] for seed in (1, 2)])
    marks = np.hstack((marks, made_up.answers(made_up.bank(8, 3), 500, 1)[1]))
    found = tailorcat.analyze(marks).per_test.dimensionality
    assert found["unidimensional"] is False
    assert set(found["sides"][0]) <= set(map(str, range(8, 16))) and len(found["sides"][0]) >= 6


@pytest.mark.parametrize("marks", [[[1]], [[1, 0, 1]], [[1], [0]] * 20, np.ones((30, 4)), [[1, np.nan], [np.nan] * 2]])
def test_degenerate_answers_give_valid_json_and_text(marks):
    result = tailorcat.analyze(marks)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["items"][0]["id"] == "0"
    assert "Items" in repr(result)
    assert flagged(result, "suspect_key") == []


def test_nobody_has_answered_yet():
    bank = Bank.of(3)
    result = analysis_of(Responses([], bank.ids, Answers.from_matrix(np.empty((0, 3), np.int8))), bank, Plan.of())
    assert flagged(result, "too_few_answers") == list(bank.ids)
    assert result.to_dict()["reliability"] is None
    assert charts_of(result) == []
    assert result.plot(item="1").axes
    with pytest.raises(UserError, match="no item '7'"):
        result.plot(item="7")


def test_the_command_prints_json_and_saves_a_report(tmp_path):
    marks = made_up.answers(made_up.bank(12), 300)[1].astype(int)
    marks[::2, 5] = 0
    ids = ["<b>$1</b>", *(f"q{j}" for j in range(1, 12))]
    rows = [["person", "group", *ids], *([f"p{p}", "xy"[p % 2], *map(str, row)] for p, row in enumerate(marks))]
    source, report = tmp_path / "class.csv", tmp_path / "report.html"
    source.write_text("\n".join(map(",".join, rows)))
    printed = json.loads(CliRunner().invoke(app, ["analyze", str(source), "-o", str(report), "--json"]).stdout)
    assert printed == tailorcat.analyze(source).to_dict()
    assert "dif" in printed["items"][5]["flags"] and len(printed["persons"]) == 300
    page = report.read_text("utf-8")
    assert page.count("<svg") >= 5 and "&lt;b&gt;$1" in page and "<b>" not in page
    assert isinstance(CliRunner().invoke(app, ["analyze", str(source), "-o", str(source)]).exception, UserError)


def test_the_link_command_saves_the_new_bank_on_the_old_scale(tmp_path):
    bank = made_up.bank(12)
    old, new, out = (str(tmp_path / f"{name}.csv") for name in ("old", "new", "out"))
    tailorcat.write_bank(bank, old)
    tailorcat.write_bank(bank.with_columns(b=bank.column("b") - 1), new)
    assert CliRunner().invoke(app, ["link", old, new, "-o", out]).exit_code == 0
    assert tailorcat.read_bank(out).column("b") == pytest.approx(bank.column("b"), abs=0.002)
    assert isinstance(CliRunner().invoke(app, ["link", old, new, "-o", old]).exception, UserError)
