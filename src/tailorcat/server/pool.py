"""A few threads for pages that may be slow. Their queue is bounded, so that it cannot take all the server's threads."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from threading import Semaphore
from typing import Any

from django.utils.translation import gettext as _

STALLED_SECONDS = 2.0
"""A full queue that has not moved for so long turns newcomers away. A class fetching one picture keeps it moving."""


class Pool:
    def __init__(self, django: Callable[..., Iterable[bytes]], threads: int, places: int) -> None:
        self._django, self._places, self._moved_at = django, Semaphore(places), time.monotonic()
        self._threads = ThreadPoolExecutor(threads)  # Each keeps a connection to the database.

    def __call__(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        if not self._places.acquire(timeout=max(0, self._moved_at + STALLED_SECONDS - time.monotonic())):
            headers = [("Content-Type", "text/plain; charset=utf-8"), ("Retry-After", "5")]
            start_response("503 Service Unavailable", headers)
            return [_("The server is busy. Try again in a moment.").encode()]
        self._moved_at = time.monotonic()
        try:
            return self._threads.submit(self._django, environ, start_response).result()
        finally:
            self._places.release()
