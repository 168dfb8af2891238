import pytest
from hypothesis import given, settings
from moodle_banks import counts, damaged, read_text, right, said, survives

from tailorcat.content import Option, Question, Text

SAMPLE = """Which tag is <b>bold</b> in {HTML}?
A) <i>
B) <b>
ANSWER: B

E. coli is a
A. bacterium
B. virus
C. fungus
ANSWER: A
"""


@pytest.fixture
def read(tmp_path):
    return lambda text: read_text(tmp_path, "q.txt", text)


def test_questions_are_plain_text(read):
    bank = read(SAMPLE)
    options = Option(Text("<i>")), Option(Text("<b>"), True)
    assert bank.items[0].question == Question("single_choice", Text("Which tag is <b>bold</b> in {HTML}?"), options)
    assert bank.items[1].question.text.source == "E. coli is a"
    assert right(bank.items[1].question, [0], [1], [2]) == [True, False, False]
    assert (bank.ids, bank.skipped, bank.notes) == (("1", "2"), (), ())


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r"),
        ("\n", " \r\n\r\n"),
        ("\n\n", "\n"),
        ("ANSWER: B", "Answer :b"),
        ("ANSWER: A", "ANSWER: A. bacterium"),
        ("A) <i>\nB) ", "  a)<i>\n  b)\t"),
    ],
)
def test_however_it_was_typed(read, old, new):
    assert read(SAMPLE.replace(old, new)) == read(SAMPLE)


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("Q\nA) a\nB) b\n", "no key"),
        ("Q\nA) a\nB) b\n\n", "no key"),
        ("Q\nA) a\nB) b\nANSWER: C\n", "'C' is not an option"),
        ("Q\nA) a\nB) b\nANSWER: A good one\n", "not an option"),
        ("Q\nA) a\nC) b\nANSWER: C\n", "lettered A, C"),
        ("Q\nA) a\nB)\nANSWER: A\n", "B is empty"),
        ("Q\nA) a\nANSWER: A\n", "fewer than two"),
        ("ANSWER: A\n", "needs a line of question"),
    ],
)
def test_a_faulty_question_is_listed_and_the_rest_are_kept(read, source, reason):
    bank = read("\n" + source + SAMPLE)
    assert [item.question for item in bank] == [item.question for item in read(SAMPLE)]
    assert [skip.where for skip in bank.skipped] == ["line 2"]
    assert reason in bank.skipped[0].reason


def test_loose_text_is_never_dropped_silently(read):
    bank = read("Read this.\n\nOne\ntwo?\nA) a\nand more\nB) b\nC) c\nANSWER: A, C\nThe end")
    question = bank.items[0].question
    assert (question.text.source, question.options[0].text.source) == ("One\ntwo?", "a and more")
    assert right(question, [0, 2], [0]) == [True, False]
    assert [skip.where for skip in bank.skipped] == ["line 1", "line 10"]
    assert all(note in said(bank.notes) for note in ("description at line 1", "joined", "2 lines", "several letters"))


@settings(max_examples=100)
@given(damaged(SAMPLE))
def test_damage(tmp_path_factory, data):
    assert survives(tmp_path_factory.getbasetemp(), "damaged.txt", data)


def test_public_samples(shared):
    found, expected = counts(shared, "aiken")
    assert found == expected


@pytest.mark.parametrize("key", ["ANSWER: B) C", "Answer: (b)", "Correct answer: B.", "ANSWER: b) the third letter"])
def test_a_key_that_repeats_its_option(read, key):
    [item] = read(f"Third letter?\n(a) A\n(b) C\n(c) 5\n{key}\n")
    assert [option.text.source for option in item.question.options if option.correct] == ["C"]


def test_a_second_key_that_is_no_option_is_not_passed_over(read):
    assert "is not an option" in said(read(SAMPLE + "Q?\nA) x\nB) y\nANSWER: A) x, B) y\n").skipped)


def test_an_explanation_is_feedback_and_not_part_of_the_next_question(read):
    bank = read("One?\nA) x\nB) y\nANSWER: A\nExplanation: It is x.\nTwo?\nA) x\nB) y\nANSWER: B\n")
    assert [(item.question.text, item.question.feedback) for item in bank] == [
        (Text("One?"), Text("It is x.")),
        (Text("Two?"), None),
    ]
