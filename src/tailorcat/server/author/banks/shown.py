"""Questions and remarks, ready for a template."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from tailorcat.questions.marking import key_text
from tailorcat.questions.render import as_plain
from tailorcat.server.author.banks.reading_form import for_pages
from tailorcat.server.author.giving import words
from tailorcat.server.author.giving.findings import FEW_ANSWERS
from tailorcat.server.models import QuestionBank, Revision
from tailorcat.server.rendering import html
from tailorcat.server.services import banks, references
from tailorcat.server.services.learned import learned

KINDS = {
    "single_choice": _("Choose one"),
    "multiple_response": _("Choose all that apply"),
    "true_false": _("True or false"),
    "short_answer": _("Short answer"),
    "numeric": _("Number"),
}


def cards(bank: QuestionBank, revisions: Sequence[Revision]) -> list[dict[str, Any]]:
    """Each question as examinees see it, with its key and feedback."""

    @cache
    def link(name: str) -> str | None:
        return reverse("bank_media", args=(bank.pk, name)) if banks.media_of(bank).filter(name=name).exists() else None

    def card(revision: Revision) -> dict[str, Any]:
        if (question := revision.item.question) is None:
            return {"item": revision.item}
        return {
            "item": revision.item,
            "kind": KINDS[question.kind],
            **{name: html(getattr(question, name), link) for name in ("passage", "text", "feedback")},
            "options": [(html(each.text, link), each.correct, html(each.feedback, link)) for each in question.options],
            "key": key_text(question),
        }

    return list(map(card, revisions))


def rows(bank: QuestionBank, revisions: Sequence[Revision]) -> list[dict[str, Any]]:
    """Each question in a line, with what is known of it."""
    binding = references.is_binding(bank)
    return [
        {
            "position": revision.position,
            "item": revision.item,
            "text": as_plain(question.text)[:400] if (question := revision.item.question) else "",
            "kind": KINDS[question.kind] if question else "",
            "pilot": revision.pilot,
            "in_reference": binding and revision.in_reference,
            "known": known,
            "rough": known.answers < FEW_ANSWERS,
            "difficulty": "" if known.expected is None else words.difficulty(known.expected),
            "percent": round(100 * (known.expected or 0)),
        }
        for revision, known in zip(revisions, learned(revisions), strict=True)
    ]


def remarks(found: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    return [remark | {"reason": for_pages(remark["reason"])} for remark in found]
