from base64 import b64encode

import pytest
from hypothesis import given, settings
from lxml import etree
from moodle_banks import PNG, banks, counts, damaged, read_text, right, round_trip, said, survives

from tailorcat import read_bank
from tailorcat.bank import Bank, Item
from tailorcat.content import Option, Question, Span, Text, Unit
from tailorcat.errors import UserError
from tailorcat.formats.writing import write_bank


def question(kind, *parts, text="<text>?</text>", markup="html"):
    return f'<question type="{kind}"><questiontext format="{markup}">{text}</questiontext>{"".join(parts)}</question>'


def answer(words, fraction=0, more=""):
    return f'<answer fraction="{fraction}"><text>{words}</text>{more}</answer>'


def file(name, data, path="/"):
    return f'<file name="{name}" path="{path}" encoding="base64">{b64encode(data).decode()}</file>'


def quiz(*questions):
    return "\n".join(["<quiz>", *questions, "</quiz>"])


NAME = "<name><text>Same</text></name>"
TRUE = answer("true", 100) + answer("false")
UNITS = "<units><unit><multiplier>1</multiplier><unit_name>m</unit_name></unit>"
UNITS += "<unit><multiplier>100</multiplier><unit_name>cm</unit_name></unit></units>"
SAMPLE = quiz(
    '<question type="category"><category><text>$course$/top/Science/Metals</text></category></question>',
    question(
        "multichoice",
        NAME + "<idnumber>007</idnumber><shuffleanswers>1</shuffleanswers>",
        '<generalfeedback format="plain_text"><text>a &lt; b</text></generalfeedback>',
        answer("*iron*", 100, "<feedback><text>Yes</text></feedback>"),
        answer("steel", 50),
        text="<text>Which?</text>",
        markup="markdown",
    ),
    question("multichoice", NAME, "<single>false</single>", answer(2, 50), answer(4, -50), answer(5, 50)),
    question("truefalse", NAME, answer("False", 100, "<feedback><text>Yes</text></feedback>"), answer("True")),
    question("shortanswer", "<usecase>1</usecase>", answer("pH*", 100), answer("*")),
    question("numerical", answer(1.5, 100, "<tolerance>0.1</tolerance>"), answer("*"), UNITS, text="<text>Far?</text>"),
)


@pytest.fixture
def read(tmp_path):
    sound = question("truefalse", TRUE, text="<text>Sound</text>")
    return lambda *questions: read_text(tmp_path, "q.xml", quiz(*questions, sound))


def test_every_kind(tmp_path):
    bank = read_text(tmp_path, "q.xml", SAMPLE)
    assert bank.ids == ("007", "Same", "Same-2", "4", "5")
    assert {item.topic for item in bank} == {"Science/Metals"}
    metal, primes, ice, acid, far = (item.question for item in bank)
    options = Option(Text("*iron*", "markdown"), True, Text("Yes", "markdown")), Option(Text("steel", "markdown"))
    assert metal == Question("single_choice", Text("Which?", "markdown"), options, feedback=Text("a < b"))
    assert right(primes, [0, 2], [0]) == [True, False]
    assert not primes.shuffle  # Moodle's importer shuffles only when told to.
    assert ice.options == (Option(Text("True")), Option(Text("False"), True, Text("Yes", "html")))
    assert right(acid, "pH 7", "ph 7") == [True, False]
    assert right(far, "1.4", "160 cm", "1.5 cm", "1.7 m") == [True, True, False, False]
    assert "line 3 (question 1): Moodle gives partial credit for 'steel' (50%)" in said(bank.notes)


def test_each_text_has_its_own_files(tmp_path, read):
    picture = '<![CDATA[<img src="@@PLUGINFILE@@/{}" alt="A">]]>'.format
    stem = f"<text>{picture('in/a%20b.png?time=1')}</text>{file('a b.png', PNG, '/in/')}"
    options = [answer(picture("image.png"), 100 * n, file("image.png", PNG + bytes([n]))) for n in (0, 1)]
    bank = read(question("multichoice", *options, text=stem))
    found = bank.items[0].question
    texts = found.text, *(option.text for option in found.options)
    assert [bank.media[text.source.split('"')[1]] for text in texts] == [PNG, PNG + b"\0", PNG + b"\1"]
    assert round_trip(bank, tmp_path / "out.xml") == (bank, "")
    assert 'src="@@PLUGINFILE@@/a_b.png"' in etree.parse(tmp_path / "out.xml").findtext("question/questiontext/text")


def test_old_exports_and_files_written_by_hand(read):
    picture = f"<image>x/a.png</image><image_base64>{b64encode(PNG).decode()}</image_base64>"
    bank = read(
        question("truefalse", picture, answer("Vrai"), answer("Faux", 100), text="<text>a <b>b</b> c</text>"),
        question("numerical", "<answer>4<tolerance>1</tolerance><fraction>1</fraction></answer>"),
    )
    old, number = (item.question for item in bank.items[:2])
    assert (old.text.source, bank.media) == ('a <b>b</b> c <img src="a.png" alt="">', {"a.png": PNG})
    assert [(option.text.source, option.correct) for option in old.options] == [("Vrai", False), ("Faux", True)]
    assert number.spans == (Span(3, 5),)


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (question("essay"), "essay"),
        (question("cloze"), "embedded answers"),
        (question("stack"), "stack"),
        ('<question type="multichoice"/>', "no question text"),
        (question("multichoice", answer("a"), answer("b")), "no key"),
        (question("multichoice", answer("a", "all"), answer("b")), "fraction 'all' is not a number"),
        (question("truefalse", answer("true", 100), answer("false", 100)), "true and false"),
        (question("numerical", answer(1, 100, "<tolerance>nan</tolerance>")), "tolerance 'nan'"),
        (question("numerical", answer(1, 100), UNITS.replace("100", "0")), "multiplier 0"),
        (question("shortanswer", answer("*"), answer("a", 100)), "overrides"),
    ],
)
def test_a_faulty_question_is_listed_and_the_rest_are_kept(read, source, reason):
    bank = read(source)
    assert len(bank) == 1
    assert [skip.where for skip in bank.skipped] == ["line 2 (question 1)"]
    assert reason in bank.skipped[0].reason


@pytest.mark.parametrize(
    ("source", "note"),
    [
        (question("description"), "line 3 (question 2): It follows the description at line 2"),
        (question("truefalse", TRUE, "<hidden>1</hidden>"), "hidden"),
        (question("truefalse", TRUE, "<hint><text>Think</text></hint>"), "hint, is not kept"),
        (question("numerical", answer(1, 100), UNITS, "<unitgradingtype>1</unitgradingtype>"), "may be left out"),
        (question("truefalse", TRUE, text='<text>&lt;img src="a.png"></text><file name="a.png">A</file>'), "missing"),
    ],
)
def test_notes(read, source, note):
    assert note in said(read(source).notes)


def test_what_is_written(tmp_path):
    options = tuple(Option(Text(word), word != "d") for word in "abcd")
    number = Question("numeric", Text("?"), spans=(Span(0.2, 0.4),), units=(Unit("m"),))
    write_bank(
        Bank((Item("a", Question("multiple_response", Text("?"), options)), Item("b", number))), tmp_path / "q.xml"
    )
    several, one = etree.parse(tmp_path / "q.xml").getroot()
    # Moodle refuses a share that is more than 0.001% from one on its list.
    assert [float(share) for share in several.xpath("answer/@fraction")] == pytest.approx(
        [100 / 3] * 3 + [-100], abs=1e-4
    )
    assert (several.get("type"), several.findtext("single")) == ("multichoice", "false")
    assert [one.findtext(path) for path in ("answer/text", "answer/tolerance", "units/unit/unit_name")] == [
        "0.3",
        "0.1",
        "m",
    ]


def test_losses_are_named(tmp_path):
    options = Option(Text("Ja"), True), Option(Text("Nein"), pinned=True)
    items = (
        Item("bare"),
        Item("all", Question("true_false", Text("a < b?"), options, passage=Text("*Read*", "markdown")), b=1.0),
        Item("bell", Question("short_answer", Text("Ring\a"), accepted=("a",))),
    )
    bank, losses = round_trip(Bank(items), tmp_path / "q.xml")
    kept = bank.items[0].question
    assert kept.text == Text("<div><em>Read</em></div>\n<div>a &lt; b?</div>", "html")
    assert (kept.kind, kept.shuffle, right(kept, [0], [1])) == ("single_choice", False, [True, False])
    assert all(
        word in losses for word in ("out: bare", "parameters", "passage", "pinned", "single choice", "out: bell")
    )
    with pytest.raises(UserError, match="no questions"):
        write_bank(Bank.of(2), tmp_path / "q.xml")


@settings(max_examples=120)
@given(banks(rich=True))
def test_round_trip(tmp_path_factory, bank):
    assert round_trip(bank, tmp_path_factory.getbasetemp() / "trip.xml") == (bank, "")


@settings(max_examples=100)
@given(damaged(SAMPLE))
def test_damage(tmp_path_factory, data):
    assert survives(tmp_path_factory.getbasetemp(), "damaged.xml", data)


def test_public_samples(shared, tmp_path):
    found, expected = counts(shared, "moodle_xml")
    assert found == expected
    for name in found:
        bank = read_bank(shared / "formats" / name)
        assert round_trip(bank, tmp_path / "out.xml") == (bank, "")
