"""Moodle XML, read as Moodle's importer reads it."""

import base64
import html
from dataclasses import replace
from urllib.parse import quote

from lxml import etree

from tailorcat.bank import Bank
from tailorcat.content import Option, Question, Text, Unit
from tailorcat.formats.check import Faulty
from tailorcat.formats.markup import Element
from tailorcat.formats.media import Fetch
from tailorcat.formats.moodle import answers
from tailorcat.formats.moodle.answers import Answer
from tailorcat.formats.moodle.listing import TYPED_FEEDBACK, Listing, unmarkable
from tailorcat.formats.moodle.texts import EMBEDDED, XML_FORMATS, text_in, topic_of, unless_empty

_MARKUPS = {name: markup for markup, name in XML_FORMATS.items()}
_OUTCOMES = ("correctfeedback", "partiallycorrectfeedback", "incorrectfeedback", "hint")
_ALWAYS_MULTIPLE = ("multichoiceset", "oumultiresponse")
_KINDS = {
    "cloze": "cloze (embedded answers)",
    "ddwtos": "drag and drop into text",
    "ddmarker": "drag and drop markers",
    "ddimageortext": "drag and drop onto an image",
    "gapselect": "select missing words",
    "randomsamatch": "random short-answer matching",
    "calculatedmulti": "calculated multiple choice",
    "calculatedsimple": "simple calculated",
}


def read_moodle_xml(root: Element, name: str) -> Bank:
    """`root` is the `<quiz>` element."""
    listing = Listing(name)
    count = 0
    for element in root.iter("question"):
        reader = _Reader(listing, element)
        if reader.kind == "category":
            listing.topic = topic_of(_words(reader.parts.get("category")))
            continue
        count += 1
        where = f"line {element.sourceline} (question {count})"
        if reader.kind == "description":
            listing.describe(where, Text(_words(reader.parts.get("questiontext")), "html"))
        else:
            listing.add(where, reader.setting("idnumber") or _words(reader.parts.get("name")), reader.question)
    return listing.bank()


def _children(element: Element) -> dict[object, Element]:
    """The first child of each name. One pass is much quicker than a `find` for each."""
    return {child.tag: child for child in reversed(element)}


def _words(element: Element | None) -> str:
    """What `<text>` holds. Files written by hand leave that element out, or put HTML in it unescaped."""
    if element is None:
        return ""
    holder = next(element.iterchildren("text"), None)
    if holder is None or not len(holder):
        return ((element if holder is None else holder).text or "").strip()
    inner = "".join(etree.tostring(child, encoding="unicode", method="html") for child in holder)
    return ((holder.text or "") + inner).strip()


def _decoded(file: Element | None) -> bytes | None:
    try:
        return None if file is None else base64.b64decode(file.text or "") or None
    except ValueError:
        return None


def _embedded(holder: Element) -> Fetch:
    """Each text has files of its own, so `image.png` can be a different picture in each option."""
    files: dict[str, Element] = {}

    def fetch(reference: str) -> bytes | None:
        if not files:
            for file in holder.iterchildren("file"):
                files.setdefault((file.get("path", "/") + file.get("name", "")).lstrip("/"), file)
        return _decoded(files.get(reference.removeprefix(EMBEDDED).lstrip("/")))

    return fetch


class _Reader:
    """Reads one question, whose format is the default for its answers and feedback."""

    def __init__(self, listing: Listing, element: Element) -> None:
        self._listing, self._element = listing, element
        self.kind = element.get("type", "").strip().lower()
        self.parts = _children(element)
        self._format = self.parts.get("questiontext", element).get("format", "html")

    def setting(self, name: str) -> str:
        return _words(self.parts.get(name))

    def question(self) -> Question:
        readers = {"truefalse": self._true_false, "shortanswer": self._short_answer, "numerical": self._numeric}
        read = self._choice if self.kind in ("multichoice", *_ALWAYS_MULTIPLE) else readers.get(self.kind)
        if read is None:
            raise unmarkable(_KINDS.get(self.kind, self.kind[:40] or "not stated"))
        elements = list(self._element.iterchildren("answer"))
        answers.check_count(elements)
        question = read(self._stem(), elements)
        if any(self.setting(name) for name in _OUTCOMES):
            self._listing.lose("Feedback for any right or any wrong answer, or a hint,")
        if self._switch("hidden", False):
            self._listing.notes.append("It is hidden in Moodle, which may mean deleted. Remove it if it is not wanted.")
        feedback = self._feedback(self.parts.get("generalfeedback"))
        return replace(question, feedback=feedback) if feedback else question

    def _switch(self, name: str, default: bool) -> bool:
        return self.setting(name).lower() not in ("false", "0", "") if name in self.parts else default

    def _written(self, element: Element) -> Text:
        return text_in(_words(element), _MARKUPS.get(element.get("format", self._format).strip(), "html"))

    def _shown(self, element: Element) -> Text:
        return self._listing.adopt(self._written(element), _embedded(element))

    def _feedback(self, element: Element | None) -> Text | None:
        return None if element is None else unless_empty(self._shown(element))

    def _stem(self) -> Text:
        if (element := self.parts.get("questiontext")) is None:
            raise Faulty("It has no question text.")
        if not (picture := self.setting("image")):
            return self._shown(element)
        # Before Moodle 2, a question's one picture stood beside its text.
        text, data = self._written(element), _decoded(self.parts.get("image_base64"))
        source = html.escape(text.source).replace("\n", "<br>") if text.markup == "plain" else text.source
        address = html.escape(picture) if "://" in picture else EMBEDDED + quote(picture)
        text = Text(f'{source} <img src="{address}" alt="">', "html" if text.markup == "plain" else text.markup)
        others = _embedded(element)
        return self._listing.adopt(text, lambda name: data if name == EMBEDDED + picture else others(name))

    def _answer(self, element: Element, *, typed: bool = False) -> Answer:
        parts = _children(element)
        if "fraction" in parts:  # The oldest files give a share of 1, in an element.
            percent = 100 * float(answers.number(_words(parts["fraction"]), "fraction"))
        else:
            percent = float(answers.number(element.get("fraction") or "0", "fraction"))
        if not typed:
            return Answer(self._shown(element), percent, self._feedback(parts.get("feedback")))
        if _words(parts.get("feedback")):
            self._listing.lose(TYPED_FEEDBACK)
        return Answer(Text(_words(element)), percent)

    def _choice(self, text: Text, elements: list[Element]) -> Question:
        single = self.kind not in _ALWAYS_MULTIPLE and self._switch("single", True)
        build = answers.single_choice if single else answers.multiple_response
        notes = [] if self.kind == "multichoiceset" else self._listing.notes  # That kind is all or nothing there too.
        question = build(text, [self._answer(element) for element in elements], notes)
        return question if self._switch("shuffleanswers", False) else replace(question, shuffle=False)

    def _true_false(self, text: Text, elements: list[Element]) -> Question:
        found = [self._answer(element) for element in elements]
        named = {answer.text.source.lower(): answer for answer in found}
        if len(named) != len(found) or len(found) > 2 or sum(answer.full for answer in found) != 1:
            raise Faulty('It needs the answers true and false, one of them with fraction="100".')
        if not named.keys() <= {"true", "false"}:  # Old exports have the words of the site's language.
            options = tuple(Option(answer.text, answer.full, answer.feedback) for answer in found)
            return Question("true_false", text, options, shuffle=False)
        if_true, if_false = (named[word].feedback if word in named else None for word in ("true", "false"))
        return answers.true_false(text, "true" in named and named["true"].full, if_true, if_false)

    def _short_answer(self, text: Text, elements: list[Element]) -> Question:
        found = [self._answer(element, typed=True) for element in elements]
        return answers.short_answer(text, found, self._switch("usecase", False), self._listing.notes)

    def _numeric(self, text: Text, elements: list[Element]) -> Question:
        found = [self._answer(element, typed=True) for element in elements]
        spans = [
            answers.span_around(answer.text.source or "*", element.findtext("tolerance", ""))
            for answer, element in zip(found, elements, strict=True)
        ]
        units = tuple(filter(None, map(_unit, self._element.iterfind("units/unit"))))
        if units and self._switch("unitgradingtype", False):
            self._listing.notes.append("Moodle takes marks off for a missing unit. Here the unit may be left out.")
        return replace(answers.numeric(text, found, spans, self._listing.notes), units=units)


def _unit(element: Element) -> Unit | None:
    if not (name := element.findtext("unit_name", "").strip()):
        return None
    multiplier = float(answers.number(element.findtext("multiplier") or "1", "unit's multiplier"))
    if multiplier <= 0:
        raise Faulty(f"Its unit '{name}' has the multiplier {multiplier:g}. Give one above 0.")
    return Unit(name, multiplier)
