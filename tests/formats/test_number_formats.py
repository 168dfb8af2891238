import pytest
from xlsxwriter import Workbook

from tailorcat import read_bank
from tailorcat.formats.number_formats import shown_number
from tailorcat.questions.marking import mark


# Day 45,293 from 30 December 1899 is 2 January 2024.
@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.5, "General", ""),
        (0.07, "0%", "7%"),
        (0.125, "0.0%", "12.5%"),
        (5, '0"%"', "5%"),
        (2.5, "0", "3"),
        (1.005, "0.00", "1.01"),
        (-1.5, "0.00", "-1.50"),
        (7, "000", "007"),
        (1200, '"$"#,##0.00', "$1,200.00"),
        (3, r"0.00\ [$€-407]", "3.00 €"),
        (-1200, r"#,##0_);[Red]\(#,##0\)", "(1,200)"),
        (0.75, "# ?/?", "3/4"),
        (1.5, r"#\ ??/??", "1 1/2"),
        (1.5, "?/?", "3/2"),
        (45293, "d-mmm", "2-Jan"),
        (45293, r"yyyy\-mm\-dd;@", "2024-01-02"),
        (45293.4375, "d mmmm yy hh:mm", "2 January 24 10:30"),
        (90 / 86400, "mm:ss", "01:30"),
        (45293, "dddd", None),
        (1e12, "d-mmm", None),
        (1200, "0.00E+00", None),
        (1200, "[>5]0;0.0", None),
    ],
)
def test_what_a_cell_shows(value, code, shown):
    assert shown_number(value, code) == shown


def test_examinees_see_what_the_author_saw_or_the_author_is_told(tmp_path):
    with Workbook(tmp_path / "bank.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["text", "A", "B", "answer"])
        sheet.write_column(1, 0, ["Half?", "Price?", "Large?"])
        sheet.write_row(1, 1, [0.25, 0.5, 0.5], book.add_format({"num_format": 9}))
        sheet.write(2, 3, 1200, book.add_format({"num_format": '"$"#,##0.00'}))
        sheet.write_row(3, 1, [1e3, 1e4, "B"], book.add_format({"num_format": 11}))
    bank = read_bank(tmp_path / "bank.xlsx")
    half, price, _ = (item.question for item in bank)
    assert [(option.text.source, option.correct) for option in half.options] == [("25%", False), ("50%", True)]
    assert mark(price, "1200").correct
    assert [(note.where, "will see 1000, 10000" in note.reason) for note in bank.notes] == [("row 4", True)]
