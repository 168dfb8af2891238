import json
from dataclasses import replace

import numpy as np
import pytest
import two_groups

from tailorcat.lab.analysis.clean_records import clean_records
from tailorcat.lab.analysis.persons import person_fit
from tailorcat.methods.plan import Plan
from tailorcat.models.person_fit import guttman_errors
from tailorcat.reports.charts.persons import charts
from tailorcat.responses import Answers


def test_statistics_agree_with_perfit():
    """From the computing lines of the R package PerFit's lzstar (BM) and G, at mirt 1.46.1's MAP abilities."""
    columns = person_fit(two_groups.basis(two_groups.marks()), 0).columns()
    assert columns["lz_star"][:6] == pytest.approx([0.8384, -0.0791, -0.0744, -0.8550, -0.4228, 1.6709], abs=2e-4)
    assert columns["guttman_errors"][:6] == [5, 7, 7, 12, 6, 0]
    assert sum(columns["guttman_errors"]) == 4237


def test_guttman_errors_count_only_the_items_given():
    answers = Answers.from_matrix(np.array([[1, -1, 0, 0], [-1, -1, -1, -1], [0, 1, 1, -1], [1, 1, 0, 0]]))
    assert guttman_errors(answers, np.array([3.0, 2, 1, 0])).tolist() == [2, 0, 0, 4]


def test_a_reversed_record_is_flagged_and_one_without_a_pattern_is_not_judged():
    cells = [[0] * 6 + [1] * 6, [1] * 6 + [0] * 6, [1] * 12, [0] * 12, [-1] * 12, [0, 1] + [-1] * 10]
    found = person_fit(two_groups.basis(np.vstack((cells, two_groups.marks(50)))), 0)
    columns = found.columns()
    assert columns["flags"][:6] == [["misfit"], [], [], [], [], []]
    assert columns["lz_star_p"][2:6] == [None] * 4
    assert found.sections()[1].rows[0][0] == "0"
    assert "Flagged" in charts(found)[0].svg()
    json.dumps([columns, found.summary()], allow_nan=False)


@pytest.mark.parametrize("adaptive", [False, True])
@pytest.mark.parametrize("cells", [[[1] * 12], [[-1] * 12], [[1] + [-1] * 11, [-1] * 11 + [0]]])
def test_nobody_to_judge(cells, adaptive):
    found = person_fit(two_groups.basis(cells, adaptive=adaptive), 0)
    assert "Nobody" in found.sections()[0]
    assert charts(found) == []


def test_the_source_of_the_cut_offs_is_named_and_the_seed_fixes_them():
    fixed = two_groups.basis(two_groups.marks(50))
    unknown = replace(fixed, adaptive=True)
    known = replace(unknown, plan=Plan.of(method="irt", length=8))
    assert [person_fit(each, 0).design for each in (fixed, unknown, known)] == ["same_items", "imitated", "plan"]
    assert "not rerun" in person_fit(unknown, 0).sections()[0]
    assert person_fit(unknown, 1).columns() == person_fit(unknown, 1).columns() != person_fit(unknown, 2).columns()


def test_an_imitated_test_repeats_no_item():
    records, _ = clean_records(two_groups.basis(two_groups.marks(50), adaptive=True), 0)
    assert ((records.matrix() >= 0).sum(axis=1) == records.lengths).all()
