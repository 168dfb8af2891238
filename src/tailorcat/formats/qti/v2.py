"""QTI 2.x and 3.0, which differ only in spelling: items, their stimuli, and the tests that arrange them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from html import escape
from typing import NamedTuple

from tailorcat.content import Option, Question, Text
from tailorcat.errors import UserError
from tailorcat.formats.check import Faulty
from tailorcat.formats.files import decode
from tailorcat.formats.markup import Element
from tailorcat.formats.moodle.listing import unmarkable
from tailorcat.formats.qti.content import BLANK, html_of, html_within, joined, plain, text_of
from tailorcat.formats.qti.keys import Keying, options_by_id
from tailorcat.formats.qti.nodes import Index, attribute, children, is_on, name_of
from tailorcat.formats.qti.source import Source, linked
from tailorcat.formats.qti.v2_rules import Processing

TOOL = "tailorcat"
"""Its items have their id as their title, since an identifier cannot be `007` or hold a space."""
TRUE_FALSE = "true-false"

_FEEDBACK = ("modalfeedback", "feedbackblock", "feedbackinline")
_NOT_ANSWERS = ("mediainteraction", "endattemptinteraction")
_UNSHOWN = (*_FEEDBACK, "simplechoice", "endattemptinteraction", "infocontrol", "cataloginfo", "stylesheet", "include")
_MARKABLE = ("choiceinteraction", "inlinechoiceinteraction", "textentryinteraction")
_KINDS = {"extendedtext": "essay", "match": "matching", "order": "ordering", "upload": "file upload"}
_LAST_BLANK = re.compile(rf"<(p|div)>\s*{BLANK}\s*</\1>")
_BODY = re.compile(r"<body\b[^<>]*>(.*?)(?:</body>|\Z)", re.IGNORECASE | re.DOTALL)


class Placing(NamedTuple):
    """Where a test puts an item."""

    file: str
    topic: str = ""
    passage: Text | None = None


class Items:
    """`parse` gives the root of a file in the package, or None if it is absent."""

    def __init__(self, source: Source, parse: Callable[[str], Element | None]) -> None:
        self._source, self._listing, self._parse = source, source.listing, parse
        self._stimuli: dict[str, Text] = {}
        self._passages: dict[tuple[Text, ...], Text] = {}

    def placings(self, element: Element, at: Placing) -> Iterator[Placing]:
        """The items of a test or a section, in order. `at` has its own file, and what it inherits."""
        name = name_of(element.tag)
        if name == "assessmentsection":
            self._listing.where = self._source.place(at.file, element)
            rubrics = (self._text(each) for each in children(element, "rubricblock") if _for_candidates(each))
            passage = self._passage([at.passage, *(self._source.adopt(text, at.file) for text in rubrics)])
            at = Placing(at.file, "/".join(filter(None, [at.topic, attribute(element, "title")])), passage)
        elif any(map(_for_candidates, children(element, "rubricblock"))):
            self._source.note(f"The instructions of the whole test in {at.file} are not kept.")
        for child in element:
            name = name_of(child.tag)
            if name in ("testpart", "assessmentsection"):
                yield from self.placings(child, at)
            elif name in ("assessmentitemref", "assessmentsectionref"):
                yield at._replace(file=linked(at.file, attribute(child, "href")))

    def read(self, item: Element, at: Placing) -> None:
        index = Index(item)
        where = self._source.place(at.file, item, attribute(item, "title"))
        kinds = [name for name in index if name.endswith("interaction") and name not in _NOT_ANSWERS]
        if not kinds:
            self._listing.describe(where, joined(map(self._text, index["itembody"])))
            return
        self._listing.topic = at.topic
        own = attribute(item, "toolName") == TOOL
        read = partial(self._question, index, kinds, at, own)
        self._listing.add(where, attribute(item, "title" if own else "identifier"), read)

    def _question(self, index: Index, kinds: list[str], at: Placing, own: bool) -> Question:
        for kind in (name.removesuffix("interaction") for name in kinds if name not in _MARKABLE):
            raise unmarkable(_KINDS.get(kind, f"{kind[:40]} interaction"))
        if len(kinds) > 1 or len(index[kinds[0]]) > 1:
            raise unmarkable("several answers in one question")
        if index["templatedeclaration"]:
            raise unmarkable("calculated (its values are drawn at random)")
        if is_on(index["assessmentitem"][0].get("adaptive")):
            raise unmarkable("adaptive (it changes over several tries)")
        interaction = index[kinds[0]][0]
        response = attribute(interaction, "responseIdentifier")
        declared = [each for each in index["responsedeclaration"] if attribute(each, "identifier") == response]
        if not declared:
            raise Faulty(f"It has no key: its response '{response[:40]}' is not declared.")
        if index["infocontrol"]:
            self._listing.lose("A hint")
        question = self._keyed(index, interaction, declared[0], own)
        question = self._source.adopted(question, at.file)
        passage = self._passage([at.passage, *(self._stimulus(linked(at.file, each)) for each in _stimuli(index))])
        return replace(question, passage=passage) if passage else question

    def _keyed(self, index: Index, interaction: Element, declaration: Element, own: bool) -> Question:
        text = joined(map(self._stem, index["itembody"]))
        choices = index["simplechoice"] or index["inlinechoice"]
        inner = {each for choice in choices if len(choice) for each in choice.iter()}
        shown = [each for name in _FEEDBACK for each in index[name] if each not in inner]
        feedback = {str(place): each for place, each in enumerate(shown)}
        if name_of(interaction.tag) == "textentryinteraction":
            mode = "number" if attribute(declaration, "baseType") in ("float", "integer") else "text"
        else:
            # The default of one choice is often left unsaid where the key has several.
            several = attribute(declaration, "cardinality") == "multiple"
            keys = sum(map(len, children(declaration, "correctresponse"))) if several else 0
            mode = "multiple" if several and (attribute(interaction, "maxChoices") != "1" or keys > 1) else "single"
        rules = Processing(index, declaration, mode, feedback)
        keying = Keying(self._listing, rules, {name: self._text(each) for name, each in feedback.items()})
        if mode in ("number", "text"):
            question = keying.numeric(text) if mode == "number" else keying.short_answer(text)
            if rules.plain_match and not question.case_sensitive:
                self._listing.lose("The exact letter case that QTI's plain match implies")
            return _directed(question, interaction)
        options = options_by_id([(attribute(each, "identifier"), self._option(each)) for each in choices])
        if mode == "multiple":
            question = keying.multiple(text, options)
        else:
            question = keying.single(text, options, interaction.get("class") == TRUE_FALSE if own else None)
        right = {name for name, option in zip(options, question.options, strict=True) if option.correct}
        if any(stated != right if mode == "multiple" else not stated <= right for stated in rules.stated):
            self._listing.notes.append("Its stated key and its scoring disagree. The scoring is followed: check it.")
        question = question if is_on(interaction.get("shuffle")) else replace(question, shuffle=False)
        return _directed(question, interaction)

    def _stem(self, body: Element) -> Text:
        parts = [escape(body.text or "", quote=False)]
        for child in body:
            parts += html_of(child, _special), escape(child.tail or "", quote=False)
        parts = [part for part in parts if part.strip(" \t\r\n")]
        if parts and _LAST_BLANK.fullmatch(parts[-1]):
            parts.pop()
        if len(parts) == 1 and parts[0].startswith("<div>"):
            parts = [parts[0][5:-6]]
        return text_of(("" if all(part.startswith(("<p", "<div")) for part in parts) else " ").join(parts))

    def _text(self, element: Element) -> Text:
        if not len(element):
            return plain(element.text or "")
        content = children(element, "contentbody") if len(element) == 1 else []
        return text_of(html_within(content[0] if content else element, _special))

    def _option(self, choice: Element) -> Option:
        feedback = None
        if len(choice):
            own = (each for each in choice.iter() if name_of(each.tag) in _FEEDBACK)
            feedback = joined(self._text(each) for each in own if attribute(each, "showHide") != "hide")
        text, name = self._text(choice), attribute(choice, "identifier")
        text = Text(name.capitalize()) if not text.source and name in ("true", "false") else text
        return Option(text, False, feedback if feedback and feedback.source else None, is_on(choice.get("fixed")))

    def _passage(self, texts: list[Text | None]) -> Text | None:
        parts = tuple(dict.fromkeys(text for text in texts if text and text.source))
        if parts and parts not in self._passages:
            self._passages[parts] = joined(parts)
        return self._passages.get(parts)

    def _stimulus(self, file: str) -> Text:
        if file not in self._stimuli:
            try:
                html = self._stimulus_html(file)
            except UserError as error:
                raise Faulty(f"Its passage cannot be read. {error}") from None
            if html is None:
                raise Faulty(f"Its passage {file[:100]} is missing. Put it in one zip with the question.")
            self._stimuli[file] = self._source.adopt(text_of(html), file)
        return self._stimuli[file]

    def _stimulus_html(self, file: str) -> str | None:
        if file.lower().endswith((".html", ".htm", ".xhtml")):
            page = None if (data := self._source.read(file)) is None else decode(data, file)[0]
            return page and (body[1] if (body := _BODY.search(page)) else page)
        if (root := self._parse(file)) is None:
            return None
        bodies = children(root, "stimulusbody")
        return html_within(bodies[0], _special) if bodies else html_of(root, _special)


def _for_candidates(element: Element) -> bool:
    return "candidate" in element.get("view", "candidate")


def _is_page(element: Element) -> bool:
    return "html" in element.get("type", "")


def _stimuli(index: Index) -> list[str]:
    addresses = [attribute(each, "href") for each in index["assessmentstimulusref"] + index["include"]]
    return addresses + [attribute(each, "data") for each in index["object"] if _is_page(each)]


def _special(element: Element, name: str) -> str | None:
    if name in _UNSHOWN or (name == "object" and _is_page(element)):
        return ""
    if name in ("textentryinteraction", "inlinechoiceinteraction"):
        return BLANK
    if name in ("choiceinteraction", "mediainteraction"):
        return html_within(element, _special).strip()
    if name == "div" and len(element) == 1 and name_of(element[0].tag) == "object" and _is_page(element[0]):
        return None if (element.text or "").strip() or (element[0].tail or "").strip() else ""
    return "" if name == "rubricblock" and not _for_candidates(element) else None  # It may hold the answer.


def _directed(question: Question, interaction: Element) -> Question:
    """The options leave the element that gave them their direction, so each takes it along."""
    if next(filter(None, (each.get("dir") for each in (interaction, *interaction.iterancestors()))), "") != "rtl":
        return question

    def turned(text: Text) -> Text:
        source = text.source if text.markup == "html" else escape(text.source, quote=False)
        return text if source.startswith('<div dir="rtl"') else Text(f'<div dir="rtl">{source}</div>', "html")

    return question.with_texts(turned)
