"""A bank as a QTI 2.1 package: a file for each item and each passage, a test that holds the topics, and a manifest."""

import io
import math
import re
from itertools import groupby
from pathlib import Path
from urllib.parse import quote
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from tailorcat.bank import Bank, Item, Remark
from tailorcat.content import Question, Span, Text
from tailorcat.formats.files import write_bytes
from tailorcat.formats.losses import Losses, questions_of
from tailorcat.formats.qti.keys import OPEN_END
from tailorcat.formats.qti.v2 import TOOL, TRUE_FALSE
from tailorcat.formats.qti.xhtml import Xhtml, quoted
from tailorcat.questions import wildcards

_IMS = "http://www.imsglobal.org"
_XSI = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation='
_QTI = f'xmlns="{_IMS}/xsd/imsqti_v2p1" {_XSI}"{_IMS}/xsd/imsqti_v2p1 {_IMS}/xsd/qti/qtiv2p1/imsqti_v2p1.xsd"'
_RESPONSE = '<variable identifier="RESPONSE"/>'


def write_qti(bank: Bank, path: Path) -> list[Remark]:
    package = _Package(bank, Losses(path.name))
    for item, question in questions_of(bank, package.losses):
        package.add(item, question)
    held = io.BytesIO()
    with ZipFile(held, "w") as archive:
        for name, data in package.finished(path.stem).items():
            entry = ZipInfo(name)  # It has a fixed date, so the same bank gives the same bytes.
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, ZIP_DEFLATED)
    write_bytes(path, held.getvalue())
    return package.losses.remarks()


class _Package:
    def __init__(self, bank: Bank, losses: Losses) -> None:
        self._media, self.losses = bank.media, losses
        self.topics: list[tuple[str, str]] = []
        self._files: dict[str, bytes] = {}
        self._resources: list[str] = []
        self._passages: dict[Text, tuple[str, Xhtml]] = {}

    def add(self, item: Item, question: Question) -> None:
        xhtml, name = Xhtml(self._media), f"item{len(self.topics) + 1}"
        if question.units:
            xhtml.lost.append("QTI has no units, so the number must be typed alone")
        body = self._passage(question.passage, xhtml) + f"<div>{xhtml.of(question.text)}</div>"
        body += _choices(question, xhtml) if question.options else _typed_entry()
        feedback = _feedback(question, xhtml)
        declaration, processing = _scoring(question, bool(feedback))
        outcomes = _outcome("SCORE", "single", "float")
        outcomes += _outcome("FEEDBACK", "multiple", "identifier") if feedback else ""
        style = '<stylesheet href="style.css" type="text/css"/>' * ("style.css" in xhtml.files)
        self._files[f"{name}.xml"] = _document(
            f'<assessmentItem {_QTI} identifier="{name}" title="{quoted(item.id)}" toolName="{TOOL}" adaptive="false" '
            f'timeDependent="false">\n{declaration}\n{outcomes}{style}\n<itemBody>{body}</itemBody>\n{processing}\n'
            f"{feedback}</assessmentItem>"
        )
        self._files |= xhtml.files
        self._resource(name, "item", "".join(f'<file href="{quote(file)}"/>' for file in xhtml.files))
        self.topics.append((item.topic, name))
        for loss in xhtml.lost:
            self.losses.add(item.id, loss)

    def finished(self, title: str) -> dict[str, bytes]:
        sections = []
        for place, (topic, run) in enumerate(groupby(self.topics, lambda each: each[0]), 1):
            refs = "".join(f'<assessmentItemRef identifier="{name}" href="{name}.xml"/>\n' for _, name in run)
            opening = f'<assessmentSection identifier="section{place}" title="{quoted(topic)}" visible="false">'
            sections.append(f"{opening}\n{refs}</assessmentSection>\n")
        self._files["test.xml"] = _document(
            f'<assessmentTest {_QTI} identifier="test" title="{quoted(title)}">\n<testPart identifier="part" '
            f'navigationMode="linear" submissionMode="individual">\n{"".join(sections)}</testPart></assessmentTest>'
        )
        self._resource("test", "test", "".join(f'<dependency identifierref="{name}"/>' for _, name in self.topics))
        manifest = _document(
            f'<manifest xmlns="{_IMS}/xsd/imscp_v1p1" identifier="manifest">\n<metadata><schema>QTIv2.1 Package'
            "</schema><schemaversion>1.0.0</schemaversion></metadata>\n<organizations/>\n"
            f"<resources>\n{''.join(self._resources)}</resources></manifest>"
        )
        return {"imsmanifest.xml": manifest, **self._files}

    def _resource(self, name: str, kind: str, needs: str) -> None:
        opening = f'<resource identifier="{name}" type="imsqti_{kind}_xmlv2p1" href="{name}.xml">'
        self._resources.append(f'{opening}<file href="{name}.xml"/>{needs}</resource>\n')

    def _passage(self, passage: Text | None, user: Xhtml) -> str:
        """QTI 2.1 shares a stimulus as an HTML file that each of its items shows."""
        if passage is None:
            return ""
        if passage not in self._passages:
            name, xhtml = f"passage{len(self._passages) + 1}.html", Xhtml(self._media)
            head = '<head><meta charset="utf-8"><title>Passage</title></head>'
            page = f"<!DOCTYPE html>\n<html>{head}<body>{xhtml.html(passage)}</body></html>\n"
            xhtml.files[name] = page.encode()
            self._passages[passage] = name, xhtml
        name, xhtml = self._passages[passage]
        user.files |= xhtml.files
        user.lost += xhtml.lost
        return f'<div><object data="{name}" type="text/html"/></div>'


def _document(xml: str) -> bytes:
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{xml}\n'.encode()


def _outcome(name: str, cardinality: str, base_type: str) -> str:
    return f'<outcomeDeclaration identifier="{name}" cardinality="{cardinality}" baseType="{base_type}"/>'


def _typed_entry() -> str:
    return '<p><textEntryInteraction responseIdentifier="RESPONSE" expectedLength="20"/></p>'


def _choices(question: Question, xhtml: Xhtml) -> str:
    choices = "".join(
        f'<simpleChoice identifier="C{place}" fixed="{_flag(option.pinned)}">{xhtml.of(option.text)}</simpleChoice>\n'
        for place, option in enumerate(question.options, 1)
    )
    kind = f' class="{TRUE_FALSE}"' * (question.kind == "true_false")
    limit = f'shuffle="{_flag(question.shuffle)}" maxChoices="{int(question.kind != "multiple_response")}"'
    return f'\n<choiceInteraction responseIdentifier="RESPONSE" {limit}{kind}>\n{choices}</choiceInteraction>'


def _feedback(question: Question, xhtml: Xhtml) -> str:
    """The general feedback is hidden only by a value that is never set."""
    texts = [(f"C{place}", "show", option.feedback) for place, option in enumerate(question.options, 1)]
    return "".join(
        f'<modalFeedback outcomeIdentifier="FEEDBACK" identifier="{name}" showHide="{how}">{xhtml.of(text)}'
        "</modalFeedback>\n"
        for name, how, text in [*texts, ("NEVER", "hide", question.feedback)]
        if text
    )


def _scoring(question: Question, has_feedback: bool) -> tuple[str, str]:
    """The response's declaration and its processing. A standard template, which most programs know, where one fits."""
    keys = [f"C{place}" for place, option in enumerate(question.options, 1) if option.correct]
    cardinality, base_type, case = "single", "identifier", ""
    template, test = "match_correct", f'<match>{_RESPONSE}<correct identifier="RESPONSE"/></match>'
    if question.kind == "multiple_response":
        cardinality = "multiple"
    elif question.kind == "numeric":
        base_type, template, test = "float", "", _any([_within(span) for span in question.spans])
        keys = [repr(_typical(span)) for span in question.spans[:1]]
    elif question.wildcards:
        base_type, template = "string", ""
        keys = ["".join(wildcards.pieces(form)) for form in question.accepted[:1]]
        patterns = (quoted(_expression(form, question.case_sensitive)) for form in question.accepted)
        test = _any([f'<patternMatch pattern="{pattern}">{_RESPONSE}</patternMatch>' for pattern in patterns])
    elif question.kind == "short_answer" or len(keys) > 1:
        template, test = "map_response", f'<gt><mapResponse identifier="RESPONSE"/>{_float(0)}</gt>'
        if question.kind == "short_answer":
            keys, base_type = list(dict.fromkeys(question.accepted)), "string"
            case = f' caseSensitive="{_flag(question.case_sensitive)}"'
    values = "".join(f"<value>{quoted(key)}</value>" for key in (keys if cardinality == "multiple" else keys[:1]))
    entries = "".join(f'<mapEntry mapKey="{quoted(key)}" mappedValue="1"{case}/>' for key in keys)
    mapping = f'<mapping defaultValue="0">{entries}</mapping>' * (template == "map_response")
    declaration = (
        f'<responseDeclaration identifier="RESPONSE" cardinality="{cardinality}" baseType="{base_type}">'
        f"<correctResponse>{values}</correctResponse>{mapping}</responseDeclaration>"
    )
    echo = has_feedback and bool(question.options)
    if template and not echo:
        return declaration, f'<responseProcessing template="{_IMS}/question/qti_v2p1/rptemplates/{template}"/>'
    branches = f"<responseIf>{test}{_set('SCORE', _float(1))}</responseIf>"
    branches += f"<responseElse>{_set('SCORE', _float(0))}</responseElse>"
    rules = f"<responseCondition>{branches}</responseCondition>"
    rules += _set("FEEDBACK", f"<multiple>{_RESPONSE}</multiple>") * echo
    return declaration, f"<responseProcessing>{rules}</responseProcessing>"


def _within(span: Span) -> str:
    ends = [("gte", span.low), ("lte", span.high)]
    tests = "".join(f"<{order}>{_RESPONSE}{_float(end)}</{order}>" for order, end in ends if abs(end) < math.inf)
    return f"<and>{tests}</and>" if tests else f"<not><isNull>{_RESPONSE}</isNull></not>"


def _typical(span: Span) -> float:
    ends = [end for end in (span.low, span.high) if abs(end) < OPEN_END]
    return min(max(float(f"{sum(ends) / (len(ends) or 1):.15g}"), span.low), span.high)


def _expression(pattern: str, case_counts: bool) -> str:
    """XML Schema's regular expressions have no flag for letter case."""

    def spelt(letter: str) -> str:
        if not case_counts and len(both := letter.lower() + letter.upper()) == 2 and both[0] != both[1]:
            return f"[{both}]"
        return re.sub(r"[][\\.*+?(){}|^]", r"\\\g<0>", letter)

    return ".*".join("".join(map(spelt, piece)) for piece in wildcards.pieces(pattern))


def _any(tests: list[str]) -> str:
    return tests[0] if len(tests) == 1 else f"<or>{''.join(tests)}</or>"


def _set(name: str, value: str) -> str:
    return f'<setOutcomeValue identifier="{name}">{value}</setOutcomeValue>'


def _float(value: float) -> str:
    return f'<baseValue baseType="float">{float(value)!r}</baseValue>'


def _flag(value: bool) -> str:
    return str(value).lower()
