import json

import made_up
import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from tailorcat import Bank, Item, UserError, calibrate, read_bank
from tailorcat.cli.app import app


def said(result, words):
    return [note for note in result.notes if words in note]


def frame(bank, persons, **options):
    return pd.DataFrame(made_up.answers(bank, persons, **options)[1], columns=[f"q{name}" for name in bank.ids])


def test_sparse_long_data_shrinks_to_the_prior_and_shows_its_counts():
    """Item j has j answers, from 0 to 17, and two in three of them are right."""
    rows = [(f"p{(7 * j + k) % 40}", f"q{j}", int(k % 3 < 2)) for j in range(18) for k in range(j)]
    bank = Bank.of([f"q{j}" for j in range(18)])
    result = calibrate(pd.DataFrame(rows, columns=["person", "item", "response"]), bank=bank)
    items = result.to_dict()["items"]
    assert [item["answers"] for item in items] == [item.answers for item in result.bank] == list(range(18))
    assert [items[0][name] for name in ("a", "b", "se_a", "se_b")] == pytest.approx([1, 0, 1.25, 3], abs=0.001)
    assert all(item["b"] < 0 for item in items[1:])  # Were unseen wrong, every item would be hard.
    assert -3 < items[1]["b"] < 0
    assert items[0]["se_a"] > max(item["se_a"] for item in items[10:])
    assert said(result, "Nobody answered")
    assert said(result, "under 30 answers")


@pytest.mark.parametrize("model", ["rasch", "2pl", "3pl"])
def test_anchors_stay_fixed_and_the_gap_between_cohorts_is_recovered(tmp_path, model):
    truth = made_up.bank(50, c=0.2 * (model == "3pl"))
    truth = truth.with_columns(a=1.0) if model == "rasch" else truth
    first = calibrate(frame(Bank(truth.items[:30]), 4000), model=model)
    first.save(tmp_path / "first.xlsx")
    second = calibrate(frame(Bank(truth.items[20:]), 4000, seed=1, mean=1), bank=tmp_path / "first.xlsx", model=model)
    assert second.converged
    assert second.bank.items[:30] == first.bank.items
    assert (second.summary["mean"], second.summary["sd"]) == pytest.approx((1, 1), abs=0.1)
    assert np.mean((second.bank.column("b") - truth.column("b"))[30:]) == pytest.approx(0, abs=0.12)
    assert not said(second, "unlinked")


def test_cohorts_that_share_no_item_are_named_unlinked():
    truth = made_up.bank(20)
    old, new = frame(Bank(truth.items[:12]), 200), frame(Bank(truth.items[12:]), 200, seed=1, mean=1)
    bank = calibrate(old).bank
    assert said(calibrate(new, bank=bank), "unlinked: nobody answered an anchor")
    both = pd.concat([old, new], ignore_index=True)
    assert "q12, q13" in said(calibrate(both), "unlinked")[0]
    assert "q0, q1" in said(calibrate(both, bank=Bank.of(["q15"], b=0.0)), "unlinked")[0]
    assert not said(calibrate(both, bank=Bank.of(["q0", "q15"], b=0.0)), "unlinked")
    both.loc[0, "q15"] = 1
    assert not said(calibrate(both), "unlinked")


def test_only_estimated_items_lose_their_evidence():
    bank = Bank((Item("0", b=0.1, evidence=(1.0,), answers=9), Item("1", topic="t", evidence=(2.0,)), Item("2")))
    marks = made_up.answers(made_up.bank(3), 100)[1]
    anchor, estimated, _ = calibrate(marks, bank=bank).bank
    assert anchor == bank.items[0]
    assert (estimated.evidence, estimated.topic, estimated.answers) == ((), "t", 100)
    assert calibrate(marks, bank=bank, anchors=False).bank.items[0] == calibrate(marks).bank.items[0]


@pytest.mark.parametrize("priors", [True, False])
def test_items_that_everybody_got_right_or_wrong_stay_finite(priors):
    marks = made_up.answers(made_up.bank(10), 500)[1]
    marks[:, 0], marks[:, 1] = 1, 0
    result = calibrate(marks, priors=priors)
    assert result.converged
    assert -10 < result.bank.items[0].b < -4 < 4 < result.bank.items[1].b < 10
    assert said(result, "rest on the prior: 0, 1.")


def test_a_reversed_key_gets_a_negative_slope():
    truth = made_up.bank(12)
    marks = made_up.answers(truth, 2000)[1]
    marks[:, 3] = 1 - marks[:, 3]
    result = calibrate(marks)
    assert result.bank.items[3].a == pytest.approx(-truth.items[3].a, abs=0.25)
    assert said(result, "check their keys: 3.")


def test_says_when_it_did_not_converge():
    marks = made_up.answers(made_up.bank(10), 300)[1]
    cut_short = calibrate(marks, max_iterations=2)
    assert not cut_short.converged
    assert said(cut_short, "did not converge in 2 iterations")
    perfect_scale = np.tril(np.ones((9, 8)), -1).repeat(3, axis=0)
    runaway = calibrate(perfect_scale, priors=False)
    assert not runaway.converged
    assert said(runaway, "did not converge")
    json.dumps(runaway.to_dict(), allow_nan=False)
    assert calibrate(perfect_scale).converged


def test_is_deterministic_and_ignores_people_without_answers():
    marks = made_up.answers(made_up.bank(10), 20)[1]
    padded = np.vstack([marks, np.full((5, 10), np.nan)])
    assert calibrate(marks).items() == calibrate(marks).items() == calibrate(padded).items()


@pytest.mark.parametrize(
    ("marks", "options", "message"),
    [
        ([[np.nan]], {}, "no answers"),
        ([[1, 0]], {"model": "4pl"}, "model cannot be"),
        ([[1, 0]], {"prior": False}, "Did you mean 'priors'"),
        ([[1, 0]], {"bank": Bank.of(3)}, "2 columns"),
    ],
)
def test_mistakes(marks, options, message):
    with pytest.raises(UserError, match=message):
        calibrate(marks, **options)


def test_the_command_prints_and_saves_the_same_bank(tmp_path):
    answers, saved = str(tmp_path / "answers.csv"), str(tmp_path / "bank.csv")
    frame(made_up.bank(6), 100).to_csv(answers, index_label="person")
    printed = json.loads(
        CliRunner().invoke(app, ["calibrate", answers, "--model", "3pl", "-o", saved, "--json"]).stdout
    )
    assert printed["converged"] is True
    assert [(item["id"], item["a"], item["b"], item["c"], item["se_c"]) for item in printed["items"]] == [
        (item.id, item.a, item.b, item.c, item.se_c) for item in read_bank(saved)
    ]
    assert "se_b" in CliRunner().invoke(app, ["calibrate", answers, "--no-priors"]).stdout
    assert "over the responses" in str(CliRunner().invoke(app, ["calibrate", answers, "-o", answers]).exception)


def test_anchors_are_found_whatever_the_letter_case_of_their_ids():
    answers, anchors = frame(made_up.bank(6), 200), Bank.of(["q0", "q1"], a=1.0, b=[-0.5, 0.5])
    clean, shouted = (calibrate(each, bank=anchors) for each in (answers, answers.rename(columns=str.upper)))
    assert shouted.bank.ids == ("q0", "q1", "Q2", "Q3", "Q4", "Q5")
    assert shouted.bank.column("b") == pytest.approx(clean.bank.column("b"))
