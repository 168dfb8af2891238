import csv
from collections import Counter
from typing import get_args

import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from table_files import text_file, workbook_file

from tailorcat import UserError, read_bank
from tailorcat.content import Kind, Span, Text, Unit
from tailorcat.questions.marking import key_text

KINDS = """item,text,A,B,C,answer,units,difficulty
007,Capital of France?,Rome,Paris,Oslo,B,,easy
q2,Primes?,two,four,five,"A, C",,Very hard
q3,Ice floats.,,,,TRUE,,medium
q4,Colour of ash?,,,,grey|gray,,
q5,Height?,,,,1.5 ± 0.1,"m, cm=100",NA
"""


@pytest.fixture
def read(tmp_path):
    return lambda text, **options: read_bank(text_file(tmp_path, text), **options)


def keys(bank):
    return [key_text(item.question) for item in bank]


def test_the_five_kinds_are_inferred(read):
    bank = read(KINDS)
    assert tuple(item.question.kind for item in bank) == get_args(Kind)
    assert keys(bank) == ["Paris", "two and five", "True", "grey or gray", "1.4 to 1.6 m"]
    assert bank.items[4].question.units == (Unit("m"), Unit("cm", 100))
    assert (bank.name, bank.ids[0], bank.skipped, bank.notes) == ("file.csv", "007", (), ())
    assert read_bank(bank) is bank


def test_frames_give_the_same_bank(read, tmp_path):
    bank, path = read(KINDS), tmp_path / "file.csv"
    frame = pd.read_csv(path)
    assert read_bank(frame) == read_bank(frame.set_index("item")) == read_bank(pl.read_csv(path)) == bank


def test_the_bundled_bank_is_clean():
    bank = read_bank()
    assert len(bank) >= 150
    assert (bank.has("level"), bank.skipped, bank.notes) == (True, (), ())


def test_the_optional_columns(read):
    first, second = read(
        "ID;Question Text;Option 1;Option 2;Key;Group;Explanation;Passage;Markup;Shuffle;Enemies;Steps down;irt_b\n"
        "x;*Why*?;so;no;1;logic;Thus.;Once.;markdown;no;y;0 2;-0,5\ny;2*3*4?;24;9;1;;;;;;;;\n"
    )
    assert (first.topic, first.enemies, first.steps_down, first.b) == ("logic", ("y",), (0, 2), -0.5)
    assert (first.question.feedback, first.question.passage) == (Text("Thus.", "markdown"), Text("Once.", "markdown"))
    assert (first.question.shuffle, second.question.shuffle, second.question.text) == (False, True, Text("2*3*4?"))


@pytest.mark.parametrize("key", ["B", "b", "(b)", "B) Paris", "2", "Option 2", "Paris", "PARIS"])
def test_a_key_by_letter_number_or_text(read, key):
    assert keys(read(f"text,A,B,C,answer\nWhere?,Rome,Paris,Oslo,{key}\n")) == ["Paris"]


def test_keys_count_empty_option_columns(read):
    assert keys(read("text,A,B,C,answer\nWhere?,Rome,,Oslo,C\n")) == ["Oslo"]


def test_an_ambiguous_key_is_settled_by_the_other_rows_or_by_column(read):
    text = "text,A,B,C,Key\n1+1?,2,3,4,2\n"
    with pytest.raises(UserError, match=r"row 2: .*ambiguous.*'answer_number=Key' or 'answer_text=Key'"):
        read(text)
    assert keys(read(text, column="answer_text=Key")) == ["2"]
    assert keys(read(text, column="answer_number=Key")) == ["3"]
    assert keys(read(text + "5+5?,9,10,11,10\n")) == ["2", "10"]
    assert keys(read(text + "5+5?,9,10,11,2\n")) == ["3", "10"]


def test_a_key_of_0_casts_doubt_on_every_number(read):
    text = "text,A,B,C,answer\nOne?,x,y,z,0\nTwo?,x,y,z,1\n"
    with pytest.raises(UserError, match="answer_from_0"):
        read(text)
    assert keys(read(text, column="answer_from_0=answer")) == ["x", "y"]


def test_other_layouts_of_options(read):
    assert keys(read("Question,Correct answer,Distractor 1,Distractor 2\nWhere?,B,A,C\n")) == ["B"]
    assert keys(read("question,options,answer\nWhere?,Rome|Paris,B\n")) == ["Paris"]
    assert keys(read("Soru,Bir,İki,Cevap\nWhere?,Rome,Paris,B\n", column="text=soru, A=Bir, B=İki, answer=Cevap")) == [
        "Paris"
    ]


@pytest.mark.parametrize(
    ("key", "span"),
    [("3", (3, 3)), ("0,5", (0.5, 0.5)), ("200 +/- 5%", (190, 210)), ("-2..-1", (-2, -1)), ("1 to 2", (1, 2))],
)
def test_numeric_keys(read, key, span):
    assert read(f"text;answer\nHow many?;{key}\n").items[0].question.spans == (Span(*span),)


@pytest.mark.parametrize("key", ["007", "1914-1918", "|x|", "back to front", "no"])
def test_keys_that_are_words(read, key):
    assert read(f"text,answer\nWhat?,{key}\n").items[0].question.accepted == (key,)


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("x,Q?,a1,b1,,", "no key"),
        ("x,Q?,a1,b1,E,", "not one of its options"),
        ("x,Q?,a1,b1,bad,", "not one of its options"),
        ("x,Q?,same,same,A,", "identical options"),
        ("x,Q?,only,,A,", "fewer than two"),
        ("x,,a1,b1,A,", "no question text"),
        ("ok,Q?,a1,b1,A,", "repeats the id 'ok' of row 2"),
        ("x,Q?,,,,essay", "kind 'essay'"),
        ("x,Q?,,,A,mc", "no options"),
        ("x,Q?,,,many,numeric", "not a number"),
        ('x,Q?,,,"1,000",', "two ways"),
        ("x,Q?,,,maybe,tf", "true or false"),
        ("x,Q, or not?,a1,b1,A,mc", "more cells than the header"),
    ],
)
def test_a_faulty_question_is_listed_and_the_rest_are_imported(read, row, reason):
    bank = read(f"item,text,A,B,answer,kind\nok,Fine?,yes,no,A,\n\n{row}\n")
    [remark] = bank.skipped
    assert (bank.ids, remark.where) == (("ok",), "row 4")
    assert reason in remark.reason


def test_notes(read):
    bank = read("text,answer,enemies,author\n<b>Q</b>,x,nobody,me\n<b>Q</b>,x,,\n")
    notes = " ".join(f"{note.where}: {note.reason}" for note in bank.notes)
    for words in "not used: author", "HTML tags", "row 3: It repeats the question of row 2", "not in the bank: nobody":
        assert words in notes
    assert (bank.ids, bank.items[0].enemies) == (("1", "2"), ())


def test_every_sheet_of_questions_is_read(tmp_path):
    sheets = {"Help": [["Fill in the others."]], "Two": [["question", "key"], ["Ice floats.", True]]}
    bank = read_bank(workbook_file(tmp_path, One=[["text", "A", "B", "answer"], ["Half?", 0.5, 1, "A"]], **sheets))
    assert (bank.ids, keys(bank)) == (("1", "2"), ["0.5", "True"])
    assert [note.where for note in bank.notes] == ["sheet 'Help'"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "is empty"),
        ("text,answer\n", {}, "no usable items"),
        ("item,Soru,A,B,answer\nx,Q?,p,q,A\n", {}, "no column of question text"),
        ("person,q1\nana,1\n", {}, "no column of question text"),
        ("text,A,B\nQ?,p,q\n", {}, "no column of right answers"),
        ("text,answer,Answer\nQ?,p,q\n", {}, "same name"),
        ("text,answer\nQ?,p\n", {"column": "txt=Q"}, "Did you mean 'text'"),
        ("text,answer\nQ?,p\n", {"column": "answer=anser"}, "no column 'anser'"),
        ("text,answer\nQ?,p\n", {"shet": "1"}, "Did you mean 'sheet'"),
        pytest.param("b\n" + "1\n" * 20_001, {}, "limit of 20,000 items", id="limit"),
    ],
)
def test_refusals(read, text, options, message):
    with pytest.raises(UserError, match=message):
        read(text, **options)


@given(st.integers(0, len(KINDS)), st.integers(0, 30), st.binary(max_size=3) | st.sampled_from([b'"', b",", b"\n"]))
def test_damage_gives_a_bank_or_a_message(tmp_path_factory, start, length, junk):
    path, data = tmp_path_factory.getbasetemp() / "damaged.csv", KINDS.encode()
    path.write_bytes(data[:start] + junk + data[start + length :])
    try:
        assert all(keys(read_bank(path)))
    except UserError as error:
        assert "damaged.csv" in str(error)


def test_public_spreadsheets(shared):
    with (shared / "formats" / "EXPECTED.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["file"].startswith("spreadsheet/")]
    banks = {row["file"].removeprefix("spreadsheet/"): read_bank(shared / "formats" / row["file"]) for row in rows}
    for row, bank in zip(rows, banks.values(), strict=True):
        kinds = Counter(item.question.kind for item in bank if item.question)
        assert (kinds, bank.skipped) == (Counter({kind: int(row[kind]) for kind in get_args(Kind)}), ())
    assert keys(banks["tao_import_sample.csv"]) == ["Pacific", "Mount Everest", "Mercury", "Venice and Rome"]
    assert keys(banks["quizient_template.xls"]) == ["Ottawa", "True", "Ottawa or Ottawa, Ontario"]
    assert keys(banks["xls2moodle_advanced.xlsx"]) == ["A. Makarov"]
    assert [item.b for item in banks["catquiz_params_decimal_comma.csv"]] == [-3.321, 1.123, 11]


def test_case_and_the_storing_of_accents_split_no_topic_or_key(read):
    bank = read("text,A,B,answer,topic\nOne?,thé,eau,the\u0301,Café\nTwo?,x,y,A,CAFE\u0301\nThree?,é,e\u0301,A,\n")
    assert ([item.topic for item in bank], keys(bank)) == (["Café", "Café"], ["thé", "x"])
    assert "taken to be 'Café'" in bank.notes[0].reason and "identical options" in bank.skipped[0].reason


@pytest.mark.parametrize("row", ["Capital of Italy?,Rome,Oslo,A", "Is ice hot?,yes,no,B"])
def test_a_question_is_not_taken_for_an_unknown_header(read, row):
    with pytest.raises(UserError, match="Vraag, Eerste, Tweede"):
        read(f"Vraag,Eerste,Tweede,Sleutel\n{row}\nTwo and two?,four,five,A\n")
