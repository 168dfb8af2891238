"""The page for where an attempt stands: a question, or the feedback on one."""

import math
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.safestring import mark_safe

from tailorcat.questions.marking import key_text
from tailorcat.server.examinee import shown
from tailorcat.server.examinee.pages import page
from tailorcat.server.examinee.result import result_page
from tailorcat.server.models import Answer, Attempt
from tailorcat.server.services import attempts
from tailorcat.server.services.engines import engine_of

CLOSING_SOON = 3600
"""With no time limit, the clock appears this many seconds before the test closes."""

_OPTION = (
    '<label class="option"><input type="{}" name="option" value="{}"{}><span class="letter"></span>'
    '<span class="prose" dir="auto">{}</span></label>'
)


def seconds_left(attempt: Attempt) -> float | None:
    deadline = attempts.deadline_of(attempt)
    return None if deadline is None or attempt.stop else max(0.0, (deadline - timezone.now()).total_seconds())


def turn_page(
    request: HttpRequest, turn: attempts.Turn, *, response: attempts.Response | None = None, **notes: Any
) -> HttpResponse:
    """`response` is shown as selected or typed, in place of the draft."""
    attempt, step = turn.attempt, turn.step
    if step is None:
        return result_page(request, attempt, at_once=not turn.stored)
    asked = shown.asked(attempt.test.slug, engine_of(attempt.test).revisions[step.place])
    response = step.draft if response is None else response
    typed, chosen = (response, ()) if isinstance(response, str) else ("", response or ())
    control = "checkbox" if asked.kind == "multiple_response" else "radio"
    # A loop in the template would take several times as long. The options' texts are sanitised already.
    rows = (
        _OPTION.format(control, n, " checked" * (n in chosen), asked.options[own]) for n, own in enumerate(step.order)
    )
    options = mark_safe("\n".join(rows))
    form = {"options": options, "typed": typed, "several": control == "checkbox", "numeric": asked.kind == "numeric"}
    return page(request, "question", attempt, **form, **_wording(asked), **_progress(attempt, step.number), **notes)


def feedback_page(request: HttpRequest, attempt: Attempt, answer: Answer) -> HttpResponse:
    revision = engine_of(attempt.test).revisions[answer.place]
    question, asked = shown.question_of(revision), shown.asked(attempt.test.slug, revision)
    explained = shown.explained(attempt.test.slug, revision)
    options = [
        {
            "text": asked.options[own],
            "chosen": own in answer.response,
            "correct": question.options[own].correct,
            "feedback": explained.options[own],
        }
        for own in attempt.steps.get(number=answer.number).order
    ]
    key = "" if options else key_text(question)
    review = {"answer": answer, "options": options, "key": key, "explanation": explained.text}
    return page(request, "feedback", attempt, **review, **_wording(asked), **_progress(attempt, answer.number))


def _wording(asked: shown.Asked) -> dict[str, str]:
    return {"kind": asked.kind, "stem": asked.text, "passage": asked.passage, "unit": asked.unit}


def _progress(attempt: Attempt, number: int) -> dict[str, Any]:
    """Numbers are given as text, which keeps a locale's separators out of attributes."""
    outline = shown.outline_of(attempt.test)
    found = {
        "attempt": str(attempt.pk),
        "ended": bool(attempt.stop),
        "step": str(number),
        "number": str(number + 1),
        "most": str(max(outline.most, number + 1)),  # An answer to a withdrawn question earns another question.
        "exact": outline.exact,
    }
    if (seconds := seconds_left(attempt)) is None:
        return found
    minutes, rest = divmod(math.ceil(seconds), 60)
    reading = f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    from_seconds = math.ceil(seconds) if attempt.deadline else CLOSING_SOON
    clock = {"seconds": f"{seconds:.3f}", "reading": reading, "shown_from": str(from_seconds)}
    return found | clock | {"early": seconds > from_seconds}
