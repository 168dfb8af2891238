import re
from zipfile import ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from moodle_banks import banks, counts, damaged, right, round_trip, said, survives
from qti_files import ENTRY, PNG, blank, choices, labels, new_item, old_item, quiz, read, var, when, zipped

from tailorcat import read_bank
from tailorcat.bank import Bank, Item
from tailorcat.content import Option, Question, Span, Text, Unit
from tailorcat.errors import UserError
from tailorcat.formats.writing import write_bank
from tailorcat.questions.render import as_html, as_plain

OPTIONS = Option(Text("yes"), True, Text("Good."), pinned=True), Option(Text("no"))
GOOD = new_item("<p>Which?</p>" + choices(), "a")
RULES = (
    '<responseCondition><responseIf><equal toleranceMode="relative" tolerance="5"><variable identifier="R"/>'
    '<correct identifier="R"/></equal><setOutcomeValue identifier="SCORE"><sum><variable identifier="SCORE"/>'
    '<baseValue baseType="float">1</baseValue></sum></setOutcomeValue></responseIf></responseCondition>'
)
SAMPLES = [
    GOOD,
    new_item("<p>How many?</p>" + ENTRY, [2], "float", rules=RULES),
    quiz(old_item(labels("Multiple"), when(f"<and>{var('a')}<not>{var('b')}</not></and>"))),
    quiz(old_item(blank("Decimal"), when(var(1, "vargte") + var(2, "varlt")))),
]


@pytest.mark.parametrize("folder", ["qti12", "qti2"])
def test_public_samples_give_the_expected_counts(shared, folder):
    found, expected = counts(shared, folder)
    assert found == expected


def seen(text):
    """QTI holds XHTML alone, so texts are compared by what they show."""
    return (text and "".join(as_plain(text).split())) or None


def gist(item):
    question = item.question
    options = [(seen(each.text), each.correct, seen(each.feedback)) for each in question.options]
    trials = [way(form) for form in question.accepted for way in (str, str.upper, "y{}".format)]
    trials += [f"{end + step:.17e}" for span in question.spans for end in (span.low, span.high) for step in (-1, 0, 1)]
    return item.id, item.topic, question.kind, seen(question.text), seen(question.feedback), options, trials


def fit_for_qti(bank):
    options = [[seen(each.text) for each in item.question.options] for item in bank]
    distinct = all(all(texts) and len(set(texts)) == len(texts) for texts in options)
    single = [item.question for item in bank if item.question.kind == "single_choice"]
    markable = not any(all(option.correct for option in question.options) for question in single)
    return distinct and markable and all(seen(item.question.text) for item in bank)


@given(banks(rich=True).filter(fit_for_qti))
@settings(max_examples=100)
def test_a_round_trip_keeps_wording_and_marking(tmp_path_factory, bank):
    back, _ = round_trip(bank, tmp_path_factory.mktemp("trip") / "bank.zip")
    assert not back.skipped
    for before, after in zip(bank, back, strict=True):
        assert gist(before)[:-1] == gist(after)[:-1]
        assert right(before.question, *gist(before)[-1]) == right(after.question, *gist(before)[-1])
        assert before.question.shuffle == after.question.shuffle


def test_a_round_trip_keeps_passages_media_direction_and_formulas(tmp_path):
    passage = Text('<p dir="rtl">שלום <u>x</u></p><img src="é.png" alt="A map">', "html")
    text = Text(
        r'\(x^2\) <u dir="rtl">u</u><math><mi>y</mi></math><audio src="a.mp3"></audio><script>bad()</script>', "html"
    )
    first = Item("007", Question("single_choice", text, OPTIONS, passage=passage), "a/b")
    second = Item("b c", Question("numeric", Text("How far?"), spans=(Span(0.1, 0.3),), passage=passage))
    bank = Bank((first, second), media={"é.png": PNG, "a.mp3": b"ID3"})
    back, losses = round_trip(bank, tmp_path / "bank.zip")
    assert (back.ids, back.media, back.notes, losses) == (bank.ids, bank.media, (), "")
    assert (back.items[0].question.options, back.items[1].question.spans) == (OPTIONS, (Span(0.1, 0.3),))
    for before, after in zip(first.question.texts(), back.items[0].question.texts(), strict=True):
        assert as_html(before, str) == as_html(after, str)
    with ZipFile(tmp_path / "bank.zip") as archive:
        named = etree.fromstring(archive.read("imsmanifest.xml")).xpath("//@href")
        assert {name.replace("%C3%A9", "é") for name in named} | {"imsmanifest.xml"} == set(archive.namelist())
        assert sum("passage" in name for name in archive.namelist()) == 1
        assert not re.search(b"<(script|audio|u)\\b| dir=", archive.read("item1.xml"))


@pytest.mark.parametrize("name", ["out.zip", "out.csv", "out.xml"])
def test_an_open_range_can_be_saved(tmp_path, name):
    back, _ = round_trip(read(tmp_path, quiz(old_item(blank("Decimal"), when(var(5, "vargt"))))), tmp_path / name)
    assert right(back.items[0].question, "5", "5.001", "1e200") == [False, True, True]


def test_what_qti_cannot_hold_is_reported(tmp_path):
    question = Question("numeric", Text('\x01<img src="x.png">', "html"), spans=(Span(1, 1),), units=(Unit("m"),))
    _, losses = round_trip(Bank((Item("a", question, b=1.0), Item("bare"))), tmp_path / "bank.zip")
    assert all(word in losses for word in ("units", "parameters", "bare", "control characters", "missing"))
    with pytest.raises(UserError, match="no questions"):
        write_bank(Bank.of(2), tmp_path / "bank.zip")


@given(st.sampled_from(SAMPLES).flatmap(damaged))
def test_damaged_bytes_give_a_message(tmp_path_factory, data):
    assert survives(tmp_path_factory.mktemp("damage"), "bank.xml", data)


@given(st.sampled_from(SAMPLES), st.randoms(use_true_random=False))
@settings(max_examples=300)
def test_well_formed_nonsense_gives_a_message(tmp_path_factory, sample, random):
    root = etree.fromstring(sample)
    for _ in range(3):
        element, other = (random.choice(list(root.iter())[1:] or [root]) for _ in range(2))
        junk = random.choice(["", "nan", "-1", "1e999", "x", "multiple", "0 0"])
        change = random.choice(["text", "attribute", "rename", "empty"])
        if change == "text":
            element.text = junk
        elif change == "attribute":
            element.set(random.choice(element.keys() or ["a"]), junk)
        elif change == "rename":
            element.tag = other.tag
        else:
            del element[:1]
    assert survives(tmp_path_factory.mktemp("nonsense"), "bank.xml", etree.tostring(root))


def test_a_loose_file_reads_only_its_own_folder(tmp_path):
    (inner := tmp_path / "inner").mkdir()
    for folder in tmp_path, inner:
        (folder / "item.xml").write_text(GOOD)
    addresses = "item.xml", "../item.xml", (tmp_path / "item.xml").as_posix()
    resources = "".join(f'<resource type="imsqti_item_xmlv2p1" href="{address}"/>' for address in addresses)
    bank = read(inner, f"<manifest><resources>{resources}</resources></manifest>")
    assert (len(bank), said(bank.skipped).count("missing")) == (1, 2)


def test_sections_that_name_each_other_end(tmp_path):
    section = '<assessmentSection><assessmentSectionRef href="s.xml"/><assessmentItemRef href="i.xml"/>'
    assert len(read(tmp_path, {"s.xml": section + "</assessmentSection>", "i.xml": GOOD})) == 1


def test_too_many_items_are_refused_before_any_is_read(tmp_path):
    with pytest.raises(UserError, match="20,000 items"):
        read(tmp_path, quiz("<item/>" * 20_001))
    with pytest.raises(UserError, match="20,000 items"):
        read_bank(zipped(tmp_path / "many.zip", {f"{n}.xml": "<assessmentItem " for n in range(20_001)}))


def test_other_xml_is_named(tmp_path):
    with pytest.raises(UserError, match="begins with <html>"):
        read(tmp_path, "<html/>")
