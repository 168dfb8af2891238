"""A bank as GIFT."""

import base64
import re
from pathlib import Path

from tailorcat.bank import Bank, Remark
from tailorcat.content import Question, Text
from tailorcat.formats.files import write_bytes
from tailorcat.formats.losses import Losses
from tailorcat.formats.media import relinked
from tailorcat.formats.moodle.answers import ends_of, patterns_of, percents
from tailorcat.formats.moodle.exporting import exported
from tailorcat.formats.moodle.texts import AUTO, category_of, format_of, lines_of
from tailorcat.questions.references import media_type
from tailorcat.questions.render import media_names

_CONTROL = re.compile(r"[\\:#={}~]")


def write_gift(bank: Bank, path: Path) -> list[Remark]:
    losses = Losses(path.name)
    blocks = []
    for item_id, question, topic in exported(bank, losses):
        if topic is not None:
            blocks.append(f"$CATEGORY: {category_of(topic)}\n")
        blocks.append(_Writer(bank, item_id, question, losses).block())
    write_bytes(path, "\n".join(blocks).encode(errors="replace"))
    return losses.remarks()


def _escaped(words: str) -> str:
    return "\\n".join(lines_of(_CONTROL.sub(r"\\\g<0>", words.strip())))


def _tagged(words: str, markup: str, default: str) -> str:
    """A format's tag also stops words that begin with `[` or `%` from being read as a tag or a weight."""
    escaped = _escaped(words)
    if markup == default and not escaped.startswith(("[", "%")):
        return escaped
    return f"[{'moodle' if markup == AUTO else markup}]{escaped}"


class _Writer:
    def __init__(self, bank: Bank, item_id: str, question: Question, losses: Losses) -> None:
        self._media, self._id, self._question, self._losses = bank.media, item_id, question, losses
        self._format = format_of(question.text)

    def block(self) -> str:
        question = self._question
        lines = self._answers()
        if question.feedback:
            lines.append("####" + self._text(question.feedback))
        opening = "{#" if question.kind == "numeric" else "{"
        head = f"::{_escaped(self._id)}::{self._text(question.text, AUTO)}{opening}"
        return "\n\t".join([head, *lines]) + "\n}\n"

    def _lose(self, loss: str) -> None:
        self._losses.add(self._id, loss)

    def _text(self, text: Text, default: str | None = None) -> str:
        addresses = {
            name: f"data:{media_type(name)};base64,{base64.b64encode(self._media[name]).decode()}"
            for name in (media_names(text) if self._media else ())
            if name in self._media
        }
        if addresses:
            self._lose("Pictures and sounds are written into the text, without their file names")
        return _tagged(relinked(text, addresses).source, format_of(text), default or self._format)

    def _answers(self) -> list[str]:
        question = self._question
        if question.kind == "numeric":
            if question.units:
                self._lose("GIFT has no units, so only a bare number will be understood")
            return [f"={low}" if low == high else f"={low}..{high}" for low, high in map(ends_of, question.spans)]
        if question.kind == "short_answer":
            return self._short_answers()
        if question.kind == "true_false":
            wrong, right = sorted(question.options, key=lambda option: option.correct)
            said = [
                option.feedback for option in ((wrong, right) if right.feedback else (wrong,) if wrong.feedback else ())
            ]
            truth = "TRUE" if question.options[0].correct else "FALSE"
            return ["#".join([truth, *(self._text(text) if text else "" for text in said)])]
        return self._options()

    def _short_answers(self) -> list[str]:
        if self._question.case_sensitive:
            self._lose("GIFT cannot require letter case, so it will be forgiven")
        forms = patterns_of(self._question)
        if any("->" in form for form in forms):
            self._lose("Moodle will mistake an answer that holds -> for matching")
        return [f"=%100%{_tagged(form, AUTO, AUTO)}" for form in forms]

    def _options(self) -> list[str]:
        question = self._question
        if not question.shuffle:
            self._lose("GIFT cannot turn shuffling off, so the options will be shuffled")
        markers = [f"~%{percent}%" for percent in percents(question)]
        if question.kind == "single_choice":
            markers = ["=" if option.correct else "~" for option in question.options]
            if "~" not in markers:  # Without one, it would be a short answer.
                markers[-1] = "~%100%"
        return [
            marker + self._text(option.text) + (f"#{self._text(option.feedback)}" if option.feedback else "")
            for marker, option in zip(markers, question.options, strict=True)
        ]
