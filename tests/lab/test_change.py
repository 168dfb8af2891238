import json

import numpy as np
import pytest
from retests import ABILITIES, class_twice, two_terms
from typer.testing import CliRunner

import tailorcat
from tailorcat.cli.app import app
from tailorcat.grading import Percent
from tailorcat.lab.change import change_between


def exactly(*percents):
    return Percent(*[np.array(percents, float)] * 3)


def test_the_luck_of_the_day_remains_when_everything_was_asked():
    found = change_between(exactly(50, 20, 90, np.nan), exactly(55, 80, 30, 50), questions=20)
    assert [each and each.verdict for each in found.persons] == ["no clear change", "grew", "declined", None]
    assert found.persons[0].high - 5 == pytest.approx(164.5 * np.sqrt(2 * 0.25 / 20), abs=0.1)
    assert change_between(exactly(50), exactly(60), questions=20).group is None


@pytest.mark.parametrize("design", [{"items": 40, "length": 10}, {"known": True, "length": 10}])
def test_noise_is_seldom_called_change(design):
    found = [tailorcat.change(*class_twice(seed, [0], **design)).summary for seed in range(20)]
    assert np.mean([each["no_clear_change"] for each in found]) / 28 > 0.9
    # At the nominal 10%, five or more of twenty come about one time in twenty-three.
    assert sum(each["verdict"] != "no clear change" for each in found) <= 4


def test_a_real_gain_is_found():
    found = [tailorcat.change(*class_twice(seed, [0.5], known=True)).summary for seed in range(8)]
    assert sum(each["verdict"] == "grew" for each in found) >= 6


def test_different_reference_sets_are_refused():
    marks = np.eye(5)
    with pytest.raises(tailorcat.UserError, match="different reference sets"):
        tailorcat.change(tailorcat.replay(marks), tailorcat.replay(marks[:, :4]))
    with pytest.raises(tailorcat.UserError, match="different reference sets"):
        tailorcat.change(marks, marks[:, :4])


def test_the_command_matches_people_by_id(tmp_path):
    for name, right in ("old", {"ana": 4, "bo": 10, "cy": 9}), ("new", {"bo": 11, "di": 3, "ana": 18}):
        rows = [",".join([who, *"1" * count, *"0" * (20 - count)]) for who, count in right.items()]
        (tmp_path / f"{name}.csv").write_text("\n".join(["person," + ",".join(f"q{n}" for n in range(20)), *rows]))
    words = ["change", tmp_path / "old.csv", tmp_path / "new.csv", "--report", tmp_path / "r.html", "--json"]
    found = json.loads(CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout)
    assert [(each["id"], round(each["change"]), each["verdict"]) for each in found["persons"]] == [
        ("ana", 70, "grew"),
        ("bo", 5, "no clear change"),
    ]
    assert "left out: 2" in found["summary"]["notes"][-1]
    assert "<svg" in (tmp_path / "r.html").read_text("utf-8")


def test_results_hold_across_two_terms_in_which_the_cohort_and_the_bank_change():
    runs = [two_terms(seed) for seed in range(10)]
    for frozen in True, False:
        found = {name: np.mean([run[frozen][name] for run in runs]) for name in runs[0][frozen]}
        assert [found["gain"], found["gain by percent"]] == pytest.approx([0.4, 0.4], abs=0.1)
        assert max(abs(found[f"moved {name}"]) for name in ABILITIES) < 1
        assert max(abs(found["overstated likeliest"]), abs(found["overstated runner_up"])) < 5
