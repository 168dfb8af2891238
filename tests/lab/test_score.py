import json
import subprocess
import sys

import made_up
import numpy as np
import pytest

import tailorcat


@pytest.mark.parametrize("estimator", ["eap", "map", "ml", "wle", "owen"])
@pytest.mark.parametrize("c", [0, 0.25])
def test_all_right_and_all_wrong_are_finite_and_flagged(estimator, c):
    bank = tailorcat.Bank.of(12, a=1.5, b=np.linspace(-2, 2, 12), c=c)
    marks = np.array([[1] * 12, [0] * 12, [1] * 7 + [0] * 5, [np.nan] * 12])
    scored = tailorcat.score(marks, bank=bank, estimator=estimator)
    for results in scored, tailorcat.replay(marks, bank=bank, method="irt", length=8, estimator=estimator):
        top, bottom, middle, absent = persons = json.loads(json.dumps(results.to_dict(), allow_nan=False))["persons"]
        assert [person["extreme"] for person in persons] == ["ceiling", "floor", None, None]
        assert bottom["score"] < middle["score"] < top["score"]
        assert top["se"] > 0 and bottom["se"] > 0
        assert absent["score"] is absent["se"] is None


def test_an_empty_cell_is_not_a_wrong_answer():
    whole = tailorcat.score(np.array([[1, np.nan, 0, 1]]), bank=tailorcat.Bank.of(4, b=[0, 3, 1, -1]))
    without = tailorcat.score(np.array([[1, 0, 1]]), bank=tailorcat.Bank.of(3, b=[0, 1, -1]))
    assert whole.score == pytest.approx(without.score)


def test_mistakes_are_named():
    marks = np.eye(3)
    for options, words in [
        ({}, "needs a bank"),
        ({"bank": tailorcat.Bank.of(3)}, "Calibrate it first"),
        ({"bank": made_up.bank(3), "estimator": "mle"}, "Did you mean 'ml'"),
        ({"bank": made_up.bank(3), "estimater": "ml"}, "Did you mean 'estimator'"),
    ]:
        with pytest.raises(tailorcat.UserError, match=words):
            tailorcat.score(marks, **options)


def test_the_command_matches_items_by_id(tmp_path):
    (tmp_path / "bank.csv").write_text("item,irt_b\nx,1\ny,1\nz,1\nunused,-3\n")
    (tmp_path / "answers.csv").write_text("person,z,y,x\nana,1,1,0\nbo,0,1,0\n")
    words = ["score", "answers.csv", "--bank", "bank.csv", "--estimator", "ml", "--json"]
    done = subprocess.run([sys.executable, "-m", "tailorcat", *words], cwd=tmp_path, capture_output=True, check=True)
    scores = [person["score"] for person in json.loads(done.stdout)["persons"]]
    assert scores == pytest.approx([1 + np.log(2), 1 - np.log(2)], abs=1e-4)
