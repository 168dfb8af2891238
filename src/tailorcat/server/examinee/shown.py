"""Tests and questions as an examinee sees them. Each is worked out once and then shared by everyone."""

from dataclasses import dataclass
from functools import lru_cache

from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.utils.safestring import SafeString

from tailorcat.content import Question
from tailorcat.server.models import Media, Revision, Test
from tailorcat.server.rendering import html
from tailorcat.server.services.engines import Engine, engine_of
from tailorcat.server.services.writing import writing


@dataclass(frozen=True)
class Outline:
    most: int
    exact: bool
    """Whether everyone gets `most` questions, rather than stopping when enough is known."""
    adapts: bool
    entry_question: Question | None
    pilots: int


def outline_of(test: Test) -> Outline:
    return _outline(engine_of(test))


@lru_cache(maxsize=32)
def _outline(engine: Engine) -> Outline:
    with writing("outline"):  # The chooser is built on first use, and two threads must not both build it.
        method, pilots = engine.chooser.method, engine.pilots.each
    adapts = engine.plan.design.method != "fixed"
    exact = not getattr(engine.plan.settings, "stops_early", adapts)
    scored = min(method.length, len(engine.bank) - len(engine.bank.retired))
    return Outline(scored + pilots, exact, adapts, method.entry_question(), pilots)


class Links:
    """Gives media addresses that say nothing of the file's name, which is often the answer."""

    def __init__(self, slug: str, bank_id: int) -> None:
        self._slug, self._bank_id = slug, bank_id
        self.names: dict[str, str] = {}
        """By token, for each address given out."""

    def __call__(self, name: str) -> str | None:
        token = salted_hmac("tailorcat.media", f"{self._slug}/{name}", algorithm="sha256").hexdigest()[:32]
        if token not in self.names and not Media.objects.filter(bank_id=self._bank_id, name=name).exists():
            return None
        self.names[token] = name
        return reverse("examinee_media", args=[self._slug, token])


@dataclass(frozen=True)
class Asked:
    """All that may be seen before answering. Options are in the revision's order."""

    kind: str
    text: SafeString
    passage: SafeString
    options: tuple[SafeString, ...]
    unit: str
    """What a bare number is read in."""
    media: dict[str, str]


@dataclass(frozen=True)
class Explained:
    """The feedback on a question and on each option, for practice alone."""

    text: SafeString
    options: tuple[SafeString, ...]
    media: dict[str, str]


def question_of(revision: Revision) -> Question:
    question = revision.item.question
    assert question is not None  # Publishing refuses an item without one.
    return question


@lru_cache(maxsize=4096)
def asked(slug: str, revision: Revision) -> Asked:
    question, links = question_of(revision), Links(slug, revision.bank_id)
    options = tuple(html(option.text, links) for option in question.options)
    unit = next((unit.name for unit in question.units if unit.multiplier == 1), "")
    return Asked(question.kind, html(question.text, links), html(question.passage, links), options, unit, links.names)


@lru_cache(maxsize=4096)
def explained(slug: str, revision: Revision) -> Explained:
    question, links = question_of(revision), Links(slug, revision.bank_id)
    options = tuple(html(option.feedback, links) for option in question.options)
    return Explained(html(question.feedback, links), options, links.names)
