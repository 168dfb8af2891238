"""Banks."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest
from ninja import Query, Router
from pydantic import BaseModel, Field

from tailorcat.content import Kind
from tailorcat.errors import UserError, listed
from tailorcat.formats.options import BankOptions
from tailorcat.questions.render import as_plain
from tailorcat.server.api import forms
from tailorcat.server.api.access import author_of
from tailorcat.server.api.errors import or_error
from tailorcat.server.api.shapes import Paging, page, page_of
from tailorcat.server.models import QuestionBank, Revision
from tailorcat.server.services import banks

router = Router(tags=["Banks"])


class Remark(BaseModel):
    where: str
    reason: str
    skipped: bool = Field(description="Whether a question was left out.")


class Bank(BaseModel):
    id: int
    name: str
    items: int = Field(description="How many are in use.")
    remarks: list[Remark] = Field(description="What reading the file left out or changed.")
    created: datetime


class BankItem(BaseModel):
    id: str
    kind: Kind | None
    text: str | None
    topic: str
    use: str = Field(description='"", "pilot" or "retired".')


_NAME = {"type": "string", "description": "By default it is the file's name."}
_FORM = forms.multipart({"bank": forms.FILE, "name": _NAME, **forms.described(BankOptions)}, ["bank"])


@router.post("/banks", response=or_error(Bank), openapi_extra=_FORM)
def upload_bank(request: HttpRequest) -> dict[str, Any]:
    """Tests of one bank start from what its closed exams have taught."""
    fields = forms.fields_of(request)
    name, bank = fields.pop("name", ""), forms.uploaded(request, fields)
    if fields:
        raise UserError(f"A bank has no field {listed(fields)}. Settings belong to a test.")
    return told(banks.store(author_of(request), bank, name=name))


@router.get("/banks", response=or_error(page_of(Bank)))
def list_banks(request: HttpRequest, paging: Query[Paging]) -> dict[str, Any]:
    rows = QuestionBank.objects.filter(owner=author_of(request), draft=False)
    return page(request, paging, rows, lambda some: map(told, some))


@router.get("/banks/{int:bank_id}", response=or_error(Bank))
def get_bank(request: HttpRequest, bank_id: int) -> dict[str, Any]:
    return told(QuestionBank.objects.get(pk=bank_id))


@router.get("/banks/{int:bank_id}/items", response=or_error(page_of(BankItem)))
def list_items(request: HttpRequest, bank_id: int, paging: Query[Paging]) -> dict[str, Any]:
    """Without their keys."""
    rows = Revision.objects.filter(bank_id=bank_id, current=True).order_by("position")
    return page(request, paging, rows, lambda some: map(_item, some))


@router.delete("/banks/{int:bank_id}", response=or_error(Bank))
def delete_bank(request: HttpRequest, bank_id: int) -> dict[str, Any]:
    """A bank that has tests cannot be deleted."""
    bank = QuestionBank.objects.get(pk=bank_id)
    was = told(bank)
    banks.delete(bank)
    return was


def told(bank: QuestionBank) -> dict[str, Any]:
    count = banks.in_use(bank).count()
    return {"id": bank.pk, "name": bank.name, "items": count, "remarks": bank.remarks, "created": bank.created}


def _item(revision: Revision) -> dict[str, Any]:
    item = banks.item_of(revision)
    words = {"kind": item.question and item.question.kind, "text": item.question and as_plain(item.question.text)}
    return {"id": item.id, **words, "topic": item.topic, "use": item.use}
