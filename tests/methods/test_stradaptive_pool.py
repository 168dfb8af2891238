import numpy as np
import pytest
from strata import ladder, person

from tailorcat.bank import Bank
from tailorcat.errors import UserError
from tailorcat.lab.weiss1973 import printed_pool
from tailorcat.methods.stradaptive.method import Stradaptive
from tailorcat.methods.stradaptive.neighbours import local_discrimination
from tailorcat.methods.stradaptive.pool import build_pool, check_pool
from tailorcat.methods.stradaptive.settings import StradaptiveSettings
from tailorcat.responses import Answers


def strata(bank, **options):
    pool = build_pool(bank, StradaptiveSettings(**options))
    return {
        int(n): items.tolist() for n, items in zip(pool.numbers, np.split(pool.order, pool.starts[1:-1]), strict=True)
    }


def test_table_1():
    bank = printed_pool()
    pool = build_pool(bank, StradaptiveSettings())
    assert pool.sizes.tolist() == [35, 36, 36, 30, 25, 19, 23, 15, 10]
    assert pool.means[[0, 1, 3, 5, 6, 7, 8]] == pytest.approx([-2.65, -1.92, -0.63, 0.65, 1.33, 2.01, 2.62], abs=0.01)
    assert bank.ids[pool.order[pool.starts[3] + 18]] == "s4-19"
    assert check_pool(bank) == []


def test_weiss_floor_drops_just_the_two_items_that_he_names():
    bank = printed_pool()
    kept = build_pool(bank, StradaptiveSettings(min_discrimination=0.51)).order
    assert set(bank.ids) - {bank.ids[item] for item in kept} == {"s4-19", "s9-10"}


def test_equal_count_and_equal_width():
    bank = Bank.of(6, b=[0, 0.1, 0.2, 0.3, 1, 3])
    assert strata(bank, strata=3) == {1: [0, 1], 2: [2, 3], 3: [4, 5]}
    assert strata(bank, strata=3, stratify="equal-width") == {1: [0, 1, 2, 3], 2: [4], 3: [5]}
    assert strata(bank, strata=3, stratify="equal-width", difficulty_range="-3 to 3") == {2: [0, 1, 2, 3], 3: [4, 5]}


def test_ties_stay_together():
    assert strata(Bank.of(6, b=[0, 1, 1, 1, 1, 2]), strata=3) == {1: [0], 2: [1, 2, 3, 4], 3: [5]}


def test_classical_statistics():
    bank = Bank.of(4, p_value=[0.1587, 0.1587, 0.8413, 0.8413], item_total=[0.2, 0.5, 0.4, 0.1])
    assert strata(bank, strata=2) == {1: [2, 3], 2: [1, 0]}
    assert strata(bank, strata=2, min_discrimination=0.2) == {1: [2], 2: [1, 0]}
    assert build_pool(bank, StradaptiveSettings(strata=2)).means == pytest.approx([-1, 1], abs=1e-3)


def test_labels_count_by_order_alone():
    bank = Bank.of(4, level=[100, 1, 2, 2])
    assert strata(bank) == {1: [1], 2: [2, 3], 3: [0]}
    assert build_pool(bank, StradaptiveSettings()).means.tolist() == [1, 2, 3]
    assert strata(Bank.of(4, level=[4, 3, 2, 1]), strata=2) == {1: [2, 3], 2: [0, 1]}


def test_later_items_go_by_local_discrimination():
    bank = Bank.of(4, stratum=1, a=[1, 2, 3, 4], local_discrimination=[0.3, 0.1, 0.2, 0.0])
    assert strata(bank) == {1: [3, 2, 1, 0]}
    assert strata(bank, local_after=1) == {1: [3, 0, 2, 1]}


def test_local_discrimination_finds_the_item_that_separates_neighbours():
    # Both items are passed by half. One splits people at the median; the other is a coin toss in the middle third.
    rank = np.arange(120)
    anchors = rank[:, None] >= np.arange(1, 120)
    sharp, blunt = rank >= 60, np.where(abs(rank - 59.5) < 24, rank % 2 == 0, rank >= 60)
    found = [
        local_discrimination(Answers.from_matrix(np.column_stack((item, anchors)).astype(np.int8)), np.full(120, 0.5))[
            0
        ]
        for item in (sharp, blunt)
    ]
    assert found == pytest.approx([1, 0])


def test_pretest_supplies_what_is_lacking():
    marks = (np.arange(30)[:, None] > np.arange(2, 26, 2)).astype(np.int8)
    marks[:, 11] = -1
    settings = StradaptiveSettings(strata=3, local_after=1, min_discrimination=-1)
    assert Stradaptive.needs_pretest(Bank.of(12), StradaptiveSettings())
    assert Stradaptive.needs_pretest(ladder(), settings)
    assert not Stradaptive.needs_pretest(ladder(), StradaptiveSettings())
    bank = Stradaptive.pretest(Bank.of(12), Answers.from_matrix(marks))
    assert not Stradaptive.needs_pretest(bank, settings)
    assert sorted(strata(bank, strata=3)[1]) == [0, 1, 2, 3]


def test_check_names_thin_and_empty_strata_and_the_test_steps_over_them():
    bank = Bank.of(27, stratum=[1] * 12 + [3] * 12 + [4] * 3)
    empty, thin, small, chance = check_pool(bank)
    assert empty.endswith(": 2.")
    assert ": 4 (3)." in thin
    assert small.endswith(": 4.")
    assert "0.2 (five options)" in chance
    assert person(bank, "+++", entry=1)["strata"] == [1, 3, 4]


def test_check_notices_strata_numbered_backwards():
    assert "easier than the one below: 2" in check_pool(ladder(2, b=[1.0] * 12 + [0.0] * 12))[0]


@pytest.mark.parametrize(
    ("bank", "options", "words"),
    [
        (Bank.of(2, b=[0, np.nan]), {}, "has none for 1"),
        (Bank.of(2, b=0, stratum=[1, np.nan]), {}, "no stratum for 1"),
        (Bank.of(2, stratum=[1, 10**9]), {}, "limit of 100 strata"),
        (Bank.of(2, b=0), {"min_discrimination": 1}, "needs irt_a or item_total"),
        (Bank.of(2, b=0, a=0.5), {"min_discrimination": 1}, "the best has 0.50"),
        (Bank.of(2, b=0), {"local_after": 1}, "local_discrimination column"),
    ],
)
def test_banks_that_cannot_be_stratified(bank, options, words):
    with pytest.raises(UserError, match=words):
        strata(bank, **options)
