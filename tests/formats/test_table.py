import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from table_files import text_file, workbook_file

from tailorcat import UserError, limits
from tailorcat.formats.options import FileOptions
from tailorcat.formats.table import read_tables


def read(path, **options):
    tables = read_tables(path, FileOptions(**options), lambda cells: len({"item", "b"} & set(cells)))
    return [(table.header, [(n, [cell.strip() for cell in row]) for n, row in table.rows]) for table in tables]


@pytest.mark.parametrize(
    "text",
    [
        'item,b\n007,"0,5"\nx,\n',
        "item;b\r\n007;0,5\r\nx\r\n",
        "item\tb\r007\t0,5\rx\t",
        "sep=;\nitem;b\n007;0,5\nx;;;\n",
        'Maths, term 1,\n\n item , b\n,\n"007"  , "0,5"  \nx,\n,\n',
        "Maths, term 1, by Friday\nitem;b\n007;0,5\nx;\n",
    ],
)
def test_as_people_save_them(tmp_path, text):
    [(header, rows)] = read(text_file(tmp_path, text))
    assert (header, [cells for _, cells in rows]) == (["item", "b"], [["007", "0,5"], ["x", ""]])


def test_write_table_leaves_row_names_out_of_the_header(tmp_path):
    path = text_file(tmp_path, '"a" "b"\n"i1" 1 -2\n"i2" 3 4\n')
    assert read(path) == [(["", "a", "b"], [(2, ["i1", "1", "-2"]), (3, ["i2", "3", "4"])])]


def test_an_unclosed_quote_does_not_swallow_rows(tmp_path):
    with pytest.raises(UserError, match="row 3: a cell starts with a quotation mark"):
        read(text_file(tmp_path, 'item,b\nx,1\ny,"2\nz,3\n'))


@given(st.lists(st.text('ab1 ,;\t|"\n', max_size=8), min_size=1, max_size=6), st.sampled_from(",;\t"), st.booleans())
def test_cells_survive(tmp_path_factory, cells, delimiter, quote_all):
    rows, out = [[f"q{place}", cell] for place, cell in enumerate(cells)], io.StringIO()
    csv.writer(out, delimiter=delimiter, quoting=int(quote_all)).writerows([["item", "b"], *rows])
    expected = [(number, [name, cell.strip()]) for number, (name, cell) in enumerate(rows, 2)]
    assert read(text_file(tmp_path_factory.getbasetemp(), out.getvalue())) == [(["item", "b"], expected)]


def test_workbook_cells_and_row_numbers(tmp_path):
    rows = [[], [None, "Title"], [None, "item", "b", "c", "d", "e"], [None, "007", 1.0, 0.1 + 0.2, True, "#DIV/0!"]]
    [(header, [(number, cells)])] = read(workbook_file(tmp_path, empty=[], data=rows))
    assert (header[-5], number, cells[-5:]) == ("item", 4, ["007", "1", "0.3", "TRUE", "#DIV/0!"])


def test_choosing_a_sheet(tmp_path):
    path = workbook_file(tmp_path, First=[["item"], ["x"]], Second=[["item"], ["y"]])
    assert read(path, sheet="second") == read(path, sheet=2) == [(["item"], [(2, ["y"])])]
    with pytest.raises(UserError, match="Did you mean 'Second'"):
        read(path, sheet="Secnd")


def test_unreadable_workbooks(tmp_path, monkeypatch):
    path = workbook_file(tmp_path, data=[["item"], ["x" * 50_000]])
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.Limit(10_000, "bytes unpacked"))
    with pytest.raises(UserError, match="past the limit"):
        read(path)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(UserError, match=r"book\.xlsx .* is damaged"):
        read(path)
    path.write_bytes(b"\xd0\xcf\x11\xe0" + bytes(600))
    with pytest.raises(UserError, match="cannot be opened as a workbook"):
        read(path)
