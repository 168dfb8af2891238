"""What the tests of GIFT, Aiken and Moodle XML share."""

import csv
from collections import Counter

from hypothesis import strategies as st

from tailorcat import read_bank
from tailorcat.bank import Bank, Item
from tailorcat.content import Option, Question, Span, Text, Unit
from tailorcat.errors import UserError
from tailorcat.formats.writing import write_bank
from tailorcat.questions.marking import mark

PNG = b"\x89PNG\r\n\x1a\n"
KINDS = ("single_choice", "multiple_response", "true_false", "short_answer", "numeric")
_SIGNS = [*"ab é中ש\\:#={}~%*[]<>&/'\"\n", "::", "####", "\\n", "->", "[html]", "%50%", "]]>", "&amp;", "//", "\n\n"]
WORDS = st.lists(st.sampled_from(_SIGNS), min_size=1, max_size=6).map("".join).map(str.strip).filter(bool)
LINES = WORDS.map(lambda words: " ".join(words.split()))
TEXTS = st.builds(Text, WORDS, st.sampled_from(["plain", "markdown", "html"]))
FEEDBACK = st.none() | TEXTS
NUMBERS = st.floats(-1e299, 1e299) | st.integers(-99, 99).map(lambda tenths: tenths / 10)


@st.composite
def questions(draw, *, rich):
    """`rich` adds what Moodle XML holds and GIFT does not."""
    kind = draw(st.sampled_from(KINDS))
    parts = {}
    if kind == "numeric":
        parts["spans"] = tuple(Span(*sorted(draw(st.tuples(NUMBERS, NUMBERS)))) for _ in range(draw(st.integers(1, 2))))
        parts["units"] = tuple(draw(st.lists(st.builds(Unit, LINES, st.floats(1e-9, 1e9)), max_size=2 * rich)))
    elif kind == "short_answer":
        forms = tuple(draw(st.lists(LINES, min_size=1, max_size=3)))
        wild = draw(st.booleans())
        forms = tuple(f"*x{form}" for form in forms) if wild else forms
        parts = {"accepted": forms, "wildcards": wild, "case_sensitive": rich and draw(st.booleans())}
    elif kind == "true_false":
        truth = draw(st.booleans())
        options = Option(Text("True"), truth, draw(FEEDBACK)), Option(Text("False"), not truth, draw(FEEDBACK))
        parts = {"options": options, "shuffle": False}
    else:
        texts = draw(st.lists(TEXTS, min_size=2, max_size=4, unique_by=lambda text: "".join(text.source.split())))
        keys = draw(st.sets(st.sampled_from(range(len(texts))), min_size=1))
        options = tuple(Option(text, place in keys, draw(FEEDBACK)) for place, text in enumerate(texts))
        parts = {"options": options, "shuffle": not rich or draw(st.booleans())}
    return Question(kind, draw(TEXTS), feedback=draw(FEEDBACK), **parts)


def banks(*, rich):
    items = st.builds(Item, LINES, questions(rich=rich), st.sampled_from(["", "top", "a/b"]) | LINES)
    return st.lists(items, min_size=1, max_size=3, unique_by=lambda item: item.id).map(lambda all: Bank(tuple(all)))


@st.composite
def damaged(draw, sample):
    data = sample.encode()
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(data)))
        junk = draw(WORDS.map(str.encode) | st.binary(max_size=3) | st.sampled_from([b"1e999", b"nan", b"-", b".."]))
        data = data[:start] + junk + data[start + draw(st.integers(0, 12)) :]
    return data


def read_text(folder, name, text, **options):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_bank(folder / name, **options)


def survives(folder, name, data):
    """Either a message, or questions that can all be answered rightly."""
    try:
        bank = read_text(folder, name, data)
    except UserError as error:
        return name in str(error)
    keyed = (item.question for item in bank if item.question)
    return all(each.spans or each.accepted or any(option.correct for option in each.options) for each in keyed)


def round_trip(bank, path):
    losses = write_bank(bank, path)
    return read_bank(path), " ".join(loss.reason for loss in losses)


def right(question, *responses):
    return [mark(question, response).correct for response in responses]


def said(remarks):
    return " ".join(f"{remark.where}: {remark.reason}" for remark in remarks)


def counts(shared, folder):
    """The counts read and the counts expected, for each public sample."""
    with (shared / "formats" / "EXPECTED.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["file"].startswith(f"{folder}/")]
    assert rows
    found, expected = {}, {}
    for row in rows:
        bank = read_bank(shared / "formats" / row["file"])
        kinds = Counter(item.question.kind for item in bank)
        malformed = 3 * ("errors" in row["file"])
        found[row["file"]] = [*(kinds[kind] for kind in KINDS), len(bank.skipped)]
        expected[row["file"]] = [*(int(row[kind]) for kind in KINDS), int(row["other"]) + malformed]
    return found, expected
