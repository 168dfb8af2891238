from dataclasses import replace

import numpy as np
import pytest

import tailorcat

BANK = tailorcat.Bank.of(41, b=np.linspace(-2, 2, 41))
BY_PARITY = tailorcat.Bank(tuple(replace(item, topic=("even", "odd")[n % 2]) for n, item in enumerate(BANK)))


def forms(marks=None, bank=BANK, **options):
    results = tailorcat.replay(np.ones((3, 41)) if marks is None else marks, bank=bank, method="fixed", **options)
    return [sorted(map(int, person["items"])) for person in results.persons()]


def test_everyone_gets_one_random_form_that_depends_on_the_seed():
    first, second, third = forms(length=7)
    assert first == second == third != forms(length=7, seed=1)[0]


def test_a_peaked_form_holds_the_items_nearest_the_average_person():
    assert forms(form="peaked", length=5)[0] == [18, 19, 20, 21, 22]


def test_a_rectangular_form_holds_the_middle_of_each_equal_band():
    assert forms(form="rectangular", length=4)[0] == [5, 15, 25, 35]


def test_an_item_that_cannot_be_given_is_replaced_by_the_next_best():
    marks = np.ones((2, 41))
    marks[1, 20] = np.nan
    assert forms(marks, form="peaked", length=2)[1] == [19, 21]


def test_a_peaked_form_needs_difficulties():
    with pytest.raises(tailorcat.UserError, match="needs a difficulty"):
        tailorcat.start(tailorcat.Bank.of(5), method="fixed", form="peaked")


@pytest.mark.parametrize("form", ["random", "peaked", "rectangular"])
def test_topic_shares_give_one_form_even_where_topics_tie(form):
    found = forms(np.ones((30, 41)), BY_PARITY, form=form, length=6, topics="even=3, odd=1")
    assert all(each == found[0] for each in found)
    assert sum(item % 2 for item in found[0]) in (1, 2)  # The share is 1.5.


def test_a_form_keeps_its_shape_within_the_topics():
    assert forms(bank=BY_PARITY, form="peaked", length=5, topics="even=1, odd=4")[0] == [17, 19, 20, 21, 23]
    assert forms(bank=BY_PARITY, form="rectangular", length=5, topics="even=1")[0] == [4, 12, 20, 28, 36]


def test_a_topic_that_is_too_small_is_refused():
    with pytest.raises(tailorcat.UserError, match="needs 21 items on 'odd'"):
        forms(bank=BY_PARITY, length=21, topics="odd=1")


def test_the_enemies_of_an_item_are_left_off_the_form():
    bank = tailorcat.Bank(tuple(replace(item, enemies=("20",)) if item.id in ("19", "21") else item for item in BANK))
    assert forms(bank=bank, form="peaked", length=3) == [[18, 20, 22]] * 3
