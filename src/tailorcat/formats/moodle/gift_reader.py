"""GIFT, read as Moodle's importer reads it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from tailorcat.bank import Bank
from tailorcat.content import Question, Span, Text
from tailorcat.formats.check import Faulty
from tailorcat.formats.media import Fetch
from tailorcat.formats.moodle import answers
from tailorcat.formats.moodle.answers import Answer
from tailorcat.formats.moodle.listing import TYPED_FEEDBACK, Listing, unmarkable
from tailorcat.formats.moodle.texts import AUTO, EMBEDDED, lines_of, text_in, topic_of, unless_empty

# While a question is cut up, each escaped character is held as a lone surrogate, which no decoded text contains.
_HELD = {f"\\{sign}": chr(0xD800 + place) for place, sign in enumerate("\\:#={}~n")}
_RELEASED = {held: "\n" if escape == "\\n" else escape[1] for escape, held in _HELD.items()}
_ESCAPE = re.compile(r"\\[\\:#={}~n]")
_CUT_COMMAND = re.compile(_HELD["\\n"] + r"(?:eq|e|u|abla|ot|otin|eg|leq|geq)(?![^\W_])")

_CATEGORY = re.compile(r"\$CATEGORY:(.*)", re.IGNORECASE)
_ID = re.compile(r"\[id:((?:\\\]|[^\]\n]){1,200})\]")
_FORMAT = re.compile(r"\s*\[(moodle|html|plain|markdown)\]")
_WEIGHT = re.compile(r"\s*%(-?[0-9]{1,3}(?:[.,][0-9]*)?)%")
_MARKER = re.compile("([=~])")
_CLOZE = re.compile(r"[0-9]*:(?:MULTICHOICE|MULTIRESPONSE|SHORTANSWER|NUMERICAL|MC|MR|SA|MW|NM)[A-Z_]*:")
_TRUTH = {"T": True, "TRUE": True, "F": False, "FALSE": False}


@dataclass
class _Block:
    line: int = 0
    lines: list[str] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)


def read_gift(text: str, name: str, fetch: Fetch) -> Bank:
    """`fetch` finds the pictures and sounds that the questions name."""
    listing = Listing(name)
    for block in _blocks(text):
        if category := _CATEGORY.match(block.lines[0].strip()):
            listing.topic = topic_of(category[1])
            continue
        title, body = _titled(_ESCAPE.sub(lambda found: _HELD[found[0]], "\n".join(block.lines).strip()))
        if given := _ID.search("\n".join(block.comments)):
            title = given[1].replace("\\]", "]").strip()
        reader = _Reader(listing, fetch, body)
        if "{" in body or "}" in body:
            listing.add(f"line {block.line}", title, reader.question)
        else:
            listing.describe(f"line {block.line}", reader.text(body))
    return listing.bank()


def _blocks(text: str) -> Iterator[_Block]:
    """A blank line ends a question. So does a category, or a title after closed answers: both are unmistakable."""
    block = _Block()
    comments: list[str] = []
    for number, line in enumerate([*lines_of(text), ""], 1):
        bare = line.strip()
        if bare.startswith("//"):
            comments.append(bare)
            continue
        if block.lines and (not bare or _starts_anew(bare, block.lines[-1].strip())):
            yield block
            block = _Block()
        if bare:
            block.line = block.line or number
            block.lines.append(line)
            block.comments += comments
        comments = []


def _starts_anew(line: str, previous: str) -> bool:
    if _CATEGORY.match(line) or _CATEGORY.match(previous):
        return True
    return line.startswith("::") and previous.endswith("}") and not previous.endswith("\\}")


def _titled(block: str) -> tuple[str, str]:
    if not block.startswith("::"):
        return "", block
    title, closed, body = block[2:].partition("::")
    return (_released(title).strip(), body.strip()) if closed else ("", title)


def _released(held: str) -> str:
    for holder, sign in () if held.isascii() else _RELEASED.items():
        held = held.replace(holder, sign)
    return held


def _without_format(held: str, default: str) -> tuple[str, str]:
    if tag := _FORMAT.match(held):
        return _released(held[tag.end() :]), AUTO if tag[1] == "moodle" else tag[1]
    return _released(held), default


def _parts(body: str) -> tuple[str, str]:
    """The question's text, with a blank where the answers stood inside it, and what stood between the braces."""
    before, opened, rest = body.partition("{")
    inside, closed, after = rest.partition("}")
    if not (opened and closed) or "}" in before:
        raise Faulty("Its braces do not pair up. Put the answers between { and }, with no blank line in the question.")
    if "{" in rest or "}" in after:
        raise Faulty(
            "It has more than one pair of braces. Leave a blank line between questions, give each one set of "
            "answers, and write \\{ and \\} for braces in the text."
        )
    return (f"{before}_____{after}" if after else before), inside.strip()


def _span(answer: str) -> Span:
    low, ranged, high = answer.partition("..")
    if ranged and not high.startswith("."):
        return Span(*sorted(float(answers.number(end, "answer")) for end in (low, high)))
    centre, _, tolerance = answer.partition(":")
    return answers.span_around(centre or "*", tolerance)


class _Reader:
    """Reads one question, whose format is the default for its answers and feedback."""

    def __init__(self, listing: Listing, fetch: Fetch, body: str) -> None:
        self._listing, self._fetch, self._body = listing, fetch, body
        self._format = _without_format(body[:20], AUTO)[1]

    def text(self, held: str) -> Text:
        return text_in(*_without_format(held, self._format))

    def question(self) -> Question:
        body = self._body
        stem, inside = _parts(body)
        key, separator, general = inside.rpartition("####")
        question = self._keyed(self._shown(stem), key.strip() if separator else inside)
        if _CUT_COMMAND.search(body) and ("\\(" in body or "$" in body):
            self._listing.notes.append("In GIFT \\n is a line break. For a command such as \\neq, write \\\\neq.")
        return replace(question, feedback=self._feedback(general)) if separator else question

    def _shown(self, held: str) -> Text:
        return self._listing.adopt(self.text(held), lambda name: self._fetch(name.removeprefix(EMBEDDED)))

    def _feedback(self, held: str) -> Text | None:
        return unless_empty(self._shown(held)) if held else None

    def _keyed(self, text: Text, key: str) -> Question:
        notes = self._listing.notes
        if not key:
            raise unmarkable("essay")
        if _CLOZE.match(key):
            raise unmarkable("cloze (embedded answers)")
        if key.startswith("#"):
            found = self._typed(key[1:])
            found = [answer for answer in found if answer.text.source or not answer.full]
            return answers.numeric(text, found, [_span(answer.text.source) for answer in found], notes)
        if "~" in key:
            return self._choice(text, key)
        word, if_wrong, if_right = [*key.split("#", 2), "", ""][:3]
        if (truth := _TRUTH.get(word.strip().upper())) is not None and ("=" not in key or word.isupper()):
            if_true, if_false = (if_right, if_wrong) if truth else (if_wrong, if_right)
            return answers.true_false(text, truth, self._feedback(if_true), self._feedback(if_false))
        if "=" in key and "->" in key and not _WEIGHT.match(key.removeprefix("=")):
            raise unmarkable("matching")
        return answers.short_answer(text, self._typed(key), False, notes)

    def _choice(self, text: Text, key: str) -> Question:
        pieces = self._pieces(key, unmarked="~")
        found = [Answer(self._shown(words), percent, self._feedback(said)) for _, percent, words, said in pieces]
        if any(marker == "=" and percent >= 100 for marker, percent, _, _ in pieces):
            return answers.single_choice(text, found, self._listing.notes)
        return answers.multiple_response(text, found, self._listing.notes)

    def _typed(self, key: str) -> list[Answer]:
        pieces = self._pieces(key, unmarked="=")
        if any(said.strip() for *_, said in pieces):
            self._listing.lose(TYPED_FEEDBACK)
        return [Answer(Text(_without_format(words, AUTO)[0].strip()), percent) for _, percent, words, _ in pieces]

    def _pieces(self, key: str, unmarked: str) -> list[tuple[str, float, str, str]]:
        """Each answer's marker, percent, text and feedback. The first needs no marker."""
        first, *rest = _MARKER.split(key)
        parts = [unmarked, first, *rest] if first.strip() else rest
        markers = parts[::2]
        answers.check_count(markers)
        if 1 < sum(line.lstrip().startswith(("=", "~")) for line in key.split("\n")) < len(rest) // 2:
            self._listing.notes.append(
                "An = or ~ within a line starts another answer, as in Moodle. If it is text, write \\= or \\~."
            )
        pieces = []
        for marker, part in zip(markers, parts[1::2], strict=True):
            percent = 100.0 if marker == "=" else 0.0
            if weight := _WEIGHT.match(part):
                percent, part = float(weight[1].replace(",", ".")), part[weight.end() :]
            words, _, said = part.partition("#")
            pieces.append((marker, percent, words, said))
        return pieces
