"""Examinees' requests, served by one thread. Those that have queued up share one transaction.

Python runs one thread at a time and a chooser serves one, so more threads would only get in each other's way. A
commit waits for the disk; sharing it lets the server go faster the more there is to do.
"""

import logging
import time
from concurrent.futures import Future
from io import BytesIO
from queue import SimpleQueue
from threading import Thread
from typing import Any

from django.core.handlers.wsgi import WSGIHandler, WSGIRequest
from django.db import DatabaseError, Error, close_old_connections, connection
from django.http.response import HttpResponseBase

from tailorcat.server.services.writing import MustGoAlone, writing_together

MOST = 16
"""The first of a convoy waits for the last."""
IDLE_SECONDS = 1
"""After so long a pause the connection is tried before it is used, since the database may have restarted."""

Job = tuple[dict[str, Any], bytes, Future[HttpResponseBase]]


class Convoy:
    def __init__(self, django: WSGIHandler) -> None:
        self._django, self._jobs = django, SimpleQueue[Job]()
        Thread(target=self._run, daemon=True).start()

    def serve(self, environ: dict[str, Any], body: bytes) -> HttpResponseBase:
        """Returns only once all that the request wrote is committed."""
        reply = Future[HttpResponseBase]()
        self._jobs.put((environ, body, reply))
        return reply.result()

    def _run(self) -> None:
        while True:
            idle_from = time.monotonic()
            jobs = [self._jobs.get()]
            jobs += [self._jobs.get() for _ in range(min(self._jobs.qsize(), MOST - 1))]
            try:
                if time.monotonic() - idle_from > IDLE_SECONDS:
                    close_old_connections()
                self.serve_all(jobs)
            except Exception as error:
                logging.getLogger(__name__).exception("Could not serve a request")
                for *_, reply in jobs:
                    if not reply.done():
                        reply.set_exception(error)

    def serve_all(self, jobs: list[Job]) -> None:
        writers = [job for job in jobs if job[0]["REQUEST_METHOD"] == "POST"]
        if len(writers) > 1:
            for job, response in zip(writers, self._together(writers), strict=False):
                job[2].set_result(response)
        for job in jobs:
            if not job[2].done():
                job[2].set_result(self._respond(job))
                if connection.errors_occurred:
                    close_old_connections()

    def _together(self, jobs: list[Job]) -> list[HttpResponseBase]:
        """Every response, or none: after any failure all is undone, and each request is served again by itself."""
        try:
            with writing_together():
                responses = [self._respond(job) for job in jobs]
                # On a full disk SQLite can roll back by itself, and take the earlier requests' work with it.
                if connection.needs_rollback or any(response.status_code >= 500 for response in responses):
                    raise DatabaseError
        except (Error, MustGoAlone):
            close_old_connections()
            return []
        return responses

    def _respond(self, job: Job) -> HttpResponseBase:
        # Not through the WSGI handler, whose signals would close a connection that is inside a transaction.
        return self._django.get_response(WSGIRequest(job[0] | {"wsgi.input": BytesIO(job[1])}))
