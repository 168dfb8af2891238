"""From Moodle's answers, each worth a share of the mark, to a question that is right or wrong, and back."""

import re
from collections.abc import Callable, Sequence
from decimal import Context, Decimal
from typing import NamedTuple, TypeVar

from tailorcat import limits
from tailorcat.content import Option, Question, Span, Text
from tailorcat.errors import listed
from tailorcat.formats.check import Faulty
from tailorcat.formats.credit import named, near_miss_credit, partial_credit, several_keys
from tailorcat.questions import wildcards
from tailorcat.questions.numbers import AmbiguousNumber, parse_number

T = TypeVar("T")

EXACT = Context(prec=700)
"""Holds the sum of any two floats, so that 0.3 ± 0.1 ends at 0.2 and 0.4."""
LARGEST = 1e300
ANY_NUMBER = Span(-LARGEST, LARGEST)
_DECIMAL = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]{1,3})?")


class Answer(NamedTuple):
    text: Text
    percent: float
    feedback: Text | None = None

    @property
    def full(self) -> bool:
        return self.percent >= 99.999  # Moodle's own allowance for rounding.


def check_count(answers: Sequence[object]) -> None:
    if len(answers) > limits.OPTIONS.most:
        raise Faulty(f"It is past the limit of {limits.OPTIONS.most:,} {limits.OPTIONS.of}.")


def number(text: str, role: str) -> Decimal:
    """`role` names the number in a message."""
    text = text.strip()
    if _DECIMAL.fullmatch(text) and abs(float(text)) <= LARGEST:
        return Decimal(text)
    try:
        value = parse_number(text)
    except AmbiguousNumber as error:
        raise Faulty(f"Its {role} {error}") from None
    if value is None:
        raise Faulty(f"Its {role} '{text[:40]}' is not a number.")
    return EXACT.divide(value.numerator, value.denominator)


def span_around(centre: str, tolerance: str) -> Span:
    if centre.strip() == "*":
        return ANY_NUMBER
    value, margin = number(centre, "answer"), number(tolerance.strip() or "0", "tolerance").copy_abs()
    return Span(float(EXACT.subtract(value, margin)), float(EXACT.add(value, margin)))


def single_choice(text: Text, answers: Sequence[Answer], notes: list[str]) -> Question:
    answers = _filled(answers)
    _note_partial_credit(answers, notes)
    if len(keys := [answer.text for answer in answers if answer.full]) > 1:
        notes.append(several_keys(keys))
    return Question("single_choice", text, tuple(Option(each.text, each.full, each.feedback) for each in answers))


def multiple_response(text: Text, answers: Sequence[Answer], notes: list[str]) -> Question:
    """The key is every option that adds to the mark."""
    answers = _filled(answers)
    keys = [answer.text for answer in answers if answer.percent > 0]
    if len(keys) > 1 or any(-100 < answer.percent <= 0 for answer in answers):
        notes.append(near_miss_credit("Moodle", keys))
    options = tuple(Option(answer.text, answer.percent > 0, answer.feedback) for answer in answers)
    return Question("multiple_response", text, options)


def true_false(text: Text, truth: bool, if_true: Text | None, if_false: Text | None) -> Question:
    options = Option(Text("True"), truth, if_true), Option(Text("False"), not truth, if_false)
    return Question("true_false", text, options, shuffle=False)


def short_answer(text: Text, answers: Sequence[Answer], case_sensitive: bool, notes: list[str]) -> Question:
    answers = [answer for answer in answers if answer.text.source]
    fold = str if case_sensitive else str.casefold
    patterns = [wildcards.pieces(fold(answer.text.source)) for answer in answers]
    _check_order(answers, patterns, wildcards.overlap)
    _note_partial_credit(answers, notes)
    forms = [answer.text.source for answer in answers if answer.full]
    if any(not form.strip("*") for form in forms):
        raise Faulty("It accepts any answer, so it cannot be marked right or wrong.")
    if wild := [form for form in forms if len(wildcards.pieces(form)) > 1]:
        notes.append(f"As in Moodle, * stands for any characters in {listed(wild)}. For an asterisk, write \\*.")
    accepted = tuple(form if wild else wildcards.pieces(form)[0] for form in forms)
    return Question("short_answer", text, accepted=accepted, case_sensitive=case_sensitive, wildcards=bool(wild))


def numeric(text: Text, answers: Sequence[Answer], spans: Sequence[Span], notes: list[str]) -> Question:
    """`spans` has one entry an answer."""
    _check_order(answers, spans, lambda one, other: one.low <= other.high and other.low <= one.high)
    _note_partial_credit(answers, notes)
    right = tuple(span for span, answer in zip(spans, answers, strict=True) if answer.full)
    if ANY_NUMBER in right:
        raise Faulty("It accepts any number, so it cannot be marked right or wrong.")
    return Question("numeric", text, spans=right)


def percents(question: Question) -> list[str]:
    """Each option's share of the mark. In multiple response, one wrong choice cancels all the credit."""
    if question.kind != "multiple_response":
        return ["100" if option.correct else "0" for option in question.options]
    share = f"{100 / max(sum(option.correct for option in question.options), 1):.7g}"
    return [share if option.correct else "-100" for option in question.options]


def patterns_of(question: Question) -> list[str]:
    return [form if question.wildcards else wildcards.escaped(form) for form in question.accepted]


def ends_of(span: Span) -> tuple[Decimal, Decimal]:
    """Moodle has no open ranges."""
    return Decimal(repr(float(max(span.low, -LARGEST)))), Decimal(repr(float(min(span.high, LARGEST))))


def _filled(answers: Sequence[Answer]) -> list[Answer]:
    """Moodle drops empty options, such as the one before the `=` of GIFT's `~=right`."""
    if any(answer.percent > 0 and not answer.text.source for answer in answers):
        raise Faulty("Its right option is empty. Fill it in. In GIFT, write \\=, \\~ and \\# for those signs.")
    return [answer for answer in answers if answer.text.source]


def _check_order(answers: Sequence[Answer], reach: Sequence[T], overlap: Callable[[T, T], bool]) -> None:
    """Moodle goes by the first answer that fits, so a wrong one can cut a hole in a right one below it."""
    wrong: list[tuple[Answer, T]] = []
    for answer, own in zip(answers, reach, strict=True):
        if not answer.full:
            wrong.append((answer, own))
        elif earlier := next((each for each, other in wrong if overlap(own, other)), None):
            raise Faulty(
                f"Its answer {named([earlier.text])} lacks full credit and overrides part of the right answer "
                f"{named([answer.text])}, which cannot be marked here. Move it below the right answer, or remove it."
            )


def _note_partial_credit(answers: Sequence[Answer], notes: list[str]) -> None:
    if partial := [(answer.text, answer.percent) for answer in answers if answer.percent > 0 and not answer.full]:
        if not any(answer.full for answer in answers):
            raise Faulty("It has no key: no answer has full credit. Give the right answer 100%.")
        notes.append(partial_credit("Moodle", partial))
