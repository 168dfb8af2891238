"""Django as a WSGI application, made ready before its first request."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from typing import Any

from django.core.handlers.wsgi import WSGIHandler
from django.db import connection
from django.template.loader import get_template
from django.urls import reverse

from tailorcat.methods.plan import Plan
from tailorcat.server.models import Test
from tailorcat.server.services.engines import engine_of

AT_ONCE = 4
"""Python runs one thread at a time, so more would only get in each other's way."""
SMALL_BODY = 256_000

_django = WSGIHandler()
# Each thread keeps a connection to the database. An author's slow page takes none of the examinees' threads.
_examinees, _others = ThreadPoolExecutor(AT_ONCE), ThreadPoolExecutor(AT_ONCE)


def application(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
    """A request reaches Django only when all of it has arrived, so that nobody waits for another's bad connection."""
    length = int(environ.get("CONTENT_LENGTH") or 0)
    if length > SMALL_BODY:
        return _django(environ, start_response)
    if length:
        body = environ["wsgi.input"].read(length)
        if len(body) < length:  # Half a form could pass for a different answer.
            start_response("400 Bad Request", [])
            return [b""]
        environ["wsgi.input"] = BytesIO(body)
    threads = _examinees if environ["PATH_INFO"].startswith(("/t/", "/static/")) else _others
    return threads.submit(_django, environ, start_response).result()


def load_code() -> None:
    reverse("login")
    _ = Plan.of().method_class
    for name in "door", "frame", "turn", "question":
        get_template(f"tailorcat/examinee/{name}.html")


def load_tests() -> None:
    """The newest open test is the one that a class is about to start."""
    if test := Test.objects.filter(closed_at=None).order_by("pk").last():
        engine_of(test)
    connection.close()
