"""Attempts. `answer` is the busiest endpoint, and looks up nothing that it can do without."""

from datetime import datetime
from typing import Annotated, Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Query, Router
from pydantic import BaseModel, ConfigDict, Field, field_validator

from tailorcat.errors import UserError
from tailorcat.questions.marking import AskAgain
from tailorcat.server.api import handles
from tailorcat.server.api.errors import Refusal, or_error
from tailorcat.server.api.items import Item, item_at
from tailorcat.server.api.responses import Choice, understood
from tailorcat.server.api.shapes import Name, Paging, Sent, page, page_of, unchecked
from tailorcat.server.media_files import media_response
from tailorcat.server.models import Attempt, Media, Step, Test
from tailorcat.server.services import attempts, hot_queries
from tailorcat.server.services.gradebook import State, state_of

router = Router(tags=["Attempts"])


class Starting(Sent):
    examinee: Name = Field(description="Your name or id for them. Capitals count.", examples=["examinee-1"])
    prior: float | None = Field(None, ge=-1e6, le=1e6, description="Where a method with an entry rule starts them.")

    @field_validator("examinee", mode="before")
    @classmethod
    def _numbered(cls, value: object) -> object:
        return str(value) if type(value) is int else value


class Answering(Sent):
    """Send `response` or `correct`, not both."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"step": 0, "response": "A"}, {"step": 1, "correct": True}]}
    )

    step: int = Field(ge=0, le=2**31 - 1, description="From the reply that gave the item.")
    response: Choice | Annotated[list[Choice], Field(max_length=500)] | None = Field(
        None, description="An option's letter, place or text, or a list of them; or else text, a number, true or false."
    )
    correct: bool | Annotated[int, Field(ge=0, le=1)] | None = Field(None, description="Your own mark.")


class Turn(BaseModel):
    id: int = Field(description="The attempt's.")
    step: int = Field(description="The number of answers so far.")
    item: Item | None = Field(description="What to ask next, or null once the attempt has ended.")
    state: State
    stop: str | None = Field(description="Why it ended.")
    deadline: datetime | None = Field(description="The end of their time, or the closing time if that comes first.")


class AttemptRow(BaseModel):
    id: int
    examinee: str
    state: State
    stop: str | None
    started_at: datetime
    finished_at: datetime | None


@router.post("/attempts/{int:attempt_id}/answers", response=or_error(Turn, 409))
def answer(request: HttpRequest, attempt_id: int, sent: Answering) -> HttpResponse:
    """Store an answer, and get the next item. The same answer again changes nothing; a different one is a 409."""
    if (sent.response is None) == (sent.correct is None):
        raise UserError("Send either `response` or, if you marked the item yourself, `correct`.")
    taken = False

    def given(step: Step) -> attempts.Given:
        nonlocal taken
        taken = True
        return _given(sent, step.attempt.test, step)

    turn = attempts.answer(attempt_id, sent.step, given)
    if taken:
        return _reply(turn, sent.step + 1)
    answered = _answered(turn)
    if sent.step >= answered:
        if turn.step is None:
            raise Refusal("attempt_ended", f"This attempt has ended ({turn.attempt.stop}). The answer was not stored.")
        raise Refusal("wrong_step", f"This attempt is at step {answered}. Resume it to get that step's item.")
    if _differs(sent, turn.attempt):
        raise Refusal("different_answer", f"Step {sent.step} has a different answer already, and that one stands.")
    return _reply(turn, answered)


@router.post("/tests/{int:test_id}/attempts", response=or_error(Turn, 409), summary="Start or resume")
def start(request: HttpRequest, test_id: int, sent: Starting) -> HttpResponse:
    """Each examinee has one attempt, so this is safe to repeat. A test with a roster takes only the names on it."""
    turn = handles.begin(test_id, sent.examinee, sent.prior)
    return _reply(turn, _answered(turn))


@router.get("/attempts/{int:attempt_id}", response=or_error(Turn))
def get_attempt(request: HttpRequest, attempt_id: int) -> HttpResponse:
    turn = attempts.current(attempt_id)
    return _reply(turn, _answered(turn))


@router.get("/tests/{int:test_id}/attempts", response=or_error(page_of(AttemptRow)))
def list_attempts(request: HttpRequest, test_id: int, paging: Query[Paging]) -> dict[str, Any]:
    def told(each: Attempt) -> dict[str, Any]:
        times = {"started_at": each.started_at, "finished_at": each.finished_at}
        return {"examinee": each.examinee.name, **_standing(each), **times}

    rows = Attempt.objects.filter(test_id=test_id, preview=False).select_related("examinee")
    return page(request, paging, rows, lambda some: map(told, some))


_FILE = {"responses": {200: {"content": {"*/*": {"schema": {"type": "string", "format": "binary"}}}}}}


@router.get("/media/{int:media_id}", response=or_error(None), url_name="media", openapi_extra=_FILE)
def get_media(request: HttpRequest, media_id: int) -> HttpResponse:
    """A picture or a sound that an item names."""
    return media_response(request, get_object_or_404(Media, pk=media_id))


def _given(sent: Answering, test: Test, step: Step) -> attempts.Given:
    if sent.response is None:
        return {"correct": bool(sent.correct)}
    return understood(sent.response, item_at(test, step))


def _differs(sent: Answering, attempt: Attempt) -> bool:
    try:
        given = _given(sent, attempt.test, attempt.steps.get(number=sent.step))
    except AskAgain:
        return True
    return attempts.contradicts(attempt, sent.step, given)


def _answered(turn: attempts.Turn) -> int:
    return turn.step.number if turn.step else len(hot_queries.marks_so_far(turn.attempt.pk))


def _standing(attempt: Attempt) -> dict[str, Any]:
    state = state_of(attempt.stop, attempt.accepted, attempt.voided)
    return {"id": attempt.pk, "state": state, "stop": attempt.stop or None}


def _reply(turn: attempts.Turn, answered: int) -> HttpResponse:
    item, deadline = turn.step and item_at(turn.attempt.test, turn.step), attempts.deadline_of(turn.attempt)
    return unchecked(
        _standing(turn.attempt) | {"step": answered, "item": item, "deadline": deadline and deadline.isoformat()}
    )
