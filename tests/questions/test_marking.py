import numpy as np
import pytest

from tailorcat.content import Option, Question, Span, Text, Unit
from tailorcat.questions.marking import AskAgain, Marked, key_text, mark


def choice(kind, *keys):
    return Question(kind, Text("?"), tuple(Option(Text(word), word in keys) for word in ("red", "green", "blue")))


def words(*accepted, **more):
    return Question("short_answer", Text("?"), accepted=accepted, **more)


SINGLE, MULTIPLE = choice("single_choice", "green"), choice("multiple_response", "red", "blue")
LENGTH = Question("numeric", Text("?"), spans=(Span(1.5, 1.5),), units=(Unit("m"), Unit("cm", 100)))


def test_single_choice_records_the_option():
    assert [mark(SINGLE, [1]), mark(SINGLE, np.array([2]))] == [Marked(True, 1), Marked(False, 2)]


def test_multiple_response_is_right_only_when_exact():
    marks = [mark(MULTIPLE, chosen) for chosen in ([2, 0], [0], [0, 1, 2])]
    assert marks == [Marked(True), Marked(False), Marked(False)]


@pytest.mark.parametrize(
    ("accepted", "typed", "right"),
    [
        ("New York", "  new \t YORK ", True),
        ("a part", "apart", False),
        ("café", "cafe\u0301", True),
        ("café", "cafe", False),
        ("don't", "don’t", True),
        ("İstanbul", "istanbul", True),
        ("ılık", "ILIK", True),
        ("Straße", "STRASSE", True),
    ],
)
def test_short_answers(accepted, typed, right):
    assert mark(words("other", accepted), typed).correct is right


def test_case_counts_when_the_question_says_so():
    assert [mark(words("Co", case_sensitive=True), typed).correct for typed in (" Co", "CO")] == [True, False]


def test_numbers_and_units():
    assert all(mark(LENGTH, typed).correct for typed in ("1,5", "1 1/2", "1.5m", "150 cm"))
    assert not any(mark(LENGTH, typed).correct for typed in ("11/2", "1.5 cm", "150", "1.5000001"))


def test_ends_are_included_despite_rounding():
    question = Question("numeric", Text("?"), spans=(Span(0.7 - 0.1, 0.7 + 0.1),))
    assert [mark(question, typed).correct for typed in ("0.6", "0.8", "0.8001")] == [True, True, False]


@pytest.mark.parametrize(
    ("question", "response", "message"),
    [
        (SINGLE, [], "one option"),
        (SINGLE, [0, 1], "one option"),
        (SINGLE, [-1], "3 options"),
        (SINGLE, "1", "3 options"),
        (MULTIPLE, [], "at least one"),
        (words("x"), " ", "Type an answer"),
        (words("x"), [0], "Type an answer"),
        pytest.param(words("x"), "x" * 10_001, "10,000", id="long"),
        (LENGTH, "1,500", "two ways"),
        (LENGTH, "2 feet", "m, cm"),
    ],
)
def test_asked_again(question, response, message):
    with pytest.raises(AskAgain, match=message):
        mark(question, response)


def test_key_text():
    texts = [key_text(question) for question in (SINGLE, MULTIPLE, words("grey", "gray"), LENGTH)]
    assert texts == ["green", "red and blue", "grey or gray", "1.5 m"]
