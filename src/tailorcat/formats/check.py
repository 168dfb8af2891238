"""The check that every bank passes through, whatever its format."""

import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache

from tailorcat import limits
from tailorcat.bank import Bank, Item, Remark
from tailorcat.content import Question, Text
from tailorcat.errors import UserError, listed
from tailorcat.formats.media import absence
from tailorcat.questions.references import may_refer, references
from tailorcat.questions.render import flaws, may_be_flawed


class Faulty(Exception):
    """Why one question cannot be imported. A reader lists it and goes on to the next."""


def checked(
    name: str,
    found: Iterable[tuple[str, Item] | Remark],
    notes: Iterable[Remark] = (),
    media: Mapping[str, bytes] | None = None,
) -> Bank:
    """The bank of the sound items. `found` has, in the file's order, each (place, item) and a Remark for each
    question that the reader skipped. `notes` is read after it."""
    kept: dict[str, tuple[str, Item]] = {}
    skipped: list[Remark] = []
    seen: dict[str, tuple[list[str], list[str]]] = {}
    survey = cache(_survey)  # A passage is shared by many questions.
    for entry in found:
        if isinstance(entry, Remark):
            skipped.append(entry)
        elif reason := _fault(entry[1], kept):
            skipped.append(Remark(entry[0], reason))
        else:
            try:
                seen[entry[1].id] = _looked_over(entry[1].question, survey)
                kept[entry[1].id] = entry
            except UserError as error:  # Nested too deep to be shown.
                skipped.append(Remark(entry[0], str(error)))
        limits.ITEMS.check(len(kept) + len(skipped), name)
    remarks = [*notes, *_repeats(kept.values())]
    noted = {remark.reason for remark in remarks}  # A reader that looked for a picture has said that it is missing.
    items = []
    for where, item in kept.values():
        wanted, flawed = seen[item.id]
        absent = [absence(each) for each in wanted if each not in (media or {})]
        remarks += [Remark(where, reason) for reason in dict.fromkeys(absent + flawed) if reason not in noted]
        if unknown := [enemy for enemy in item.enemies if enemy not in kept]:
            remarks.append(Remark(where, f"Its enemies include ids that are not in the bank: {listed(unknown)}."))
            item = replace(item, enemies=tuple(enemy for enemy in item.enemies if enemy in kept))
        items.append(item)
    return Bank(tuple(items), name, media or {}, tuple(skipped), tuple(remarks))


def _survey(text: Text) -> tuple[list[str], list[str]]:
    return references(text), list(flaws(text))


def _looked_over(
    question: Question | None, survey: Callable[[Text], tuple[list[str], list[str]]]
) -> tuple[list[str], list[str]]:
    """The media that it refers to, and what else will not be shown as meant."""
    found = [survey(text) for text in question.texts() if may_refer(text) or may_be_flawed(text)] if question else []
    return [each for wanted, _ in found for each in wanted], [each for _, flawed in found for each in flawed]


def _fault(item: Item, kept: Mapping[str, tuple[str, Item]]) -> str | None:
    if item.id in kept:
        return f"It repeats the id '{item.id}' of {kept[item.id][0]}. Give each item its own id."
    return _question_fault(item.question) if item.question else None


def _question_fault(question: Question) -> str | None:
    if not question.text.source.strip():
        return "It has no question text."
    if question.kind in ("short_answer", "numeric"):
        keyed = bool(question.accepted or question.spans)
    elif len(question.options) < 2:
        return "It has fewer than two options. Add more."
    else:
        keyed = any(option.correct for option in question.options)
    if not keyed:
        return "It has no key. Give the right answer."
    # Case counts: "Which is capitalised correctly?" is a fair question.
    texts = [" ".join(unicodedata.normalize("NFC", option.text.source).split()) for option in question.options]
    if len(set(texts)) < len(texts):
        return f"It has identical options ('{max(texts, key=texts.count)}'). Change or remove one."
    return None


def _repeats(entries: Iterable[tuple[str, Item]]) -> Iterable[Remark]:
    """A repeated question is kept, since answers already collected may name either id."""
    first: dict[object, str] = {}
    for where, item in entries:
        if question := item.question:
            options = frozenset(option.text.source for option in question.options)
            same = (" ".join(question.text.source.split()), question.passage, options)
            if same in first:
                yield Remark(where, f"It repeats the question of {first[same]}. Remove one, or make them enemies.")
            first.setdefault(same, where)
