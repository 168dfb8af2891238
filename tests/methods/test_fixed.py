import numpy as np
import pytest

import tailorcat

BANK = tailorcat.Bank.of(41, b=np.linspace(-2, 2, 41))


def forms(marks=None, **options):
    results = tailorcat.replay(np.ones((3, 41)) if marks is None else marks, bank=BANK, method="fixed", **options)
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
