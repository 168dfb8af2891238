"""Logs as one JSON object a line, made only of what the program itself wrote.

Paths, exceptions' messages and other libraries' messages can all quote a name, an answer, a code or a link. None of
them is searched for secrets, which would miss some: they are left out.
"""

import errno
import json
import logging
from datetime import UTC, datetime
from http import HTTPMethod
from traceback import walk_tb
from typing import Any

from django.conf import settings
from django.http import HttpRequest

METHODS = frozenset(HTTPMethod)
HIDDEN = "[hidden]"


def described(request: HttpRequest) -> tuple[str, str]:
    """The method and the route, such as /t/<slug:slug>/answer. A visitor cannot make up a new value of either."""
    method = request.method if request.method in METHODS else "other"
    if request.resolver_match:
        return str(method), "/" + request.resolver_match.route
    return str(method), "static" if request.path.startswith(settings.STATIC_URL) else "unmatched"


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": _message(record),
        }
        if isinstance(request := getattr(record, "request", None), HttpRequest):
            line["method"], line["route"] = described(request)
        for name, attribute in ("status", "status_code"), ("ms", "ms"):
            if isinstance(value := getattr(record, attribute, None), int | float):
                line[name] = value
        if record.exc_info and record.exc_info[1]:
            line["errors"] = [{"type": _named(each), "stack": _stack(each)} for each in _chain(record.exc_info[1])]
        return json.dumps(line)


def _message(record: logging.LogRecord) -> str:
    """Our own messages are constants. Of their arguments, numbers are kept, and the kinds of exceptions."""
    if not record.name.startswith("tailorcat.") or not isinstance(record.msg, str):
        return "A request failed" if record.name == "django.request" else f"From {record.module}:{record.lineno}"
    if not record.args:
        return record.msg
    try:
        return record.msg % tuple(map(_harmless, record.args))
    except (TypeError, ValueError):  # Left to the handler, this would print the arguments whole.
        return record.msg


def _harmless(argument: object) -> object:
    if isinstance(argument, BaseException):
        return " from ".join(map(_named, _chain(argument)[:2]))  # Django wraps the driver's error, which has the code.
    return argument if isinstance(argument, int | float) else HIDDEN


def _chain(error: BaseException | None) -> list[BaseException]:
    chain: list[BaseException] = []
    while error is not None and error not in chain:
        chain.append(error)
        error = error.__cause__ or error.__context__
    return chain


def _named(error: BaseException) -> str:
    """With the database's or the system's code, such as SQLITE_FULL, which says what the message would have."""
    code = getattr(error, "sqlite_errorname", None) or getattr(error, "sqlstate", None)
    if isinstance(error, OSError):
        code = errno.errorcode.get(error.errno or 0)
    name = f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins.")
    return f"{name} ({code})" if code else name


def _stack(error: BaseException) -> list[str]:
    frames = walk_tb(error.__traceback__)
    return [f"{frame.f_globals.get('__name__')}:{line} {frame.f_code.co_name}" for frame, line in frames]
