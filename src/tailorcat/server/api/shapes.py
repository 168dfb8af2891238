"""What several endpoints send and take."""

import json
from collections.abc import Callable, Iterable
from functools import cache
from typing import Annotated, Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, create_model

NO_NUL = r"^[^\x00]*$"
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=NO_NUL)]
MOST_ROWS = 1000


class Sent(BaseModel):
    """A misspelt field is refused, not ignored."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class Paging(BaseModel):
    limit: int = Field(100, ge=1, le=MOST_ROWS, description="The most rows to return.")
    offset: int = Field(0, ge=0, le=2**31 - 1, description="How many rows to skip.")

    def of(self, rows: Any) -> Any:
        return rows[self.offset : self.offset + self.limit]

    def place(self, request: HttpRequest, count: int) -> dict[str, Any]:
        after = self.offset + self.limit
        return {"count": count, "next": f"{request.path}?limit={self.limit}&offset={after}" if after < count else None}


class Counted(BaseModel):
    count: int = Field(description="On all pages together.")
    next: str | None = Field(description="The next page's address, or null on the last.")


@cache
def page_of(row: type[BaseModel]) -> type[BaseModel]:
    """Under a name that a generated client can use."""
    return create_model(f"{row.__name__}Page", __base__=Counted, data=(list[row], ...))  # type: ignore[valid-type]


def page(
    request: HttpRequest, paging: Paging, rows: QuerySet[Any], told: Callable[[Any], Iterable[dict[str, Any]]]
) -> dict[str, Any]:
    """Oldest first, so that new rows do not move those already read. `told` describes the page's rows."""
    ordered = rows if rows.ordered else rows.order_by("pk")
    return paging.place(request, rows.count()) | {"data": list(told(paging.of(ordered)))}


def unchecked(content: dict[str, Any]) -> HttpResponse:
    """For a reply that is too frequent or too large to be validated on its way out. The tests hold it to its schema."""
    return HttpResponse(json.dumps(content), "application/json")
