from dataclasses import replace

import pytest
from hypothesis import given, settings
from moodle_banks import PNG, banks, counts, damaged, read_text, right, round_trip, said, survives

from tailorcat.bank import Bank, Item
from tailorcat.content import Option, Question, Span, Text, Unit
from tailorcat.errors import UserError
from tailorcat.formats.writing import write_bank
from tailorcat.questions.render import media_names

SAMPLE = r"""// A quiz.
$CATEGORY: $course$/top/Science/I//O

// [id:sci-1] [tag:easy]
::Métal::Which is a métal?{
    ~wood#It burns.
    // A comment among the answers.
    =iron # Yes\: Fe.
    ~%50%steel
    ####[markdown]See *metals*.
}

::primes::Which are prime?{~%50%2 ~%-100%4 ~%50%5}

Ice sinks.{F#It floats.#Right.}

$CATEGORY: Words
Ash is {=grey =gray =%50%silver} in colour.

A tenth of three?{#0.3:0.1}
"""


@pytest.fixture
def read(tmp_path):
    return lambda text: read_text(tmp_path, "q.gift", text + "\n\nA sound one.{T}")


def test_every_kind(tmp_path):
    bank = read_text(tmp_path, "q.gift", SAMPLE)
    assert bank.ids == ("sci-1", "primes", "3", "4", "5")
    assert [item.topic for item in bank] == ["Science/I/O"] * 3 + ["Words"] * 2
    metal, primes, ice, ash, tenth = (item.question for item in bank)
    options = Option(Text("wood"), False, Text("It burns.")), Option(Text("iron"), True, Text("Yes: Fe."))
    general = Text("See *metals*.", "markdown")
    assert metal == Question(
        "single_choice", Text("Which is a métal?"), (*options, Option(Text("steel"))), feedback=general
    )
    assert right(primes, [0, 2], [0], [0, 1, 2]) == [True, False, False]
    assert ice.options == (Option(Text("True"), False, Text("It floats.")), Option(Text("False"), True, Text("Right.")))
    assert (ash.text.source, ash.accepted) == ("Ash is _____ in colour.", ("grey", "gray"))
    assert tenth.spans == (Span(0.2, 0.4),)
    assert [note.where for note in bank.notes] == ["line 5", "line 13", "line 18"]
    assert "'steel' (50%)" in bank.notes[0].reason


@pytest.mark.parametrize("name", ["q.gift", "q.TXT"])
@pytest.mark.parametrize(("ending", "encoding"), [("\r\n", "utf-8-sig"), ("\r", "utf-8"), (" \n", "utf-16")])
def test_however_it_was_saved(tmp_path, name, ending, encoding):
    saved = SAMPLE.replace("\n", ending).encode(encoding)
    assert read_text(tmp_path, name, saved) == read_text(tmp_path, "clean.gift", SAMPLE)


def test_a_table_saved_as_txt_is_still_a_table(tmp_path):
    bank = read_text(tmp_path, "q.txt", "Sets\ntext\tA\tB\tanswer\nWhich holds T?\t{T}\t{F}\tA\n")
    assert [option.text.source for option in bank.items[0].question.options] == ["{T}", "{F}"]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("Is a < b in List<T>?", Text("Is a < b in List<T>?")),
        ("<br>", Text("<br>")),
        ("H<sub>2</sub>O\nis wet", Text("H<sub>2</sub>O<br>is wet", "html")),
        ("<p>a</p>\n<pre>b\nc</pre>", Text("<p>a</p>\n<pre>b\nc</pre>", "html")),
        ("a &lt; b", Text("a &lt; b", "html")),
        ("[plain]<b>a</b>", Text("<b>a</b>")),
        ("[html]a\\nb", Text("a\nb", "html")),
        ("[1] a", Text("[1] a")),
        (r"\(\frac\{1\}\{2\} \\neq 1\)", Text(r"\(\frac{1}{2} \neq 1\)")),
    ],
)
def test_markup(read, source, text):
    assert read(source + "{T}").items[0].question.text == text


def test_options_take_the_format_of_their_question(read):
    options = read("[markdown]?{=*a* ~[plain]*b*}").items[0].question.options
    assert [option.text.markup for option in options] == ["markdown", "plain"]


@pytest.mark.parametrize(
    ("answers", "accepted", "refused"),
    [
        ("=*fuel*air* =%0%*", ["Fuel and air", "fuelair"], ["air and fuel"]),
        (r"=2\*3", ["2*3"], ["2+3"]),
        (r"=2\*3 =six*", ["2*3", "six!"], ["2+3"]),
        ("Paris", ["paris"], ["Rome"]),
        ("=%0%Rome =Paris", ["paris"], ["Rome"]),
        ("#-5..-1", ["-5", "-1"], ["0"]),
        ("#=1 =3:0.5 =%50%2:2 ~#No", ["1", "3.5"], ["2"]),
        ("#0,5", ["1/2"], ["5"]),
        ("#1e3", ["1000"], ["1"]),
        ("true", [[0]], [[1]]),
        ("=%50%a =%50%b ~c", [[0, 1]], [[0]]),
        ("=a =b ~c", [[0], [1]], [[2]]),
    ],
)
def test_marking(read, answers, accepted, refused):
    question = read(f"?{{{answers}}}").items[0].question
    assert right(question, *accepted, *refused) == [True] * len(accepted) + [False] * len(refused)


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("Discuss.{}", "essay"),
        ("Discuss.{####Well done.}", "essay"),
        ("Pair.{=a -> 1 =b -> 2}", "matching"),
        ("?{=a ~b", "do not pair"),
        ("One{T}\nTwo{F}", "blank line between"),
        (r"\frac{1}{2}?{T}", r"write \{"),
        ("?{~a ~b}", "no key"),
        ("?{=%50%a}", "no answer has full credit"),
        ("?{=a ~a}", "identical"),
        ("?{#ten}", "'ten' is not a number"),
        ("?{#1,000}", "two ways"),
        ("?{#1e999}", "not a number"),
        ("?{#}", "no key"),
        ("?{#*}", "any number"),
        ("?{=*}", "any answer"),
        ("?{=%0%*not* =*wet*}", "overrides"),
        ("?{#=%0%5 =1..9}", "overrides"),
        ("{T}", "no question text"),
        pytest.param("?{" + "=a" * 501 + "}", "limit of 500", id="many"),
    ],
)
def test_a_faulty_question_is_listed_and_the_rest_are_kept(read, source, reason):
    bank = read("\n// A comment\n" + source)
    assert len(bank) == 1
    assert [skip.where for skip in bank.skipped] == ["line 3"]
    assert reason in bank.skipped[0].reason


@pytest.mark.parametrize(
    ("source", "note"),
    [
        ("Read this.\n\nDiscuss.{}\n\nWas it long?{T}", "line 5: It follows the description at line 1"),
        ("?{\n=right\n~wrong#as 2+2=4\n}", r"write \="),
        (r"\(a \neq b\){T}", r"write \\neq"),
        ("?{=2*3}", "* stands for any characters in 2*3"),
        ("?{=a#Good}", "typed answers is not kept, at line 1"),
        ('[html]<img src\\="gone.png">{T}', "'gone.png' is missing"),
    ],
)
def test_notes(read, source, note):
    assert note in said(read(source).notes)


def test_shared_titles_get_ids_that_no_other_question_has(read):
    bank = read("::a::One{T}\n::a::Two{T}\n::a-2::Three{T}\n::5::Four{T}")
    assert bank.ids == ("a", "a-3", "a-2", "5", "5-2")
    assert said(bank.notes) == "line 2: It repeats the id 'a', so its id is 'a-3'."


def test_pictures_come_from_beside_the_file_and_are_written_into_it(tmp_path, read):
    (tmp_path / "my cat.png").write_bytes(PNG)
    bank = read('[html]<img src\\="@@PLUGINFILE@@/my%20cat.png" alt\\="A cat">{=a ~[markdown]![b](my%20cat.png)}')
    assert bank.items[0].question.text.source == '<img src="my_cat.png" alt="A cat">'
    again, losses = round_trip(bank, tmp_path / "out.gift")
    question = again.items[0].question
    for text in question.text, question.options[1].text:
        assert [again.media[name] for name in media_names(text)] == [PNG]
    assert "without their file names" in losses


def test_what_is_written(tmp_path):
    options = Option(Text("x = 1"), True, Text("Yes")), Option(Text("<i>y</i>", "html"))
    write_bank(Bank((Item("q:1", Question("single_choice", Text("A\n{b}"), options), "Sums"),)), tmp_path / "q.gift")
    lines = ["$CATEGORY: $course$/top/Sums", "", r"::q\:1::A\n\{b\}{", "\t=x \\= 1#Yes", "\t~[html]<i>y</i>", "}"]
    assert (tmp_path / "q.gift").read_text().splitlines() == lines


def test_losses_are_named(tmp_path):
    options = Option(Text("a"), True), Option(Text("b"))
    items = (
        Item("fixed", Question("single_choice", Text("?"), options, shuffle=False)),
        Item("cased", Question("short_answer", Text("?"), accepted=("pH",), case_sensitive=True)),
        Item("metres", Question("numeric", Text("Far?"), spans=(Span(1, 1),), units=(Unit("m"),))),
    )
    bank, losses = round_trip(Bank(items), tmp_path / "q.gift")
    assert bank.items[0].question == replace(items[0].question, shuffle=True)
    assert all(loss in losses for loss in ("shuffled: fixed", "forgiven: cased", "understood: metres"))


@settings(max_examples=120)
@given(banks(rich=False))
def test_round_trip(tmp_path_factory, bank):
    assert round_trip(bank, tmp_path_factory.getbasetemp() / "trip.gift")[0] == bank


@settings(max_examples=100)
@given(damaged(SAMPLE))
def test_damage(tmp_path_factory, data):
    assert survives(tmp_path_factory.getbasetemp(), "damaged.gift", data)


def test_too_many_questions(read):
    with pytest.raises(UserError, match="limit of 20,000 items"):
        read("x\n\n" * 20_001)


def test_public_samples(shared):
    found, expected = counts(shared, "gift")
    assert found == expected


def test_empty_options_are_dropped_and_cloze_is_not_taken_for_options(read):
    bank = read("One?{~a ~=b ~}\n\nTwo {1:MC:~a~=b}.\n\nThree {1:SA:=b}.\n\nFour?{~a =#b}")
    assert [(option.text.source, option.correct) for option in bank.items[0].question.options] == [
        ("a", False),
        ("b", True),
    ]
    assert ["cloze" in remark.reason for remark in bank.skipped] == [True, True, False]
    assert "right option is empty" in bank.skipped[2].reason
