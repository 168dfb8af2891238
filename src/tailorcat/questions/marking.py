"""Marking: a response to a question is right or wrong, or it cannot be understood and is asked for again."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

from tailorcat import limits
from tailorcat.content import Question, Span, Unit
from tailorcat.errors import UserError, listed
from tailorcat.questions import wildcards
from tailorcat.questions.numbers import AmbiguousNumber, number_text, parse_number
from tailorcat.questions.render import as_plain

# Phones curl quotes as they are typed, and pasted or right-to-left text carries invisible marks.
_KEYBOARD = str.maketrans("‘’“”", "''\"\"", "\u00ad\u200b\u200e\u200f\ufeff")
_TURKISH = str.maketrans("Iİ", "ıi")


class AskAgain(UserError):
    """A response that cannot be marked. It costs the examinee nothing, and the message is for them."""


@dataclass(frozen=True)
class Marked:
    correct: bool
    option: int | None = None
    """The place of the option chosen, from 0, where the question takes exactly one."""


def mark(question: Question, response: Sequence[int] | str) -> Marked:
    """Mark the places (from 0) of the options chosen or, for short answer and numeric, the text typed."""
    if question.kind not in ("short_answer", "numeric"):
        return _mark_choice(question, response)
    if not isinstance(response, str):
        raise AskAgain("Type an answer.")
    if len(response) > limits.TYPED_CHARACTERS.most:
        raise AskAgain(f"That answer is past the limit of {limits.TYPED_CHARACTERS.most:,} characters. Shorten it.")
    typed = _tidy(response)
    if not typed:
        raise AskAgain("Type an answer.")
    if question.kind == "numeric":
        value = _quantity(typed, question.units)
        return Marked(any(_within(value, span) for span in question.spans))
    return Marked(any(_same_words(typed, _tidy(form), question) for form in question.accepted))


def key_text(question: Question) -> str:
    """The right answer in words. It is plain text, so a page must escape it."""
    if question.kind == "short_answer":
        return " or ".join(question.accepted)
    if question.kind == "numeric":
        unit = next((f" {unit.name}" for unit in question.units if unit.multiplier == 1), "")
        return " or ".join(_span_text(span) + unit for span in question.spans)
    joint = " and " if question.kind == "multiple_response" else " or "
    return joint.join(as_plain(option.text) for option in question.options if option.correct)


def _mark_choice(question: Question, response: Sequence[int] | str) -> Marked:
    count = len(question.options)
    if not all(isinstance(place, Integral) and 0 <= int(place) < count for place in response):
        raise AskAgain(f"Choose from the {count} options shown.")
    chosen = {int(place) for place in response}
    keys = {place for place, option in enumerate(question.options) if option.correct}
    if question.kind == "multiple_response":
        if not chosen:
            raise AskAgain("Choose at least one option.")
        return Marked(chosen == keys)
    if len(chosen) != 1:
        raise AskAgain("Choose one option.")
    return Marked(chosen <= keys, min(chosen))


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).translate(_KEYBOARD).split())


def _same_words(typed: str, form: str, question: Question) -> bool:
    same = wildcards.fits if question.wildcards else str.__eq__
    if question.case_sensitive:
        return same(typed, form)
    # Unicode's default folding does not pair İ with i, or I with ı.
    return any(same(typed.translate(table).casefold(), form.translate(table).casefold()) for table in ({}, _TURKISH))


def _quantity(typed: str, units: Sequence[Unit]) -> float:
    """The number typed, in the question's own unit. A unit may stand before or after it, or be left out."""
    readings = [(typed, 1.0)]
    for unit in units:
        name = _tidy(unit.name)
        readings += [(typed.removesuffix(name), unit.multiplier), (typed.removeprefix(name), unit.multiplier)]
    for digits, multiplier in readings:
        try:
            value = parse_number(digits)
        except AmbiguousNumber as error:
            raise AskAgain(str(error)) from None
        if value is not None:
            return float(value) / multiplier
    allowed = f", alone or with a unit ({listed(unit.name for unit in units)})" if units else ""
    raise AskAgain(f"Type a number such as 12, 0.5 or 1/2{allowed}.")


def _within(value: float, span: Span) -> bool:
    # An end worked out as key + tolerance, or a change of unit, can be off in its last binary digits.
    return math.isclose(value, min(max(value, span.low), span.high), rel_tol=1e-14)


def _span_text(span: Span) -> str:
    return number_text(span.low) if span.low == span.high else f"{number_text(span.low)} to {number_text(span.high)}"
