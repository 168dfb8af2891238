"""QTI 1.2: quizzes and banks, their sections and their items."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from tailorcat.content import Option, Question, Text
from tailorcat.formats.markup import Element
from tailorcat.formats.moodle.listing import unmarkable
from tailorcat.formats.moodle.texts import unless_empty
from tailorcat.formats.qti.content import BLANK, joined, material
from tailorcat.formats.qti.keys import Keying, options_by_id
from tailorcat.formats.qti.nodes import Index, children, is_on, name_of, words
from tailorcat.formats.qti.source import Source, short
from tailorcat.formats.qti.v1_rules import Conditions

_RESPONSES = ("response_lid", "response_str", "response_num", "response_xy", "response_grp")
_TYPE_FIELDS = ("question_type", "bbmd_questiontype", "qmd_questiontype", "cc_profile", "qmd_itemtype")
_UNMARKABLE = re.compile(
    "essay|matching|calculated|formula|arithmetic|significant|file|ordering|hot ?spot|likert|opinion|long answer"
    "|short response|jumbled|quiz bowl|categori|multiple blanks|dropdowns|blank plus"
)
_EITHER_OR = re.compile(r"(true|yes|right|agree)_(false|no|wrong|disagree)\.(true|false)")
_STIMULUS = "parent_stimulus_item_ident"
_COPY_OF = "assessment_question_identifierref"


class Quizzes:
    """`documents` has each `questestinterop` with its file's name, and `shuffled` the ids of quizzes that shuffle."""

    def __init__(self, source: Source, documents: Sequence[tuple[str, Element]], shuffled: set[str]) -> None:
        self._source, self._listing, self._shuffled = source, source.listing, shuffled
        self._documents = documents
        self._file = ""
        self._shuffle = False
        parts = [each for _, root in documents for each in root.iter("{*}item", "{*}section")]
        self._items = {name: each for each in parts for name in (each.get("ident"), each.get("label")) if name}
        holders = [each for _, root in documents for each in children(root, "assessment", "objectbank")]
        self._holders = {each.get("ident") for each in holders}
        self._several = len(holders) > 1
        # A Canvas course has each quiz twice, the second time cut down, and its questions again in a bank.
        fuller = (root for file, root in documents if "non_cc_assessments/" in file)
        self._fuller = {each.get("ident"): each for root in fuller for each in root if children(each, "section")}
        self._copied = self._values(_COPY_OF) if self._several else set()
        self._stimuli = {each.get(_STIMULUS) for each in parts}
        self._passages: dict[Element, Text | None] = {}

    def read(self) -> None:
        for file, root in self._documents:
            self._file = file
            self._walk([root] if name_of(root.tag) != "questestinterop" else list(root), "", [], None)

    def _values(self, label: str) -> set[str]:
        labels = (each for _, root in self._documents for each in root.iter("{*}fieldlabel") if each.text == label)
        return {words(entry) for each in labels if (entry := each.getnext()) is not None}

    def _walk(self, elements: list[Element], holder: str, path: list[str], passage: Text | None) -> None:
        for element in elements:
            name = name_of(element.tag)
            if name == "item":
                self._listing.topic = "/".join(filter(None, [holder * (self._several or not any(path)), *path]))
                self._item(element, passage)
            elif name == "section":
                self._check_drawn(element)
                own = self._stimulus(element) or self._preamble(element)
                self._walk(list(element), holder, [*path, element.get("title", "").strip()], own or passage)
            elif name in ("assessment", "objectbank"):
                self._holder(element)
            elif name in ("itemref", "sectionref") and element.get("linkrefid") not in self._items:
                self._absent(element, element.get("linkrefid", ""))

    def _holder(self, element: Element) -> None:
        ident = element.get("ident", "")
        if self._fuller.get(ident, element) is not element:
            self._source.note(f"{short(self._file)} is a cut-down copy of a quiz that is read in full.")
            return
        if self._preamble(element):
            self._source.note(f"The instructions of the whole quiz in {short(self._file)} are not kept.")
        fields = [_fields(Index(each)) for each in children(element, "qtimetadata")]
        title = element.get("title") or next((each.get("bank_title", "") for each in fields), "")
        self._shuffle = ident in self._shuffled
        self._walk(list(element), title.strip(), [], None)

    def _check_drawn(self, section: Element) -> None:
        if not children(section, "item", "section"):
            for bank in section.iter("{*}sourcebank_ref"):
                if words(bank) not in self._holders:
                    self._absent(bank, words(bank))
            if not self._several and section.find(".//{*}or_selection") is not None:  # Blackboard's random block.
                self._absent(section, section.get("title") or "a pool")

    def _absent(self, element: Element, name: str) -> None:
        reason = f"It draws on '{name[:60]}', which is not in this file. Export the question bank too."
        self._listing.skip(self._source.place(self._file, element), reason)

    def _preamble(self, element: Element) -> Text | None:
        if not (parts := children(element, "presentation_material", "rubric")):
            return None
        return unless_empty(joined(material(each) for each in parts if _for_candidates(each)))

    def _stimulus(self, element: Element) -> Text | None:
        if (item := self._items.get(name := element.get(_STIMULUS, ""))) is None:
            if name:
                where = self._source.place(self._file, element)
                self._source.note(f"The passage of the questions at {where} is not in the file. Add it to them.")
            return None
        if item not in self._passages:
            self._passages[item] = unless_empty(joined(map(material, children(item, "presentation"))))
        return self._passages[item]

    def _item(self, item: Element, passage: Text | None) -> None:
        index, ident = Index(item), item.get("ident", "").strip()
        fields = _fields(index)
        if ident in self._copied and fields.get(_COPY_OF) != ident:
            self._source.note(
                f"Questions of the bank {short(self._file)} that a quiz has too are read from the quiz alone."
            )
            return
        where = self._source.place(self._file, item, item.get("title", ""))
        kind = next((fields[name] for name in _TYPE_FIELDS if fields.get(name)), "")
        kind = re.sub(r"^cc\.|\.v0p1$|_question$", "", kind.lower()).replace("_", " ")
        if not any(index[name] for name in _RESPONSES) and not _UNMARKABLE.search(kind):
            if not ident or ident not in self._stimuli:
                self._listing.describe(where, joined(map(material, index["presentation"])))
            return
        read = partial(self._question, index, fields, kind, self._stimulus(item) or self._preamble(item) or passage)
        self._listing.add(where, ident or fields.get("bbmd_asi_object_id", ""), read)

    def _question(self, index: Index, fields: Mapping[str, str], kind: str, passage: Text | None) -> Question:
        responses = [each for name in _RESPONSES for each in index[name]]
        if _UNMARKABLE.search(kind):
            raise unmarkable(kind[:40])
        if len(responses) > 1 or (index["render_fib"] and len(index["response_label"]) > 1):
            raise unmarkable("several answers in one question")
        several = responses[0].get("rcardinality", "").lower()
        if several == "ordered" or not (index["render_choice"] or index["render_fib"]):
            raise unmarkable("ordering" if several == "ordered" else "hot spot, slider or drag and drop")
        text = joined(material(each, _without_answers) for each in index["presentation"])
        if text.source.endswith((f"\n\n{BLANK}", f"<div>{BLANK}</div>")) or text.source == BLANK:
            text = joined(material(each, partial(_without_answers, blank="")) for each in index["presentation"])
        if index["material_ref"] or index["matref"]:
            self._listing.notes.append("It refers to material kept elsewhere in the file, which is not shown here.")
        feedback = {each.get("ident", ""): _feedback(each) for each in index["itemfeedback"]}
        if index["render_choice"]:
            multiple = several == "multiple" or bool(re.match("multiple (answer|response)|multi-select", kind))
            multiple &= not any(
                each.get("variablename") == "single_correct_answer" for each in index["setvar"] if is_on(each.text)
            )
            question = self._choice(index, fields, kind, text, feedback, multiple)
        else:
            typed = index["render_fib"][0].get("fibtype", "").lower()
            ranged = any(index[name] for name in ("response_num", "vargte", "vargt", "varlte", "varlt"))
            numeric = ranged or "numeric" in kind or typed in ("decimal", "integer", "scientific")
            keying = Keying(self._listing, Conditions(index, "number" if numeric else "text"), feedback)
            question = keying.numeric(text) if numeric else keying.short_answer(text)
        return self._source.adopted(replace(question, passage=passage) if passage else question, self._file, True)

    def _choice(
        self, index: Index, fields: Mapping[str, str], kind: str, text: Text, feedback: dict[str, Text], multiple: bool
    ) -> Question:
        # Blackboard names an option's feedback after it, in a rule that is never reached.
        named = {label.get("ident") for label in index["response_label"]} if "bbmd_questiontype" in fields else ()
        own = {name: feedback.pop(name) for name in list(feedback) if name in named}
        options = options_by_id([_option(label, own) for label in index["response_label"]])
        keying = Keying(self._listing, Conditions(index, "multiple" if multiple else "single", options), feedback)
        partly = is_on(fields.get("bbmd_partialcredit"))
        if multiple:
            # Canvas and Blackboard give partial credit that their rules do not show, and D2L's show too much.
            hidden = partly or fields.get("question_type") == "multiple_answers_question"
            question = keying.multiple(text, options, hidden or (False if fields.get("grading_type") == "0" else None))
        else:
            question = keying.single(text, options, kind in ("true false", "true/false", "either/or") or None)
            if partly:
                self._listing.notes.append("The file allows partial credit. Here only a full-credit answer is right.")
        shuffle = is_on(index["render_choice"][0].get("shuffle")) or (self._shuffle and question.kind != "true_false")
        return question if shuffle else replace(question, shuffle=False)


def _fields(index: Index) -> dict[str, str]:
    fields = {
        words(label): words(entry) for label, entry in zip(index["fieldlabel"], index["fieldentry"], strict=False)
    }
    for name in ("bbmd_questiontype", "bbmd_asi_object_id", "bbmd_partialcredit", "qmd_itemtype", "grading_type"):
        if index.get(name):
            fields[name] = words(index[name][0])
    return fields


def _for_candidates(element: Element) -> bool:
    return element.get("view", "all").lower() in ("all", "candidate")


def _without_answers(element: Element, name: str, blank: str = BLANK) -> str | None:
    if name == "render_fib" and not children(element, "response_label", "flow_label", "material"):
        return blank
    if name != "response_label":
        return None
    return blank if next(element.iterancestors("{*}render_fib"), None) is not None else ""


def _feedback(element: Element) -> Text:
    return (_for_candidates(element) and unless_empty(material(element))) or Text("")


def _option(label: Element, feedback: dict[str, Text]) -> tuple[str, Option]:
    ident = label.get("ident", "").strip()
    text = material(label) if len(label) else Text(words(label))
    if either := _EITHER_OR.fullmatch(text.source):  # Blackboard writes a code in place of the word.
        text = Text(either[1 if either[3] == "true" else 2].capitalize())
    own = unless_empty(feedback[ident]) if ident in feedback else None
    return ident, Option(text, feedback=own, pinned=label.get("rshuffle", "").lower() == "no")
