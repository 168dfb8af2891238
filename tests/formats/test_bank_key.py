import pytest
from table_files import text_file

from tailorcat import UserError, analyze, read_bank, read_responses

BANK = """item,text,A,B,C,answer_letter
x,Capital of France?,Rome,Paris,Oslo,B
y,Primes?,two,four,five,"A, C"
z,Last letter?,C,B,A,A
"""


@pytest.fixture
def bank(tmp_path):
    (tmp_path / "bank.csv").write_text(BANK)
    return read_bank(tmp_path / "bank.csv")


@pytest.fixture
def read(tmp_path, bank):
    return lambda text: read_responses(text_file(tmp_path, text), bank=bank)


@pytest.mark.parametrize(
    "text",
    [
        "person,Y,x\nana,ca,B\nbo,A,\ncy,A,b\n",
        "y,x\nAC,B\nA,NA\nA,B\n",
        "person,item,response\nana,y,CA\nana,x,B\nbo,y,A\ncy,y,A\ncy,x,B\n",
    ],
)
def test_letters_are_marked_by_the_banks_questions(read, text):
    found = read(text)
    assert found.answers.matrix().tolist() == [[1, 1], [0, -1], [0, 1]]
    assert "marked by the keys in bank.csv" in found.notes[0]


def test_marks_stay_marks(read):
    assert read("person,x,y\nana,T,0\nbo,F,1\n").answers.matrix().tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("person,x,y\nana,D,A\n", "row 2, column 'x': 'D' is not the letter"),
        ("person,x,z\nana,B,A\n", "which letter is right for z"),
        ("person,x,y\nana,2,1\n", "'2' is not 0 or 1"),
        ("person,x,y\nana,A,1\nbo,0,1\n", "'A' is not 0 or 1"),
    ],
)
def test_what_the_bank_cannot_settle_is_refused(read, text, said):
    with pytest.raises(UserError, match=said):
        read(text)


def test_analyze_needs_no_key(tmp_path, bank):
    found = analyze(text_file(tmp_path, "person,x,y\nana,B,AC\nbo,A,AC\ncy,C,B\n"), bank=bank)
    assert [person["right"] for person in found.persons()] == [2, 1, 0]
