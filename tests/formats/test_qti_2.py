"""Every case runs as QTI 2.1 and as QTI 3.0."""

import pytest
import qti_files
from moodle_banks import right, said
from qti_files import ENTRY, PNG, choices, in_version_3, keys, new_item

from tailorcat.content import Span, Text

ASK = "<p>Which?</p>"
GIVEN, KEY = '<variable identifier="R"/>', '<correct identifier="R"/>'


@pytest.fixture(params=[str, in_version_3], ids=["2.1", "3.0"])
def read(request, tmp_path):
    def reading(content):
        if isinstance(content, dict):
            content = {name: request.param(data) if name.endswith(".xml") else data for name, data in content.items()}
        return qti_files.read(tmp_path, content if isinstance(content, dict) else request.param(content))

    return reading


def mapping(more="", **values):
    entries = "".join(f'<mapEntry mapKey="{key}" mappedValue="{value}" {more}/>' for key, value in values.items())
    return f"<mapping>{entries}</mapping>"


def value(text, kind="float"):
    return f'<baseValue baseType="{kind}">{text}</baseValue>'


def scored(test):
    change = f'<setOutcomeValue identifier="SCORE">{value(1)}</setOutcomeValue>'
    return f"<responseCondition><responseIf>{test}{change}</responseIf></responseCondition>"


B_IS_RIGHT = scored(f"<match>{GIVEN}{value('b', 'identifier')}</match>")


@pytest.mark.parametrize(
    ("item", "key", "note"),
    [
        (new_item(ASK + choices(), "b"), "B", ""),
        (new_item(ASK + choices(), mapping=mapping(a=1, c=2)), "C", "partial credit for 'A' (50%)"),
        (new_item(ASK + choices(), rules=B_IS_RIGHT), "B", ""),
        (new_item(ASK + choices(), "a", rules=B_IS_RIGHT), "B", "disagree"),
        (new_item(ASK + choices(0), "ac", cardinality="multiple"), "AC", ""),
        (new_item(ASK + choices(0), cardinality="multiple", mapping=mapping(a=1, b=1, c=-2)), "AB", "near miss"),
    ],
)
def test_keys_of_choices(read, item, key, note):
    bank = read(item)
    assert (bank.items[0].question.text, keys(bank.items[0].question)) == (Text("Which?"), list(key))
    assert note in said(bank.notes) if note else not bank.notes


@pytest.mark.parametrize(
    ("test", "span"),
    [
        ("", Span(20, 20)),
        (f'<equal toleranceMode="absolute" tolerance="0.1 0.3">{GIVEN}{KEY}</equal>', Span(19.9, 20.3)),
        (f'<equal toleranceMode="relative" tolerance="10">{KEY}{GIVEN}</equal>', Span(18, 22)),
        (f"<and><gte>{GIVEN}{value(1)}</gte><gte>{value(3)}{GIVEN}</gte></and>", Span(1, 3)),
    ],
)
def test_numbers(read, test, span):
    assert read(new_item(ASK + ENTRY, [20], "float", rules=test and scored(test))).items[0].question.spans == (span,)


def test_rounded_numbers(read):
    rules = scored(f'<equalRounded figures="3">{GIVEN}{KEY}</equalRounded>')
    question = read(new_item(ASK + ENTRY, [3.14159], "float", rules=rules)).items[0].question
    assert right(question, "3.134", "3.135", "3.1449", "3.145") == [False, True, True, False]


@pytest.mark.parametrize(
    ("parts", "marks"),
    [
        ({}, [True, True]),
        ({"mapping": mapping(York=1)}, [True, True]),
        ({"mapping": mapping('caseSensitive="true"', York=1)}, [True, False]),
        ({"mapping": mapping(York=1, york=0.5)}, [True, False]),
        ({"rules": scored(f'<stringMatch caseSensitive="true">{GIVEN}{KEY}</stringMatch>')}, [True, False]),
    ],
)
def test_case_counts_only_where_the_file_says_so(read, parts, marks):
    question = read(new_item(ASK + ENTRY, ["York"], "string", **parts)).items[0].question
    assert right(question, "York", "york", "Leeds") == [*marks, False]


@pytest.mark.parametrize(
    ("item", "reason"),
    [
        (new_item(ASK + choices(), "z"), "key 'z' is not one"),
        (new_item(ASK + choices()), "no key"),
        (new_item(ASK), "description"),
        (new_item(ASK + ENTRY * 2, "a", "string"), "several answers"),
        (new_item(ASK + "<extendedTextInteraction/>"), "essay"),
        (new_item(ASK + ENTRY, [1], "float", after="<templateDeclaration/>"), "calculated"),
        (new_item(ASK + ENTRY, [1], "float", rules=scored(f"<lt><sum>{GIVEN}{KEY}</sum>{KEY}</lt>")), "<sum>"),
        (
            new_item(ASK + ENTRY, "a", "string", rules=scored(f'<patternMatch pattern="a+">{GIVEN}</patternMatch>')),
            "reg",
        ),
        (new_item(ASK + choices(), "a", after='<assessmentStimulusRef href="s.xml"/>'), "passage s.xml is missing"),
    ],
)
def test_what_cannot_be_marked_is_listed(read, item, reason):
    assert reason in said(read(item).skipped)


def test_what_is_shown_never_holds_the_answer(read):
    secret = '<rubricBlock view="scorer"><p>It is A.</p></rubricBlock>'
    secret += '<feedbackBlock outcomeIdentifier="R" identifier="b" showHide="show">Not B.</feedbackBlock>'
    inline = 'A<feedbackInline identifier="a">Yes.</feedbackInline><'
    options = choices().replace("A<", inline).replace('"c"', '"c" fixed="true"')
    question = read(new_item(ASK + secret + options, "a")).items[0].question
    assert question.text == Text("Which?")
    assert [(each.text.source, each.feedback, each.pinned) for each in question.options] == [
        ("A", Text("Yes."), False),
        ("B", Text("Not B."), False),
        ("C", None, True),
    ]


def test_a_drop_down_in_a_sentence_and_right_to_left(read):
    menu = choices().replace("choiceInteraction", "inlineChoiceInteraction").replace("simpleChoice", "inlineChoice")
    assert read(new_item(f"<p>It is {menu}.</p>", "a")).items[0].question.text == Text("It is _____.")
    question = read(new_item(f'<div dir="rtl">{ASK}{choices()}</div>', "a")).items[0].question
    assert all(text.source.startswith('<div dir="rtl">') for text in question.texts())


def test_a_package_with_a_test_stimuli_media_and_faults(read):
    shared = '<assessmentStimulusRef href="../shared/s.xml"/>'
    body = '<p><math xmlns="http://www.w3.org/1998/Math/MathML"><mi>x</mi></math><audio src="a.mp3"/></p>' + choices()
    refs = "".join(f'<assessmentItemRef href="items/{name}.xml"/>' for name in ("2", "1", "gone", "torn"))
    sections = f'<assessmentSection title="Maps"><assessmentSection title="Old">{refs}</assessmentSection>'
    bank = read(
        {
            "items/1.xml": new_item(body, "a", after=shared, ident="one"),
            "items/2.xml": new_item(ASK + choices(), "a", after=shared, ident="two"),
            "items/3.xml": new_item('<p><img src="p.png"/></p>' + choices(), "a", ident="three"),
            "items/torn.xml": new_item(ASK)[:-9],
            "items/a.mp3": b"ID3",
            "shared/s.xml": '<assessmentStimulus><stimulusBody><img src="p.png" alt="A map"/></stimulusBody>'
            "</assessmentStimulus>",
            "shared/p.png": PNG,
            "test.xml": f"<assessmentTest><testPart>{sections}</assessmentSection></testPart></assessmentTest>",
        }
    )
    assert [(item.id, item.topic) for item in bank] == [("two", "Maps/Old"), ("one", "Maps/Old"), ("three", "")]
    assert {item.question.passage for item in bank.items[:2]} == {Text('<img src="p.png" alt="A map">', "html")}
    assert bank.items[1].question.text.source == '<p><math><mi>x</mi></math><audio src="a.mp3"></audio></p>'
    assert bank.media == {"p.png": PNG, "a.mp3": b"ID3"}
    assert [remark.where for remark in bank.skipped] == ["items/gone.xml", "items/torn.xml"]
    assert "p.png' is missing" in said(bank.notes)
