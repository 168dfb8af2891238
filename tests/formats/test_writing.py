import csv
import zipfile
from dataclasses import fields, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook
from table_files import text_file

from tailorcat import Bank, Item, UserError, read_bank, write_bank
from tailorcat.content import Option, Question, Span, Text, Unit
from tailorcat.formats.formulas import guarded, unguarded
from tailorcat.formats.question_rows import true_or_false
from tailorcat.formats.table_writing import write_table

BOTH = pytest.mark.parametrize("suffix", [".csv", ".xlsx"])


def choice(*texts, key=(0,), kind="single_choice", markup="plain", **more):
    options = tuple(Option(Text(text, markup), place in key) for place, text in enumerate(texts))
    return Question(kind, Text(f"Which of {texts}?", markup), options, **more)


def bank_of(*questions):
    return Bank(tuple(Item(f"q{number}", question) for number, question in enumerate(questions)))


def again(bank, path):
    assert write_bank(bank, path) == []
    back = read_bank(path)
    assert back.skipped == ()
    return back


FULL = Item(
    "007",
    choice("İstanbul", "0,5", "50%", key=(1,), shuffle=False, passage=Text('Two\n"lines" ; a|b'), feedback=Text("So.")),
    "a, b",
    ("x, y", "z z"),
    "hard",
    4.0,
    *(0.1 + 0.2, -1 / 3, 0.2, 0.99, 3, 12, 0.7, -0.15, 1e-17, (0, 1, 2)),
    *(2 / 3, 1e-5, 0.04, 17, (-1.5, 1e-300, 0.1 + 0.7), "retired", True),
)


@BOTH
def test_every_field_of_an_item_survives(tmp_path, suffix):
    assert all(getattr(FULL, each.name) not in (None, "", ()) for each in fields(Item))
    bank = Bank((FULL, Item("x, y", b=1.0), Item("z z", enemies=("x, y",))))
    assert again(bank, tmp_path / f"bank{suffix}") == bank


@BOTH
def test_every_kind_of_question_survives(tmp_path, suffix):
    remarked = (Option(Text("x"), True), Option(Text("none of these"), False, Text("One is."), pinned=True))
    bank = bank_of(
        choice("<b>a</b>", "b", markup="html", feedback=Text("<i>f</i>", "html")),
        choice("2", "3", "4", key=(0, 2), kind="multiple_response"),
        choice("2", "3", kind="multiple_response"),
        choice("Ja", "Nein", key=(1,), kind="true_false"),
        Question("true_false", Text("*Ice* floats.", "markdown"), true_or_false(False), shuffle=False),
        Question("single_choice", Text("Pick."), remarked),
        Question("short_answer", Text("Spell it."), accepted=("|x|", "a\\", "12", "true"), case_sensitive=True),
        Question("numeric", Text("One?"), spans=(Span(-5, -5),), units=(Unit("m"), Unit("cm", 100), Unit("km", 1e-3))),
        Question("numeric", Text("Two?"), spans=(Span(-0.1 - 0.2, 1e-7), Span(1 / 3, 1 / 3))),
        Question("numeric", Text("Three?"), spans=(Span(0.1 + 0.2, 0.1 + 0.2),)),
    )
    assert again(bank, tmp_path / f"bank{suffix}") == bank


@BOTH
@pytest.mark.parametrize(
    "bank",
    [
        read_bank(),
        bank_of(choice("B", "A", "C")),
        bank_of(choice(*(str(30 - number) for number in range(30)), key=(15, 28), kind="multiple_response")),
        Bank.of(["1", "b c"]),
        Bank.of(2, c=0.25, difficulty=["0.5", ""], level=[0.5, np.nan]),
        Bank.of(2, a=[1.5, np.nan], b=[0.0, np.nan], answers=[3, 0]),
    ],
    ids=["bundled", "letters as options", "thirty options", "bare ids", "no b", "half calibrated"],
)
def test_banks_that_could_be_misread(tmp_path, suffix, bank):
    assert again(bank, tmp_path / f"bank{suffix}") == bank


@BOTH
@given(st.lists(st.floats(-1e6, 1e6), min_size=1, max_size=8))
def test_floats_are_exact(tmp_path_factory, suffix, values):
    bank = Bank.of(len(values), b=values)
    bank = Bank(tuple(replace(item, evidence=tuple(values)) for item in bank))
    assert again(bank, tmp_path_factory.getbasetemp() / f"floats{suffix}") == bank


@BOTH
@given(st.text("=+-@'\" ,;|\n\t1aé_x0", min_size=1, max_size=8).map(str.strip).filter(bool))
def test_any_text_survives(tmp_path_factory, suffix, text):
    bank = Bank((Item(text, replace(choice(text, "other"), text=Text(text)), topic=text),))
    assert again(bank, tmp_path_factory.getbasetemp() / f"texts{suffix}") == bank


@given(st.text("'=- a", max_size=6))
def test_the_guard_can_be_undone(text):
    assert unguarded(guarded(text)) == text
    assert not guarded(text).lstrip().startswith(("=", "-"))


def test_an_authors_quoted_signs_are_not_taken_for_guards(tmp_path):
    (item,) = read_bank(text_file(tmp_path, "text,A,B,answer\n'-ing' or not?,'+','=1+1,A\n"))
    assert item.question.text.source == "'-ing' or not?"
    assert [option.text.source for option in item.question.options] == ["'+'", "=1+1"]


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    row = ["=1+1", "+1", "-x", "@a", "{=1}", -1.5, np.int64(-2), None, np.nan, "end"]
    for suffix in (".csv", ".xlsx"):
        write_table(tmp_path / f"t{suffix}", ["=h"], [row])
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [["'=h"], ["'=1+1", "'+1", "'-x", "'@a", "{=1}", "-1.5", "-2", "", "", "end"]]
    with zipfile.ZipFile(tmp_path / "t.xlsx") as book:
        assert b"<f" not in book.read("xl/worksheets/sheet1.xml")
    cells = CalamineWorkbook.from_path(tmp_path / "t.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert cells[1] == [*row[:7], "", "", "end"]


def test_other_markup_beside_html_is_converted_and_media_is_saved_beside(tmp_path):
    mixed = replace(choice("a < b", "c"), text=Text("<b>Q</b>", "html"), feedback=Text("*f*", "markdown"))
    [kept] = write_bank(replace(bank_of(mixed), media={"cat.png": b"cat"}), tmp_path / "bank.csv")
    assert "cat.png" in kept.reason and (tmp_path / "cat.png").read_bytes() == b"cat"
    question = read_bank(tmp_path / "bank.csv").items[0].question
    assert (question.options[0].text, question.feedback) == (
        Text("a &lt; b", "html"),
        Text("<p><em>f</em></p>", "html"),
    )


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "bank.xlsx"
    path.write_bytes(b"old")
    with pytest.raises(UserError, match=r"row 2, column 2.*Save it as CSV"):
        write_bank(Bank.of(1, topic="x" * 40_000), path)
    (tmp_path / "folder.csv").mkdir()
    for name, message in [("bank.doc", r"\.csv, \.xlsx"), ("no/bank.csv", "Cannot write"), ("folder.csv", "Cannot")]:
        with pytest.raises(UserError, match=message):
            write_bank(Bank.of(1), tmp_path / name)
    assert path.read_bytes() == b"old"
    assert sorted(each.name for each in tmp_path.iterdir()) == ["bank.xlsx", "folder.csv"]


def test_the_answer_count_is_not_the_key_and_bad_cells_are_named(tmp_path):
    rows = "text,answer_count,answers,irt_se_b,evidence\nA?,12,7,,\nB?,1.5,7,,\nC?,1,7,-1,\nD?,1,7,,1 x\n"
    bank = read_bank(text_file(tmp_path, rows))
    assert [(item.answers, item.question.spans) for item in bank] == [(12, (Span(7, 7),))]
    assert [remark.reason.split()[1] for remark in bank.skipped] == ["answer_count", "irt_se_b", "evidence"]


@pytest.mark.parametrize("suffix", [".gift", ".xml", ".zip"])
def test_a_format_says_that_it_loses_an_items_part_in_tests(tmp_path, suffix):
    bank = bank_of(*(choice("x", word) for word in "abc"))
    bank = bank.with_columns(use=["pilot", "retired", ""], in_reference=[False, False, True])
    reasons = [remark.reason for remark in write_bank(bank, tmp_path / f"bank{suffix}")]
    for reason, word, name in zip(reasons, ["pilot", "retired", "in_reference"], bank.ids, strict=True):
        assert word in reason
        assert reason.endswith(f": {name}.")
