import csv
import json
from collections import Counter

import pytest
from moodle_banks import KINDS
from table_files import text_file
from typer.testing import CliRunner

from tailorcat import UserError, read_bank
from tailorcat.cli.app import app

FAULTY = """item,text,A,B,answer,image
q1,Sound?,x,y,A,
q2,No key?,x,y,,
q3,Stray key?,x,y,E,
q4,Twins?,x,x,A,
q1,Same id?,x,y,A,
q5,Sound?,x,y,A,
q6,Picture?,x,y,A,cat.png
"""


def run(*arguments):
    return CliRunner().invoke(app, ["bank", *map(str, arguments)], catch_exceptions=False)


def listing(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


def test_the_check_names_each_fault_and_its_place(tmp_path):
    path = text_file(tmp_path, FAULTY)
    printed = run(path).stdout
    for words in (
        "row 3: It has no key",
        "row 4: Its key 'E' is not one of its options",
        "row 5: It has identical options",
        "row 6: It repeats the id 'q1' of row 2",
        "row 7: It repeats the question of row 2",
        "row 8: The picture or sound 'cat.png' is missing",
        "3 imported (3 single choice), 4 skipped",
    ):
        assert words in printed
    found = listing(path)
    assert [each["id"] for each in found["questions"]] == ["q1", "q5", "q6"]
    assert [each["where"] for each in found["skipped"]] == ["row 3", "row 4", "row 5", "row 6"]


def test_descriptions_and_partial_credit_are_listed(tmp_path):
    printed = run(text_file(tmp_path, "Read this.\n\nWho?{=Ann ~%50%Bo ~Cy}\n\nDiscuss.{}", "bank.gift")).stdout
    for words in "line 1: It is a description", "line 3: It follows the description", "'Bo' (50%)", "line 5: Its kind":
        assert words in printed


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".gift", ".xml"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1254"])
def test_columns_and_encoding_through_to_the_export(tmp_path, encoding, suffix):
    path = text_file(tmp_path, 'Soru;Bir;İki;Cevap\n"İstanbul;ğüş;0,5";=1+1;-hayır;B\n', encoding=encoding)
    how = ["--column", "text=Soru, A=Bir, B=İki, answer=Cevap", "--encoding", encoding]
    for found in listing(path, *how, "-o", tmp_path / f"out{suffix}"), listing(tmp_path / f"out{suffix}"):
        [question] = found["questions"]
        assert (question["text"], question["key"]) == ("İstanbul;ğüş;0,5", "-hayır")
        assert [option["text"] for option in question["options"]] == ["=1+1", "-hayır"]


def test_the_input_is_never_overwritten(tmp_path):
    path = text_file(tmp_path, FAULTY)
    with pytest.raises(UserError, match="Give another name"):
        run(path, "-o", path)
    assert path.read_text() == FAULTY


def test_a_file_with_nothing_usable_is_listed_and_not_saved(tmp_path):
    path = text_file(tmp_path, "Discuss.{}", "bank.gift")
    assert [each["where"] for each in listing(path)["skipped"]] == ["line 1"]
    with pytest.raises(UserError, match="no usable items"):
        run(path, "-o", tmp_path / "out.csv")
    assert not (tmp_path / "out.csv").exists()


def test_too_many_questions(tmp_path):
    with pytest.raises(UserError, match="limit of 20,000 items"):
        run(text_file(tmp_path, "text,answer\n" + "Q?,a\n" * 20_001))


def test_public_files_give_their_counts_and_convert(shared, tmp_path):
    with (shared / "formats" / "EXPECTED.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if not row["file"].startswith("qti")]
    assert rows
    for number, row in enumerate(rows):
        (tmp_path / str(number)).mkdir()
        path, out = shared / "formats" / row["file"], tmp_path / str(number) / "out.xlsx"
        found = listing(path, "-o", out)
        kinds = Counter(each["kind"] for each in found["questions"])
        malformed = 3 * ("errors" in row["file"])
        assert [kinds[kind] for kind in KINDS] == [int(row[kind]) for kind in KINDS], row["file"]
        assert len(found["skipped"]) == int(row["other"]) + malformed, row["file"]
        assert [each["key"] for each in listing(out)["questions"]] == [each["key"] for each in found["questions"]]
        assert read_bank(out).media == read_bank(path).media
