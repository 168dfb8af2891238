import pytest
from moodle_banks import right, said
from qti_files import PNG, blank, keys, labels, material, old_item, only, quiz, read, var, when

from tailorcat.content import Span, Text

A_IS_RIGHT = when(var("a"))


@pytest.mark.parametrize(
    ("cardinality", "conditions", "key", "note"),
    [
        ("Single", when(var("b")), "B", ""),
        ("Single", when(var("a"), 0) + when(var("c"), 10), "C", ""),
        ("Single", when(var("a"), 25) + when(var("b")), "B", "partial credit for 'A' (25%)"),
        ("Single", when(f"<not>{var('a')}</not>", 0) + when("<other/>", 1), "A", ""),
        ("Single", when(var("a"), more='continue="Yes"') + when("<other/>", 0), "A", ""),
        ("Single", when(f"<or>{var('a')}{var('c')}</or>"), "AC", "each of these is marked right"),
        ("Multiple", when(f"<and>{var('a')}<not>{var('b')}</not>{var('c')}</and>"), "AC", ""),
        ("Multiple", when(var("a")) + when(var("c")), "AC", "near miss"),
        ("Multiple", when(f"{var('b')}<not>{var('a')}{var('c')}</not>", 1, "Add"), "B", ""),
        (
            "Multiple",
            "".join(when(var(n), s, "Add") for n, s in zip("abc", (1, -1, 1), strict=True)),
            "AC",
            "near miss",
        ),
    ],
)
def test_the_key_is_what_the_conditions_reward_most(tmp_path, cardinality, conditions, key, note):
    bank = read(tmp_path, quiz(old_item(labels(cardinality), conditions)))
    assert keys(bank.items[0].question) == list(key)
    assert note in said(bank.notes) if note else not bank.notes


def test_d2l_counts_right_and_wrong_choices(tmp_path):
    counted = zip("abc", ("Correct", "Incorrect", "Correct"), strict=True)
    rules = "".join(when(var(n), 1, f'Add" varname="D2L_{count}') for n, count in counted)
    rules += '<respcondition><setvar varname="que_score" action="Set">D2L_Correct</setvar></respcondition>'
    assert keys(only(tmp_path, quiz(old_item(labels("Multiple"), rules)))) == ["A", "C"]


def test_blackboard_pools(tmp_path):
    picture = '<img src="@X@EmbeddedFile.requestUrlStub@X@bbcswebdav/xid-12_1" alt="a map">'
    ranged = var(1.5, "vargte") + var(2.5, "varlte") + var(2)
    pool = quiz(
        old_item(labels(), when(var("b"), "SCORE.max") + when("<other/>", 0), picture, "one"),
        old_item(blank("Decimal"), when(ranged, None, shows="correct") + when("<other/>", 0), ident="two"),
    )
    files = {"csfiles/home_dir/map__xid-12_1.png": PNG, "csfiles/home_dir/map__xid-12_1.png.xml": "<lom/>"}
    bank = read(tmp_path, {"imsmanifest.xml": "<manifest/>", "res1.dat": pool, "res2.dat": b"\0", **files})
    assert keys(bank.items[0].question) == ["B"]
    assert bank.items[1].question.spans == (Span(1.5, 2.5),)
    assert list(bank.media.values()) == [PNG]
    assert not bank.skipped


def test_blackboard_ultra_marks_a_single_choice_with_a_switch(tmp_path):
    switch = '<setvar variablename="single_correct_answer">true</setvar></respcondition>'
    question = only(tmp_path, quiz(old_item(labels("Multiple"), A_IS_RIGHT.replace("</respcondition>", switch))))
    assert (question.kind, keys(question)) == ("single_choice", ["A"])


def test_typed_answers(tmp_path):
    def question(response, conditions):
        return only(tmp_path, quiz(old_item(response, conditions)))

    listed = question(blank(), when(var("Oslo") + var("a*b")))
    assert (listed.text, right(listed, "OSLO", "a*b", "axb")) == (Text("Which?"), [True, True, False])
    assert right(question(blank(), when(var("Co", more='case="Yes"'))), "Co", "CO") == [True, False]
    assert right(question(blank(), when(var("sun", "varsubstring"))), "the Sun is", "moon") == [True, False]
    half_open = question(blank("Decimal"), when(f"<and>{var(1.5, 'vargt')}{var(2.5, 'varlte')}</and>"))
    assert right(half_open, "1.5", "1.5001", "2.5", "2.51") == [False, True, True, False]
    holed = question(blank("Decimal"), when(var(5), 0) + when(var(0, "vargte")))
    assert right(holed, "-1", "0", "5", "1e9") == [False, True, False, True]


@pytest.mark.parametrize(
    ("item", "reason"),
    [
        (old_item(labels(), when(var("z"))), "key 'z' is not one of its options"),
        (old_item(labels(), ""), "no key"),
        (old_item(labels(), when("<other/>")), "accepts every option"),
        (old_item(labels(names="aab"), A_IS_RIGHT), "same identifier"),
        (old_item(labels("Ordered"), A_IS_RIGHT), "ordering"),
        (old_item(labels() * 2, A_IS_RIGHT), "several answers"),
        (old_item(labels(), A_IS_RIGHT, question_type="fill_in_multiple_blanks_question"), "multiple blanks"),
        (old_item(blank(), "", question_type="essay_question"), "essay"),
        (old_item(blank(), when(var("a", "varinside"))), "<varinside>"),
        (old_item(blank("Decimal"), when(var("many"))), "'many' is not a number"),
        ("<section><selection_ordering><sourcebank_ref>b1</sourcebank_ref></selection_ordering></section>", "'b1'"),
    ],
)
def test_what_cannot_be_marked_is_listed_and_the_rest_is_read(tmp_path, item, reason):
    bank = read(tmp_path, quiz("\n", item, old_item(labels(), A_IS_RIGHT, ident="good")))
    assert bank.ids == ("good",)
    assert reason in said(bank.skipped)
    assert bank.skipped[0].where == "line 2"


def test_feedback_shuffling_and_topics(tmp_path):
    rules = when("<other/>", None, more='continue="Yes"', shows="all") + when(var("b"), None, shows="b") + A_IS_RIGHT
    after = "".join(f'<itemfeedback ident="{n}">{material(f"For {n}")}</itemfeedback>' for n in ("all", "b", "none"))
    response = labels(shuffle="Yes").replace('ident="c"', 'ident="c" rshuffle="No"')
    group = f'<section title="Rivers">{old_item(response, rules, after=after)}</section>'
    bank = read(tmp_path, quiz(group, old_item(labels(), A_IS_RIGHT, "And?", "loose")))
    first, second = (item.question for item in bank)
    assert [item.topic for item in bank] == ["Rivers", "Quiz"]
    assert (first.feedback, [each.feedback for each in first.options]) == (Text("For all"), [None, Text("For b"), None])
    assert (first.shuffle, second.shuffle, first.options[2].pinned) == (True, False, True)
    assert "Feedback" in said(bank.notes)


def test_descriptions_and_stimuli(tmp_path):
    story = old_item("", "", "A story.", "story", question_type="text_only_question")
    bank = read(tmp_path, quiz(story, old_item(labels(), A_IS_RIGHT)))
    assert "A story." in said(bank.skipped)
    assert "follows the description" in said(bank.notes)
    linked = old_item(labels(), A_IS_RIGHT, more='parent_stimulus_item_ident="story"')
    assert only(tmp_path, quiz(story, linked)).passage == Text("A story.")


def test_a_canvas_course_gives_each_question_once_with_its_pictures_and_formulas(tmp_path):
    text = (
        '<img src="%24IMS-CC-FILEBASE%24/My%20Media/a.png?canvas_download=1" alt="A cell"><img src="gone.png">'
        '<img class="equation_image" src="/equation_images/x" data-equation-content="x &lt; \\pi" alt="a > b">'
        '<img class="equation_image" src="https://example.org/equation_images/y%255E2">'
    )
    banked = [old_item(labels(), A_IS_RIGHT, name, name) for name in ("copy", "spare")]
    bank = read(
        tmp_path,
        {
            "z/assessment_qti.xml": quiz(banked[0]),
            "z/assessment_meta.xml": '<quiz xmlns="c" identifier="z"><shuffle_answers>true</shuffle_answers></quiz>',
            "non_cc_assessments/z.xml.qti": quiz(
                old_item(labels(), A_IS_RIGHT, text, assessment_question_identifierref="copy")
            ),
            "non_cc_assessments/b.xml.qti": quiz(*banked, ident="b").replace("assessment", "objectbank"),
            "web_resources/My Media/a.png": PNG,
        },
    )
    assert (bank.ids, bank.media) == (("q", "spare"), {"a.png": PNG})
    question = bank.items[0].question
    assert question.text.source == r'<img src="a.png" alt="A cell"><img src="gone.png">\(x &lt; \pi\)\(y^2\)'
    assert question.shuffle
    assert "'gone.png' is missing" in said(bank.notes)


def test_pictures_and_sounds_as_material(tmp_path):
    (tmp_path / "a.mp3").write_bytes(b"ID3")
    shown = '<material><matimage imagtype="image/png" label="A dot">iVBORw0KGgo=</matimage><mataudio uri="a.mp3"/>'
    bank = read(tmp_path, quiz(old_item(f"{shown}</material>{labels()}", A_IS_RIGHT)))
    assert bank.media == {"media.png": PNG, "a.mp3": b"ID3"}
    assert 'alt="A dot"' in bank.items[0].question.text.source
