"""Questions, keys and answers as plain words, for tables and exports."""

from bisect import bisect_right
from dataclasses import replace

from django.utils.translation import gettext_lazy as _

from tailorcat.content import Question, Text
from tailorcat.questions.marking import key_text
from tailorcat.questions.render import as_plain
from tailorcat.server.models import Revision
from tailorcat.server.services.attempts import Given

_DIFFICULTIES = _("Very hard"), _("Hard"), _("Middling"), _("Easy"), _("Very easy")
_SHARES_RIGHT = 0.3, 0.5, 0.7, 0.85
"""Where each word after the first begins. They sit high, because guessing alone gets some right."""


def difficulty(expected: float) -> str:
    return str(_DIFFICULTIES[bisect_right(_SHARES_RIGHT, expected)])


def question_of(revision: Revision) -> Question:
    """For a bare id, which a program showed and marked, it is the id with no key."""
    return revision.item.question or Question("short_answer", Text(revision.item.id))


def plain(question: Question) -> Question:
    """The question without markup in its text or its options."""
    options = tuple(replace(option, text=Text(as_plain(option.text))) for option in question.options)
    return replace(question, text=Text(as_plain(question.text)), options=options)


def key(question: Question) -> str:
    return key_text(plain(question))


def given(question: Question, response: Given) -> str:
    """A stored response to a `plain` question."""
    if isinstance(response, dict):
        return str(_("(marked by another program)"))
    if isinstance(response, str):
        return response
    return "; ".join(question.options[place].text.source for place in response)
