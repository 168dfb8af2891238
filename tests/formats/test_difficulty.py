from itertools import pairwise

import pytest
from table_files import text_file

from tailorcat import read_bank
from tailorcat.formats.difficulty import levels_of


@pytest.mark.parametrize(
    "labels",
    [
        ["Very easy", "EASY", "moderate", "Difficult", "very_hard"],
        ["beginner", "elementary", "pre-intermediate", "intermediate", "upper-intermediate", "advanced", "expert"],
        ["low", "medium", "high"],
        ["Pre-A1", "A1", "a2", "B1", "B1+", "B2", "C2"],
        ["-1", "0,5", "Level 2", "3 (hard)", "****", "L10"],
    ],
)
def test_order(labels):
    levels, reasons = levels_of(labels)
    assert not reasons
    assert all(levels[easier] < levels[harder] for easier, harder in pairwise(labels))


def test_unknown_words_and_mixed_scales_are_noted(tmp_path):
    bank = read_bank(text_file(tmp_path, "item,difficulty\nw,easy\nx,hard\ny,spicy\nz,7\n"))
    assert [item.level is None for item in bank] == [False, False, True, True]
    assert bank.items[2].difficulty == "spicy"
    assert [note.where for note in bank.notes] == ["row 4", "row 5"]
