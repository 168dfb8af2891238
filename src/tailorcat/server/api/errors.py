"""Every failure, in one shape."""

import logging
from collections.abc import Iterable, Mapping
from typing import Any

import pydantic
from django.core.exceptions import BadRequest, ObjectDoesNotExist, RequestDataTooBig, SuspiciousOperation
from django.db import InterfaceError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, UnreadablePostError
from django.http.multipartparser import MultiPartParserError
from ninja.errors import AuthenticationError, HttpError, ValidationError

from tailorcat.errors import UserError
from tailorcat.server.services.attempts import NotOpen

STATUSES = {
    "malformed": 400,
    "unauthorized": 401,
    "not_found": 404,
    "method_not_allowed": 405,
    "different_answer": 409,
    "wrong_step": 409,
    "attempt_ended": 409,
    "not_open": 409,
    "too_large": 413,
    "invalid": 422,
    "internal": 500,
    "unavailable": 503,
}
"""By an error's code."""
_HEADERS = {"unauthorized": {"WWW-Authenticate": "Bearer"}, "unavailable": {"Retry-After": "1"}}


class Problem(pydantic.BaseModel):
    code: str = pydantic.Field(json_schema_extra={"enum": list(STATUSES)})
    message: str = pydantic.Field(description="What is wrong and how to mend it, for people.")


class Error(pydantic.BaseModel):
    error: Problem


class Refusal(Exception):
    """Its arguments are a code and a message."""


def or_error(success: Any, *more: int) -> dict[int, Any]:
    """An endpoint's replies, for OpenAPI."""
    return {200: success} | dict.fromkeys(sorted((400, 401, 404, 413, 422, 503, *more)), Error)


def refusal(code: str, message: str) -> HttpResponse:
    body = {"error": {"code": code, "message": message}}
    return JsonResponse(body, status=STATUSES[code], headers=_HEADERS.get(code))


def handle(request: HttpRequest, error: Any) -> HttpResponse:
    return refusal(*_told(error))


def _told(error: Exception) -> tuple[str, str]:
    match error:
        case Refusal():
            return error.args[0], error.args[1]
        case NotOpen():
            return "not_open", str(error)
        case UserError():
            return "invalid", str(error)
        case ValidationError():
            return "invalid", _listed(error.errors)
        case AuthenticationError():
            return "unauthorized", "Send a token that has not been revoked, as 'Authorization: Bearer TOKEN'."
        case Http404() | ObjectDoesNotExist():
            return "not_found", "There is nothing of yours at this address."
        case RequestDataTooBig() | HttpError(__cause__=RequestDataTooBig()):
            return "too_large", "The request is past the limit of 2.5 MB, files aside. Send less at a time."
        case HttpError():
            return "malformed", "The body is not JSON in UTF-8."
        case MultiPartParserError() | SuspiciousOperation() | BadRequest() | UnreadablePostError():
            return "malformed", "The request cannot be read. Check its Content-Type, and that it was sent whole."
        case OperationalError() | InterfaceError():
            logging.getLogger(__name__).error("The database failed: %s", error)
            return "unavailable", "The database is not available. Send the request again."
    logging.getLogger(__name__).error("Could not serve a request", exc_info=error)
    return "internal", "The server failed. Its log says why."


def invalid(error: pydantic.ValidationError) -> Refusal:
    return Refusal("invalid", _listed(error.errors()))


def _listed(faults: Iterable[Mapping[str, Any]]) -> str:
    said = []
    for fault in list(faults)[:5]:
        place = ".".join(str(part) for part in fault["loc"] if part not in ("body", "query", "sent"))
        said.append(f"{place or 'The body'}: {fault['msg'].removeprefix('Value error, ').rstrip('.')}.")
    return " ".join(said)
