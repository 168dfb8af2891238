"""A bank as Moodle XML."""

import base64
import re
from pathlib import Path
from urllib.parse import quote

from lxml import etree

from tailorcat.bank import Bank, Remark
from tailorcat.content import Question, Text
from tailorcat.formats.files import write_bytes
from tailorcat.formats.losses import CONTROL_CHARACTERS, Losses
from tailorcat.formats.markup import Element
from tailorcat.formats.media import relinked
from tailorcat.formats.moodle.answers import EXACT, ends_of, patterns_of, percents
from tailorcat.formats.moodle.exporting import exported
from tailorcat.formats.moodle.texts import EMBEDDED, XML_FORMATS, category_of, format_of
from tailorcat.questions.render import media_names

_TYPES = {"true_false": "truefalse", "short_answer": "shortanswer", "numeric": "numerical"}
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LONGEST_IDNUMBER = 100


def write_moodle_xml(bank: Bank, path: Path) -> list[Remark]:
    losses = Losses(path.name)
    quiz = etree.Element("quiz")
    for item_id, question, topic in exported(bank, losses):
        writer = _Writer(bank, item_id, losses)
        if topic is not None:
            writer.category(quiz, topic)
        writer.question(quiz, question)
    write_bytes(path, etree.tostring(quiz, encoding="UTF-8", xml_declaration=True, pretty_print=True))
    return losses.remarks()


class _Writer:
    def __init__(self, bank: Bank, item_id: str, losses: Losses) -> None:
        self._media, self._id, self._losses = bank.media, item_id, losses

    def category(self, quiz: Element, topic: str) -> None:
        element = etree.SubElement(quiz, "question", type="category")
        self._leaf(etree.SubElement(element, "category"), "text", category_of(topic))

    def question(self, quiz: Element, question: Question) -> None:
        element = etree.SubElement(quiz, "question", type=_TYPES.get(question.kind, "multichoice"))
        self._leaf(etree.SubElement(element, "name"), "text", self._id)
        self._text(element, "questiontext", question.text)
        if question.feedback:
            self._text(element, "generalfeedback", question.feedback)
        if len(self._id) <= _LONGEST_IDNUMBER:
            self._leaf(element, "idnumber", self._id)
        if question.kind == "numeric":
            self._numbers(element, question)
        elif question.kind == "short_answer":
            self._leaf(element, "usecase", str(int(question.case_sensitive)))
            for form in patterns_of(question):
                self._text(element, "answer", Text(form)).set("fraction", "100")
        else:
            self._options(element, question)

    def _leaf(self, parent: Element, tag: str, words: str) -> None:
        etree.SubElement(parent, tag).text, dropped = _NOT_XML.subn("", words)
        if dropped:
            self._losses.add(self._id, CONTROL_CHARACTERS)

    def _text(self, parent: Element, tag: str, text: Text) -> Element:
        element = etree.SubElement(parent, tag, format=XML_FORMATS[format_of(text)])
        names = [name for name in media_names(text) if name in self._media] if self._media else []
        self._leaf(element, "text", relinked(text, {name: EMBEDDED + quote(name) for name in names}).source)
        for name in names:
            file = etree.SubElement(element, "file", name=name, path="/", encoding="base64")
            file.text = base64.b64encode(self._media[name]).decode()
        return element

    def _options(self, element: Element, question: Question) -> None:
        texts = [option.text for option in question.options]
        if question.kind == "true_false":
            texts = [Text("true"), Text("false")]
        else:
            self._leaf(element, "single", str(question.kind == "single_choice").lower())
            self._leaf(element, "shuffleanswers", str(question.shuffle).lower())
        for option, text, percent in zip(question.options, texts, percents(question), strict=True):
            answer = self._text(element, "answer", text)
            answer.set("fraction", percent)
            if option.feedback:
                self._text(answer, "feedback", option.feedback)

    def _numbers(self, element: Element, question: Question) -> None:
        for low, high in map(ends_of, question.spans):
            answer = self._text(element, "answer", Text(str(EXACT.divide(EXACT.add(low, high), 2))))
            answer.set("fraction", "100")
            self._leaf(answer, "tolerance", str(EXACT.divide(EXACT.subtract(high, low), 2)))
        if question.units:
            units = etree.SubElement(element, "units")
            for unit in question.units:
                entry = etree.SubElement(units, "unit")
                self._leaf(entry, "multiplier", repr(float(unit.multiplier)))
                self._leaf(entry, "unit_name", unit.name)
