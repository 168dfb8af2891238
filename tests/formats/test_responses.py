import re
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from table_files import text_file, workbook_file

from tailorcat import UserError, limits, read_responses, replay
from tailorcat.responses import Numbered

MARKS = [[1, 0, -1], [-1, 1, 1]]
WIDE = "person,x,y,z\n007,1,0,\nbo,,1,1\n"
RAW = 'person,x,y,z\nana,B,ca,3\nbo,a,A,\ncy,NA,"A, C",4\n'
KEY = {"x": "B", "y": "AC", "z": 3}


@pytest.fixture
def read(tmp_path):
    return lambda text, **options: read_responses(text_file(tmp_path, text), **options)


def table(responses):
    return list(responses.ids), list(responses.item_ids), responses.answers.matrix().tolist()


@pytest.mark.parametrize(
    "text",
    [
        WIDE,
        "Class 7;;;\n\nx; STUDENT ID ;y;z\r\n1,0;007;0,0;NA\r\n.;bo;TRUE;true\r\n;;;\r\n",
        '"","x","y","z"\n"007",1,0,NA\n"bo",NA,1,1\n',
        "Schüler,x,y,z\n007,correct,incorrect\nbo,,correct,correct\n",
        "name,id,x,y,z,\nAna,007,1.0,0.0,,\nBo,bo,,1.0,1.0,\n",
        "person,item,response\n007,x,1\nbo,y,1\n007,y,0\nbo,z,1\nbo,x,NA\n",
        "Question,Answer,Correct,User ID\nx,B,1,007\ny,A,0,007\ny,C,1,bo\nz,C,1,bo\n",
    ],
)
def test_every_layout_gives_the_same_responses(read, text):
    assert table(read(text)) == (["007", "bo"], ["x", "y", "z"], MARKS)


def test_frames(read, tmp_path):
    expected, frame = table(read(WIDE)), pd.read_csv(tmp_path / "file.csv")
    frames = frame, frame.set_index("person"), frame.convert_dtypes(), frame.set_axis([5, 9])
    for each in *frames, pl.read_csv(tmp_path / "file.csv"):
        assert table(read_responses(each)) == expected
    assert table(read_responses(frame.drop(columns="person"))) == (["0", "1"], *expected[1:])


@pytest.mark.parametrize(
    "source",
    [[[1, 0, None], [np.nan, True, 1]], np.array([[1, 0, np.nan], [np.nan, 1, 1]]), np.ma.masked_less(MARKS, 0)],
)
def test_arrays_are_numbered(source):
    responses = read_responses(source)
    assert responses.answers.matrix().tolist() == MARKS
    assert isinstance(responses.ids, Numbered) and isinstance(responses.item_ids, Numbered)
    assert read_responses(responses) is responses


@pytest.mark.parametrize(
    ("source", "message"), [([1, 0], "shape"), ([[1], [1, 0]], "length"), ([[1, 0.5]], r"\[0, 1\]"), (3, "path")]
)
def test_bad_arrays(source, message):
    with pytest.raises(UserError, match=message):
        read_responses(source)


def test_a_stray_code_is_named_and_can_be_declared(read):
    text = "person,x,y,z\nana,1,0,9\n\nbo,-1,1,1\n"
    with pytest.raises(UserError, match=r"file\.csv, row 4, column 'x': '-1' .*--missing"):
        read(text, missing=9)
    assert table(read(text, missing="9, -1"))[2] == table(read(text, missing=[9, -1]))[2] == MARKS


def test_a_key_and_the_rule_for_omitted_answers(read):
    responses = read(RAW, key=KEY)
    assert table(responses)[2] == [[1, 1, 1], [0, 0, -1], [-1, 1, 0]]
    assert responses.answers.matrix(responses.answers.options).tolist() == [[1, -1, 2], [0, 0, -1], [-1, -1, 3]]
    assert "count as not given" in responses.notes[0]
    assert table(read(RAW, key=KEY, omitted="wrong"))[2] == [[1, 1, 1], [0, 0, 0], [-1, 1, 0]]


@pytest.mark.parametrize("key", ["item,key\nz,3\ny,CA\nx,b\n", "x;B\ny;A,C\nz;3\n", "x,y,z\nB,AC,3\n"])
def test_key_files(read, tmp_path, key):
    assert table(read(RAW, key=text_file(tmp_path, key, "key.csv"))) == table(read(RAW, key=KEY))


def test_keys_that_are_words_or_quantities(read):
    text = "person,item,response\nana,x,Bad\nbo,x,dab\nana,y,42.0\nbo,y,-1\nana,z,3\nbo,z,99\n"
    assert table(read(text, key={"x": "bad", "y": 42, "z": 3}))[2] == [[1, 1, 1], [0, 0, 0]]
    assert table(read_responses([["A", "T"], ["B", "F"]], key=["B", True]))[2] == [[0, 1], [1, 0]]


def test_prior(read):
    wide = read("person;Prior;x\nana;0,5;1\nbo;;0\n")
    long = read("person,item,response,prior\nana,x,1,\nbo,x,0,NA\nana,y,1,0.5\n")
    np.testing.assert_array_equal([wide.prior, long.prior], [[0.5, np.nan]] * 2)
    assert wide.item_ids == ["x"]


def test_columns_that_are_not_items(read):
    responses = read("person,house,x,total\nana,red,1,12\nbo,blue,,0\n", ignore_columns="House")
    assert responses.item_ids == ["x"]
    assert responses.notes == ("These columns were not used: total.", "These persons have no answers: bo.")


@pytest.mark.parametrize("first", ["person", "child"])
def test_an_item_may_be_called_person(read, first):
    responses = read(f"{first},dog,person,class\nana,1,0,1\nbo,1,1,0\ncy,0,0,0\n")
    assert table(responses)[:2] == (["ana", "bo", "cy"], ["dog", "person", "class"])


@pytest.mark.parametrize("cells", ["A B A", "A B C", "1 2 1", "AB AB AB"])
def test_options_with_no_column_of_ids(read, cells):
    text = "x,y\n" + "".join(f"{cell},A\n" for cell in cells.split())
    assert table(read(text, key={"x": cells.split()[0], "y": "A"}))[:2] == (["0", "1", "2"], ["x", "y"])


def test_sheets(tmp_path):
    rows = [["person", "x"], [7, True]]
    assert table(read_responses(workbook_file(tmp_path, About=[["Made", "today"]], A=rows))) == (["7"], ["x"], [[1]])
    with pytest.raises(UserError, match=r"A, B\. Give --sheet"):
        read_responses(workbook_file(tmp_path, A=rows, B=rows))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("person,x\nana,1\nbo,1\nana,0\n", {}, "rows 2 and 4: both are the person 'ana'"),
        ("person,item,response\nana,x,1\nbo,x,1\nana,x,1\n", {}, "rows 2 and 4: both are the answer of 'ana' to 'x'"),
        ("person,item,response\nana,,1\n", {}, "row 2: 'item' is empty"),
        ("person,item,response,prior\nana,x,1,1\nana,y,1,2\n", {}, "two different priors"),
        ("person,x,y\n,1,1\n", {}, "row 2: the person has no id"),
        ("person,q1,q1\nana,1,1\n", {}, "several columns are named q1"),
        ("ana,1,1,0\nbo,0,1,0\n", {}, "Add a header row"),
        ("person,x\nana,1,0\n", {}, "row 2: It has more cells"),
        ("person,,x\nana,1,0\n", {}, "column 2 has cells but no name"),
        ("person,x\n", {}, "no responses"),
        ("person\nana\n", {}, "no items"),
        ("person,prior,x\nana,high,1\n", {}, "row 2: the prior 'high'"),
        (RAW, {}, "--key"),
        (RAW, {"key": {"x": "B"}}, "no answer for y, z"),
        (RAW.replace(",3", ",9"), {"key": KEY}, "row 2, column 'z': '9' is not an option"),
        (WIDE, {"key": KEY}, "already scored"),
    ],
)
def test_refusals(read, text, options, message):
    with pytest.raises(UserError, match=message):
        read(text, **options)


@pytest.mark.parametrize("limit", ["PERSONS", "ITEMS", "ANSWERS"])
def test_limits(read, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, limits.Limit(1, "things"))
    for text in WIDE, "person,item,response\nana,x,1\nbo,y,1\n":
        with pytest.raises(UserError, match="past the limit of 1 things"):
            read(text)


@given(
    arrays(np.int8, st.tuples(st.integers(1, 6), st.integers(1, 6)), elements=st.integers(-1, 1)),
    st.sampled_from(",;\t"),
)
def test_wide_and_long_files_read_back(tmp_path_factory, marks, delimiter):
    cells, (persons, items) = np.array(["0", "1", ""])[marks], marks.shape
    ids, names = [f"p{person}" for person in range(persons)], [f"q{item}" for item in range(items)]
    wide = [["person", *names], *([name, *row] for name, row in zip(ids, cells, strict=True))]
    long = [["person", "item", "response"], *([ids[p], names[i], cell] for (p, i), cell in np.ndenumerate(cells))]
    for rows in wide, long:
        path = text_file(tmp_path_factory.getbasetemp(), "\n".join(map(delimiter.join, rows)))
        assert table(read_responses(path)) == (ids, names, marks.tolist())


def test_a_csv_file_loads_nothing_heavy(tmp_path):
    code = "import sys, tailorcat; tailorcat.read_responses(sys.argv[1]); tailorcat.read_bank(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, text_file(tmp_path, WIDE)], text=True).split()
    assert not {"scipy", "python_calamine", "pandas", "polars"} & set(loaded)


@pytest.mark.parametrize(("name", "omitted"), [("medical100", "wrong"), ("sat12_science32", "not-given")])
def test_raw_files_rescore_to_their_twins(shared, name, omitted):
    raw = shared / "data" / "raw"
    rescored = read_responses(raw / f"{name}.raw.csv", key=raw / f"{name}.key.csv", omitted=omitted)
    assert table(rescored) == table(read_responses(shared / "data" / "responses" / f"{name}.csv"))


def test_public_responses_have_their_stated_sizes(shared):
    stated = re.findall(r"\| (\w+) \| (\d+) x (\d+) ", (shared / "data" / "SOURCES.md").read_text(encoding="utf-8"))
    assert stated
    for name, persons, items in stated:
        responses = read_responses(shared / "data" / "responses" / f"{name}.csv")
        assert (len(responses.ids), len(responses.item_ids)) == (int(persons), int(items))


def test_the_case_of_a_header_is_forgiven_against_a_key_and_a_bank(tmp_path):
    key = text_file(tmp_path, "item,key\nq1,A\nq2,B\n", "key.csv")
    bank = text_file(tmp_path, "item,b\nq2,0\nq1,1\n", "bank.csv")
    [person] = replay(
        text_file(tmp_path, "PERSON,Q1,Q2\nx,A,C\n"), bank=bank, key=key, method="fixed", length=2
    ).to_dict()["persons"]
    assert dict(zip(person["items"], person["answers"], strict=True)) == {"q1": 1, "q2": 0}


@pytest.mark.parametrize("omitted", ["wrong", "not-given"])
def test_a_code_fence_is_not_a_person(read, omitted):
    assert table(read(f"```csv\n{WIDE}```\n", omitted=omitted)) == table(read(WIDE, omitted=omitted))
