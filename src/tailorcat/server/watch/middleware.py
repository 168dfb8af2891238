"""Answers probes, and counts and logs every other request."""

import logging
from collections.abc import Callable
from functools import partial
from time import perf_counter

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed

from tailorcat.server.watch import probes
from tailorcat.server.watch.logs import described
from tailorcat.server.watch.settings import REQUESTS

View = Callable[[HttpRequest], HttpResponse]
_log = logging.getLogger(REQUESTS)


class Watch:
    def __init__(self, get_response: View) -> None:
        self.get_response = get_response
        self.probes: dict[str, View] = {"/healthz": probes.health, "/readyz": probes.readiness}
        self._count: Callable[[str, str, int, float], None] | None = None
        if secret := getattr(settings, "METRICS_TOKEN", ""):
            from tailorcat.server.watch import metrics

            self.probes["/metrics"], self._count = partial(metrics.metrics, secret), metrics.count

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if probe := self.probes.get(request.path_info):
            # HAProxy probes with OPTIONS unless told otherwise.
            allowed = "GET", "HEAD", "OPTIONS"
            return probe(request) if request.method in allowed else HttpResponseNotAllowed(allowed)
        started = perf_counter()
        response = self.get_response(request)
        seconds, status = perf_counter() - started, response.status_code
        if self._count:
            self._count(*described(request), status, seconds)
        if _log.isEnabledFor(logging.INFO):
            # Not by `info`, which would search the stack for its caller.
            record = logging.LogRecord(REQUESTS, logging.INFO, "", 0, "Request", None, None)
            record.__dict__.update(request=request, status_code=status, ms=round(seconds * 1000, 2))
            _log.handle(record)
        return response
