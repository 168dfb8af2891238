import json

import numpy as np
import pytest
import two_groups

from tailorcat import UserError
from tailorcat.lab.analysis.fairness import fairness
from tailorcat.models.dif import MantelHaenszel
from tailorcat.reports.charts.fairness import charts

GROUPS = ["north", "south"] * 300
FIELDS = "mh_odds_ratio", "mh_se", "mh_chi_square", "mh_p", "uniform", "uniform_p", "nonuniform", "nonuniform_p"
FROM_R = {
    0: (0.979674, 0.557262, 0.00745949, 0.931174, 0.00126951, 0.995691, 0.156513, 0.132066),
    3: (2.77613, 0.485857, 23.8194, 1.05808e-06, -1.02859, 4.84407e-07, 0.0481505, 0.603215),
    8: (1.24251, 0.512123, 0.800777, 0.370861, -0.264793, 0.229438, -0.682036, 5.71234e-10),
}
"""R 4.5.3: mantelhaen.test by number right, and anova of the binomial glms x ~ s, x ~ s + g and x ~ s * g."""


def test_statistics_agree_with_r():
    found = fairness(two_groups.basis(two_groups.marks(), GROUPS))
    columns = found.columns()
    for item, expected in FROM_R.items():
        assert [columns["dif"][item][0]["by_number_right"][name] for name in FIELDS] == pytest.approx(
            expected, rel=1e-4
        )
    assert [columns["flags"][item] for item in FROM_R] == [[], ["dif"], ["nonuniform_dif"]]
    assert found.sections()[2].rows[0][:4] == ("3", "south", "harder for south", "C")
    assert "harder for south" in charts(found)[0].svg()


def test_ets_classes():
    """Zwick (2012): B is significant and at least 1; C is at least 1.5 and significantly above 1."""
    delta, se = np.array([0.9, 2, -1.2, 1.6, -1.6]), np.array([0.1, 1.5, 0.05, 0.4, 0.3])
    found = MantelHaenszel(delta, delta, se, delta, np.array([0, 0.2, 0, 0, 0]))
    assert found.classes(0.05) == list("AABBC")


def test_the_reference_group_can_be_chosen():
    basis = two_groups.basis(two_groups.marks(), GROUPS)
    record = fairness(basis, "South").columns()["dif"][3][0]
    assert record["by_number_right"]["mh_odds_ratio"] == pytest.approx(1 / FROM_R[3][0], 1e-4)
    assert record["mh_odds_ratio"] < 0.5
    with pytest.raises(UserError, match="no group 'sooth'"):
        fairness(basis, "sooth")


def test_without_groups():
    basis = two_groups.basis(two_groups.marks())
    assert fairness(basis) is None
    with pytest.raises(UserError, match="has no groups"):
        fairness(basis, "north")


def test_small_groups_and_rare_items_are_too_few():
    cells = two_groups.marks()
    cells[40:, 3] = -1
    groups = ["north", "south", "north", "east"] * 145 + ["west"] * 10 + [""] * 10
    found = fairness(two_groups.basis(cells, groups))
    columns, summary = found.columns(), found.summary()
    assert [record["group"] for record in columns["dif"][0]] == ["east", "south"]
    assert (columns["dif_class"][3], columns["flags"][3], columns["dif"][3][0]["mh_p"]) == ("too few", [], None)
    assert "Too few people to compare: west" in found.sections()[0]
    assert columns["dif"][0][0]["by_number_right"] is None
    assert summary["matched_on"] == "corrected_ability"
    assert [group["mean"] for group in summary["groups"][:3]] == pytest.approx([0.5, -0.5, -0.5], abs=0.25)
    json.dumps([columns, summary], allow_nan=False)


@pytest.mark.parametrize("groups", [["a", "b"] * 10, ["a"] * 40])
def test_nothing_to_compare(groups):
    found = fairness(two_groups.basis(two_groups.marks(len(groups)), groups))
    assert set(found.columns()["dif_class"]) == {"too few"}
    assert "Too few" in found.sections()[0]
    assert charts(found) == []


def test_an_item_that_one_group_always_misses_is_flagged_and_one_that_all_get_right_is_not():
    cells = two_groups.marks()
    cells[1::2, 5], cells[:, 0] = 0, 1
    columns = fairness(two_groups.basis(cells, GROUPS)).columns()
    assert (columns["dif_class"][5], columns["flags"][0]) == ("C", [])
    assert columns["dif"][5][0]["mh_delta"] < -5
