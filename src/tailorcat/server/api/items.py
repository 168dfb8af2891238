"""An item as a caller is to show it, without its key."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from django.urls import reverse
from pydantic import BaseModel, Field

from tailorcat.content import Kind, Question, Text
from tailorcat.questions.references import media_type
from tailorcat.questions.render import as_html, as_plain
from tailorcat.server.models import Media, Revision, Step, Test
from tailorcat.server.services.engines import engine_of


class Words(BaseModel):
    text: str = Field(description="Plain text. Escape it before you put it in a page.")
    html: str = Field(description="Sanitised HTML, with formulas as MathML.")


class Option(Words):
    place: int = Field(description="From 0, in the order shown.")
    letter: str


class File(BaseModel):
    url: str = Field(description="As the HTML names it. Fetching it needs the token.")
    type: str


class Item(BaseModel):
    """A bare id has null or an empty list for all but `id`."""

    id: str
    kind: Kind | None
    text: str | None
    html: str | None
    passage: Words | None
    options: list[Option] = Field(description="In the order to show them, which differs between examinees.")
    unit: str | None = Field(description="What a bare number is read in.")
    media: list[File]


@dataclass(frozen=True)
class Worded:
    fields: dict[str, Any]
    options: list[dict[str, str]]
    """In the revision's order."""


def letter(place: int) -> str:
    """A to Z, then AA, AB and so on."""
    return (letter(place // 26 - 1) if place >= 26 else "") + chr(ord("A") + place % 26)


def item_at(test: Test, step: Step) -> dict[str, Any]:
    found = worded(test.slug, engine_of(test).revisions[step.place])
    options = [{"place": n, "letter": letter(n), **found.options[own]} for n, own in enumerate(step.order)]
    return found.fields | {"options": options}


@lru_cache(maxsize=4096)
def worded(slug: str, revision: Revision) -> Worded:
    """`slug` is in the key because a database can use a deleted revision's id again."""
    media: dict[str, str] = {}

    def address(name: str) -> str | None:
        """By number, since a file's name is often the answer."""
        pk = Media.objects.filter(bank_id=revision.bank_id, name=name).values_list("pk", flat=True).first()
        if pk is None:
            return None
        url = reverse("api:media", args=[pk])
        media[url] = media_type(name)
        return url

    def words(text: Text) -> dict[str, str]:
        return {"text": as_plain(text), "html": as_html(text, address)}

    fields: dict[str, Any] = dict.fromkeys(Item.model_fields) | {"id": revision.item.id}
    question: Question | None = revision.item.question
    if question:
        unit = next((unit.name for unit in question.units if unit.multiplier == 1), None)
        passage = question.passage and words(question.passage)
        fields |= {"kind": question.kind, **words(question.text), "passage": passage, "unit": unit}
    options = [words(option.text) for option in question.options] if question else []
    return Worded(fields | {"media": [{"url": url, "type": kind} for url, kind in media.items()]}, options)
