"""Django as a WSGI application, made ready before its first request."""

import re
from collections.abc import Iterable
from contextlib import suppress
from io import BytesIO
from typing import Any

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.db import Error, connection
from django.template.loader import get_template
from django.urls import reverse

from tailorcat.methods.plan import Plan
from tailorcat.server.convoy import Convoy
from tailorcat.server.models import Test
from tailorcat.server.pool import Pool
from tailorcat.server.services.engines import engine_of

AT_ONCE = 4
"""Python runs one thread at a time, so more would only get in each other's way."""
PLACES = 40
"""How many of the server's threads (running/launch.py) may be waiting for those."""
SMALL_BODY = 256_000
BRIEF = re.compile(r"/t/[^/]+/[^/]*")
BRIEF_POST = re.compile(r"/api/v1/(attempts/[^/]+/answers|tests/[^/]+/attempts)")
"""The paths whose requests are many and quick. An author's slow page or a large picture must not hold them up."""


def _without_accounts() -> WSGIHandler:
    """Examinees have no session, so their requests can skip a tenth of the work."""
    whole = settings.MIDDLEWARE
    settings.MIDDLEWARE = [name for name in whole if not name.startswith(("django.contrib.", "whitenoise."))]
    try:
        return WSGIHandler()
    finally:
        settings.MIDDLEWARE = whole


_django, _convoy = WSGIHandler(), Convoy(_without_accounts())
_others = Pool(_django, AT_ONCE, PLACES)
_OWN_THREAD = {path: Pool(_django, 1, 4) for path in ("/healthz", "/readyz", "/metrics")}
"""A load balancer drops a server whose probe waits behind slow pages."""


def application(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
    """A request reaches Django only when all of it has arrived, so that nobody waits for another's bad connection."""
    length, path = int(environ.get("CONTENT_LENGTH") or 0), environ["PATH_INFO"]
    if length > SMALL_BODY or path.startswith("/static/"):
        return _django(environ, start_response)
    body = environ["wsgi.input"].read(length) if length else b""
    if len(body) < length:  # Half a form could pass for a different answer.
        start_response("400 Bad Request", [])
        return [b""]
    if not (BRIEF.fullmatch(path) or (environ["REQUEST_METHOD"] == "POST" and BRIEF_POST.fullmatch(path))):
        return _OWN_THREAD.get(path, _others)(environ | {"wsgi.input": BytesIO(body)}, start_response)
    response = _convoy.serve(environ, body)
    cookies = [("Set-Cookie", cookie.OutputString()) for cookie in response.cookies.values()]
    start_response(f"{response.status_code} {response.reason_phrase}", [*response.items(), *cookies])
    return [response.getvalue()]


def load_code() -> None:
    reverse("login")
    _ = Plan.of().method_class
    for name in "door", "frame", "turn", "question":
        get_template(f"tailorcat/examinee/{name}.html")


def load_tests() -> None:
    """The newest open test is the one that a class is about to start."""
    with suppress(Error):  # The database may be away, and back before long.
        if test := Test.objects.filter(closed_at=None).order_by("pk").last():
            engine_of(test)
    connection.close()
