"""Tests and their rosters."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import PurePath
from typing import Annotated, Any, Literal

import pydantic
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from ninja import Query, Router
from pydantic import AwareDatetime, BaseModel, Field, Json

from tailorcat.errors import UserError
from tailorcat.formats.options import BankOptions
from tailorcat.methods.plan import METHODS, Design
from tailorcat.server.api import banks as bank_shapes
from tailorcat.server.api import forms, handles
from tailorcat.server.api.access import author_of, test_at
from tailorcat.server.api.errors import invalid, or_error
from tailorcat.server.api.shapes import Name, Paging, Sent, page, page_of
from tailorcat.server.models import Examinee, QuestionBank, Test
from tailorcat.server.running.options import Giving
from tailorcat.server.services import banks, gradebook, people, publishing, releases
from tailorcat.server.services.writing import writing
from tailorcat.settings import take

router = Router(tags=["Tests"])
Moment = Annotated[AwareDatetime, Field(ge=datetime(1970, 1, 1, tzinfo=UTC), le=datetime(9000, 1, 1, tzinfo=UTC))]


class Person(Sent):
    name: Name
    extra_time: int = Field(0, ge=0, le=people.MOST_EXTRA_TIME, description="In percent: 100 is double time.")
    prior: float | None = Field(None, ge=-1e6, le=1e6, description="Where a method with an entry rule starts them.")


class Adding(Sent):
    people: list[Name | Person] = Field(min_length=1, description="Each is a name, or an object with one.")


class Publishing(BaseModel):
    """The form's fields that are no method's and no command's."""

    bank_id: int | None = Field(None, ge=1, le=2**63 - 1, description="A stored bank, in place of a file.")
    opens_at: Moment | None = Field(None, description="With its time zone, as in 2030-06-01T09:00:00+02:00.")
    closes_at: Moment | None = Field(None, description="With its time zone.")
    shows: Test.Shows = Field(Test.Shows.PERCENT, description="What the pages show someone who has finished.")
    roster: Json[list[Name | Person]] | None = Field(None, description="A JSON list of people. Nobody else can sit it.")


class Published(BaseModel):
    id: int
    title: str
    bank_id: int
    state: Literal["waiting", "open", "closed"]
    mode: Test.Mode
    access: Test.Access
    link: str | None = Field(description="Where people sit it in a browser. Null for a bank of bare ids.")
    settings: dict[str, Any] = Field(description="The method and all its settings.")
    minutes: float | None
    opens_at: datetime | None
    closes_at: datetime | None
    closed_at: datetime | None
    created: datetime


class JustPublished(Published):
    remarks: list[bank_shapes.Remark] = Field(description="What reading the bank left out or changed.")


class Seat(BaseModel):
    name: str
    code: str | None = Field(description="Their personal code for the pages. Null once their attempt is voided.")
    extra_time: int
    attempt: int | None
    state: gradebook.State


def _form() -> dict[str, Any]:
    kinds: dict[str, Any] = {
        "bank_id": {"type": "integer"},
        "shows": {"enum": Test.Shows.values},
        **{name: {"format": "date-time"} for name in ("opens_at", "closes_at")},
    }
    own = {
        name: {"type": "string", "description": field.description} | kinds.get(name, {})
        for name, field in Publishing.model_fields.items()
    }
    design = forms.described(Design)
    shared = forms.described(Design, Giving, BankOptions)
    del shared["arrival"]
    shared["seed"] = design["seed"] | {"description": "Seeds the choice of items. By default it is drawn at random."}
    methods = {name: each for name, each in forms.described(*METHODS.values()).items() if name not in design}
    first = {"bank": forms.FILE, "method": shared["method"], "length": shared["length"]}
    return forms.multipart(first | own | shared | methods)


@router.post("/tests", response=or_error(JustPublished), openapi_extra=_form())
def publish_test(request: HttpRequest) -> dict[str, Any]:
    """Send a file as `bank`, or a stored bank's `bank_id`. All else is optional."""
    author, fields = author_of(request), forms.fields_of(request)
    giving = take(Giving, fields)
    try:
        own = Publishing(**{name: fields.pop(name) for name in Publishing.model_fields if name in fields})
    except pydantic.ValidationError as error:
        raise invalid(error) from None
    if "arrival" in fields:
        raise UserError("arrival is for replays and simulations. Here everyone goes at their own pace, so drop it.")
    bank = _bank(request, author, own.bank_id, fields)
    try:
        test = publishing.publish(
            bank,
            giving.title or (bank.name if own.bank_id else PurePath(bank.name).stem),
            fields,
            bare_ids=True,
            roster=_persons(own.roster or []),
            access=Test.Access.OPEN if own.roster is None else Test.Access.ROSTER,
            mode=Test.Mode.PRACTICE if giving.practice else Test.Mode.EXAM,
            minutes=giving.minutes,
            **own.model_dump(include={"opens_at", "closes_at", "shows"}),
        )
    except UserError:
        if own.bank_id is None:
            banks.delete(bank)
        raise
    with writing():
        handles.enlist(test.examinees.all())
    return _told(test) | {"remarks": bank.remarks}


@router.get("/tests", response=or_error(page_of(Published)))
def list_tests(request: HttpRequest, paging: Query[Paging]) -> dict[str, Any]:
    return page(request, paging, Test.objects.filter(bank__owner=author_of(request)), lambda some: map(_told, some))


@router.get("/tests/{int:test_id}", response=or_error(Published))
def get_test(request: HttpRequest, test_id: int) -> dict[str, Any]:
    return _told(test_at(test_id))


@router.post("/tests/{int:test_id}/close", response=or_error(Published))
def close_test(request: HttpRequest, test_id: int) -> dict[str, Any]:
    """End all attempts, score everyone against one full fit, and freeze the results. It is safe to repeat."""
    test = test_at(test_id)
    releases.close(test, author_of(request))
    return _told(test)


@router.get("/tests/{int:test_id}/roster", response=or_error(page_of(Seat)))
def list_roster(request: HttpRequest, test_id: int, paging: Query[Paging]) -> dict[str, Any]:
    """Everyone in the test, whether or not they have started."""
    return page(request, paging, gradebook.examinees(test_at(test_id)), _seats)


@router.post("/tests/{int:test_id}/roster", response=or_error(page_of(Seat)))
def add_to_roster(request: HttpRequest, test_id: int, sent: Adding) -> dict[str, Any]:
    """Returns the people added. If the test has any of the names already, nobody is added."""
    test, author = test_at(test_id), author_of(request)
    with writing():
        added = people.extend_roster(test, _persons(sent.people), author)
        handles.enlist(added)
        rows = list(_seats(gradebook.examinees(test).filter(pk__range=(added[0].pk, added[-1].pk))))
    return {"count": len(rows), "next": None, "data": rows}


def _bank(request: HttpRequest, author: User, bank_id: int | None, fields: dict[str, Any]) -> QuestionBank:
    if bank_id is None:
        return banks.store(author, forms.uploaded(request, fields))
    if request.FILES:
        raise UserError("Send either a file as `bank`, or `bank_id`.")
    if bank := QuestionBank.objects.filter(pk=bank_id, owner=author, draft=False).first():
        return bank
    raise UserError(f"You have no bank with the id {bank_id}.")


def _persons(sent: list[str | Person]) -> list[people.Person]:
    return [people.Person(each) if isinstance(each, str) else people.Person(**each.model_dump()) for each in sent]


def _seats(examinees: QuerySet[Examinee]) -> Iterator[dict[str, Any]]:
    nonces = dict(examinees.values_list("pk", "nonce"))
    for seat in gradebook.seats(examinees):
        usable = seat.state != gradebook.State.VOIDED and seat.pk in nonces
        yield seat._asdict() | {"code": people.code_of(Examinee(nonce=nonces[seat.pk])) if usable else None}


def _told(test: Test) -> dict[str, Any]:
    now = timezone.now()
    return {name: getattr(test, name, None) for name in Published.model_fields} | {
        "state": "open" if test.is_open(now) else "closed" if test.is_over(now) else "waiting",
        "link": None if publishing.caller_only(test) else publishing.join_link(test),
        "settings": test.options,
    }
