"""What the two writers share: a bank cut down to what Moodle's formats can hold, and a record of what was cut."""

from collections.abc import Iterator
from dataclasses import replace

from tailorcat.bank import Bank
from tailorcat.content import Question, Text
from tailorcat.formats.losses import Losses, questions_of
from tailorcat.questions.render import as_html


def exported(bank: Bank, losses: Losses) -> Iterator[tuple[str, Question, str | None]]:
    """Each id and question, and its topic where that differs from the one before."""
    topic = ""
    for item, question in questions_of(bank, losses):
        yield item.id, _fitted(item.id, question, losses), None if item.topic == topic else item.topic
        topic = item.topic


def _fitted(item_id: str, question: Question, losses: Losses) -> Question:
    if question.passage:
        losses.add(item_id, "A passage becomes the start of each question's own text")
        question = replace(question, text=_joined(question.passage, question.text), passage=None)
    if any(option.pinned for option in question.options):
        losses.add(item_id, "An option cannot be pinned, so shuffling is turned off")
        question = replace(question, shuffle=False)
    if question.kind == "true_false":
        words = [option.text.source.strip().lower() for option in question.options]
        if words != ["true", "false"] or sum(option.correct for option in question.options) != 1:
            losses.add(item_id, "True/false with other words, order or keys becomes single choice")
            question = replace(question, kind="single_choice")
        elif question.shuffle:
            losses.add(item_id, "True and False will not be shuffled")
    return question


def _joined(passage: Text, text: Text) -> Text:
    if passage.markup == text.markup != "html":
        return Text(f"{passage.source}\n\n{text.source}", text.markup)
    parts = (part.source if part.markup == "html" else as_html(part, lambda name: name) for part in (passage, text))
    return Text("\n".join(f"<div>{part}</div>" for part in parts), "html")
