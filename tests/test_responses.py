import numpy as np
import pytest

from tailorcat.responses import Answers


@pytest.mark.parametrize(
    ("items", "expected"),
    [([0, 1, 2, 0, 1, 2], [[1, 0, 0], [1, 1, 0]]), ([0, 1, 2, 2, 0, 1], [[1, 0, 0], [1, 0, 1]])],
)
def test_a_complete_record_is_laid_out_by_item_whatever_the_order_asked(items, expected):
    answers = Answers.from_entries((2, 3), np.repeat([0, 1], 3), np.array(items), np.array([1, 0, 0, 1, 1, 0]))
    matrix = answers.matrix()
    assert matrix.tolist() == expected
    assert not np.shares_memory(matrix, answers.marks)
