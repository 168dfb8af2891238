import made_up
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import tailorcat


def test_agreement_matches_scipy_and_a_full_form_agrees_perfectly():
    _, marks = made_up.answers(made_up.bank(30), 80)
    results = tailorcat.replay(marks, method="fixed", length=8)
    assert results.summary["whole_test_spearman"] == pytest.approx(stats.spearmanr(results.score, marks.sum(1))[0])
    assert results.summary["whole_test_pearson"] == pytest.approx(stats.pearsonr(results.score, marks.sum(1))[0])
    assert tailorcat.replay(marks, method="fixed", length=30).summary["random_form_spearman"] == pytest.approx(1)


def test_without_a_bank_a_persons_own_unasked_answers_do_not_shape_their_strata():
    _, marks = made_up.answers(made_up.bank(45), 15)
    results = tailorcat.replay(marks, method="stradaptive", length=10)
    assert "five folds" in results.notes[0]
    first = results.persons()[0]
    unasked = np.setdiff1d(np.arange(45), [int(item) for item in first["items"]])
    marks[0, unasked] = 1 - marks[0, unasked]
    again = tailorcat.replay(marks, method="stradaptive", length=10).persons()[0]
    assert (again["items"], again["scores"]) == (first["items"], first["scores"])


def test_a_frame_is_matched_by_id_and_an_array_by_position():
    bank = tailorcat.Bank.of(["x", "y", "z"], b=[-2, 0, 2])
    options = {"bank": bank, "method": "fixed", "form": "peaked", "length": 1}
    frame = pd.DataFrame({"person": ["ana"], "y": [1], "z": [0], "x": [0]})
    assert tailorcat.replay(frame, **options).persons()[0]["answers"] == [1]
    assert tailorcat.replay(np.array([[1.0, 0, 0]]), **options).persons()[0]["answers"] == [0]
    with pytest.raises(tailorcat.UserError, match="answers to w"):
        tailorcat.replay(frame.rename(columns={"x": "w"}), **options)
    with pytest.raises(tailorcat.UserError, match="2 columns"):
        tailorcat.replay(np.ones((1, 2)), **options)


def test_names_stay_text_in_a_notebook():
    frame = pd.DataFrame({"person": ["<script>x</script>", "[bold]b\x1b[2J"], "q1": [1, 0], "q2": [0, 1]})
    results = tailorcat.replay(frame, method="fixed")
    assert "<script>" not in results._repr_html_()
    assert "&lt;script&gt;" in results._repr_html_()
    assert "[bold]b" in repr(results)
    assert "\x1b" not in repr(results)


@pytest.mark.parametrize("method", ["tailor", "stradaptive"])
def test_a_real_exam(shared, method):
    summary = tailorcat.replay(shared / "data/responses/medical100.csv", method=method).summary
    assert summary["persons"] == 2392
    assert 5 < summary["mean_length"] < 60
    assert 0.5 < summary["whole_test_spearman"] < 1
    # Spearman-Brown from the exam's KR-20 of .947: a part of k items correlates sqrt(r_k / r_100) with the whole.
    share = summary["random_form_length"] / 100
    reliability = share * 0.947 / (1 + (share - 1) * 0.947)
    assert summary["random_form_pearson"] == pytest.approx(np.sqrt(reliability / 0.947), abs=0.03)


def test_selfcal_names_those_with_all_right_or_all_wrong():
    marks = np.array([[1, 1, 1], [0, 0, 0], [1, 0, 1], [np.nan] * 3])
    assert [person["extreme"] for person in tailorcat.replay(marks).persons()] == ["ceiling", "floor", None, None]
