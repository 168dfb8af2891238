"""TAILOR's steps against the paper's examples, and against its rules written out cell by cell."""

from fractions import Fraction
from itertools import product
from math import comb, sqrt

import made_up
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tailorcat.methods.tailor import steps
from tailorcat.methods.tailor.order import joint_order
from tailorcat.methods.tailor.settings import TailorSettings
from tailorcat.methods.tailor.significance import Rule, Tally, beats, most_ones
from tailorcat.responses import Answers

PAPER = Rule(0.22, 0.5)


def p_zero(n, j, k):
    return Fraction(comb(n - j, k), comb(n, k))


def verdict(x, y, rule=PAPER, ones=5, length=10):
    def cell(count):
        return Tally(*(np.full(shape, v, np.float32) for shape, v in [((1, 1), count), (1, ones), (1, ones)]), length)

    return beats(cell(x), cell(y), rule).item()


def sparse_marks(persons, items, seed, missing):
    marks = made_up.answers(made_up.bank(items, seed), persons, seed, missing=missing)[1]
    return np.nan_to_num(marks, nan=-1).astype(np.int8)


def written_out(marks):
    """(S*, S~*, the persons' net wins, the items'), one comparison at a time."""

    def wins(u, v, against_u, against_v):
        x, y = u @ v, against_u @ against_v
        if (x, y) == (1, 0):
            return p_zero(len(u), int(u.sum()), int(v.sum())) >= Fraction(1, 2)
        return x > y and (x - y) / sqrt(x + y) > 0.7722

    def matrix(rows, columns, cell):
        return np.array([[cell(i, j) for j in range(columns)] for i in range(rows)], int)

    (n, k), s, w = marks.shape, (marks == 1).astype(int), (marks == 0).astype(int)
    ts, tw = s[(marks >= 0).any(axis=1)].T, w[(marks >= 0).any(axis=1)].T
    d = matrix(k, k, lambda a, b: wins(tw[a], ts[b], tw[b], ts[a]))
    h = matrix(k, k, lambda a, b: d[a, b] or (not d[b, a] and wins(d[a], d[:, b], d[b], d[:, a])))
    right = matrix(n, k, lambda i, j: s[i, j] or (not w[i, j] and wins(s[i], h[:, j], w[i], h[j])))
    wrong = matrix(n, k, lambda i, j: w[i, j] or (not s[i, j] and wins(w[i], h[j], s[i], h[:, j])))
    x = matrix(n, n, lambda a, b: wins(right[a], wrong[b], right[b], wrong[a]))
    net = right - wrong
    return right, wrong, net.sum(1) + x.sum(1) - x.sum(0), h.sum(1) - h.sum(0) - net.sum(0)


def state(order, persons):
    return order.known_right[:persons], order.known_wrong[:persons], *order.net_wins(np.arange(persons))


def assert_same(found, expected):
    for one, other in zip(found, expected, strict=True):
        np.testing.assert_array_equal(one, other)


@pytest.mark.parametrize(("x", "y", "sign"), [(2, 0, 1), (3, 1, 1), (1, 3, -1), (2, 1, 0), (0, 0, 0), (4, 4, 0)])
def test_mcnemar_decides_as_the_paper_says(x, y, sign):
    assert verdict(x, y) == sign


def test_alpha_sets_the_level():
    # z is 1.41 for 2:0 and 1.73 for 3:0, either side of 1.645.
    assert [verdict(x, 0, Rule(0.05, 0.5)) for x in (2, 3)] == [0, 1]


def test_one_against_nothing_counts_only_when_the_vectors_are_sparse():
    # Among ten places, p(0) is 28/45 for two ones each, and 7/24 for three.
    assert [verdict(1, 0, ones=2), verdict(0, 1, ones=2), verdict(1, 0, ones=3)] == [1, -1, 0]
    assert verdict(1, 0, Rule(0.22, 0.25), ones=3) == 1


@pytest.mark.parametrize(("length", "level"), list(product([0, 1, 2, 4, 21, 40], [0, 0.25, 0.5, 1])))
def test_the_limit_on_ones_is_equation_a1(length, level):
    counts = range(length + 1)
    assert most_ones(length, level).tolist() == [
        max(k for k in counts if p_zero(length, j, k) >= level) for j in counts
    ]


def test_a_p_zero_of_exactly_one_half_passes_in_the_largest_cohort():
    assert most_ones(5000, 0.5)[[1, 2500]].tolist() == [2500, 1]


def test_second_order_fills_gaps_and_overturns_nothing():
    harder = np.zeros((6, 6), np.float32)
    harder[[0, 1, 3, 4, 5], [1, 2, 4, 5, 3]] = 1  # A chain, and a circle.
    assert np.argwhere(steps.second_order_dominance(harder, PAPER) != harder).tolist() == [[0, 2]]


@settings(max_examples=20)
@given(st.integers(0, 999), st.integers(1, 14), st.integers(1, 12), st.sampled_from([0.2, 0.5, 0.8]))
def test_the_matrix_steps_are_the_rules_written_out(seed, persons, items, missing):
    marks = sparse_marks(persons, items, seed, missing)
    assert_same(state(joint_order(Answers.from_matrix(marks), TailorSettings()), persons), written_out(marks))


@pytest.mark.parametrize("seed", range(4))
def test_swap_is_the_same_rules_on_the_transpose(seed):
    marks = sparse_marks(8, 14, seed, 0.4)
    wrong, right, items, persons = written_out(np.where(marks < 0, -1, 1 - marks).T)
    late = np.vstack([marks, np.full(14, -1)])
    order = joint_order(Answers.from_matrix(late), TailorSettings(swap=True))
    assert_same(state(order, 8), (right.T, wrong.T, persons, items))


def test_blocks_give_the_net_wins_of_the_whole_matrix(monkeypatch):
    marks = sparse_marks(23, 10, 0, 0.4)
    monkeypatch.setattr(steps, "BLOCK", 4)
    some = np.array([20, 1, 2, 5, 7, 8, 13, 14, 19, 22])
    found, _ = joint_order(Answers.from_matrix(marks), TailorSettings()).net_wins(some)
    np.testing.assert_array_equal(found, written_out(marks)[2][some])


@settings(max_examples=15)
@given(st.integers(0, 999), st.booleans(), st.integers(1, 4))
def test_revising_gives_what_starting_again_would(seed, second_order, at_once):
    marks, chosen = sparse_marks(9, 10, seed, 0.4), TailorSettings(second_order=second_order)
    so_far = np.full_like(marks, -1)
    order = joint_order(Answers.from_matrix(so_far[:1]), chosen)
    cells = np.random.default_rng(seed).permutation(np.argwhere(marks >= 0))
    for start in range(0, len(cells), at_once):
        persons, items = cells[start : start + at_once].T
        so_far[persons, items] = marks[persons, items]
        order.revise(9, list(zip(persons, items, marks[persons, items], strict=True)))
        assert_same(state(order, 9), state(joint_order(Answers.from_matrix(so_far), chosen), 9))


def test_a_full_item_goes_to_those_with_no_other():
    distance = np.array([[0, 1, 2], [0, 1, 2], [0, 1, 2], [0, np.inf, np.inf]])
    assert steps.assign_items(distance, np.array([2, 0, 1, 3]), 1).tolist() == [1, 2, 0, 0]
    assert steps.assign_items(distance, np.array([2, 0, 1, 3]), 2).tolist() == [0, 1, 0, 0]
