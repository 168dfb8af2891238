"""Which worker refits. The holder renews its lease, and another takes it when it runs out or is given up."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import timedelta

from django.db import Error, connection
from django.db.models import Q
from django.utils import timezone

from tailorcat.server.models import Lease
from tailorcat.server.services.writing import cutting_in, on_postgres

LEASE = timedelta(seconds=10)


class Claim:
    def __init__(self, name: str) -> None:
        self._name, self._renew_at = name, 0.0

    def holds(self) -> bool:
        """Take the lease or renew it, if it can be had."""
        if (asked_at := time.monotonic()) >= self._renew_at:
            # On PostgreSQL each statement is safe alone, and a long writer must not make the holder miss its renewal.
            with nullcontext() if on_postgres() else cutting_in():
                now = timezone.now()
                Lease.objects.get_or_create(name="refit", defaults={"until": now})
                free = Lease.objects.filter(Q(holder=self._name) | Q(until__lte=now), name="refit")
                if not free.update(holder=self._name, until=now + LEASE):
                    return False
            self._renew_at = asked_at + LEASE.total_seconds() / 3
        return True

    @contextmanager
    def kept(self) -> Iterator[None]:
        """Renew from another thread, so that a fit may take longer than the lease."""
        over = threading.Event()

        def renew() -> None:
            while not over.wait(LEASE.total_seconds() / 10):
                try:
                    self.holds()
                except Error:  # The worker's own thread reports it.
                    connection.close()
            connection.close()

        thread = threading.Thread(target=renew, daemon=True)
        thread.start()
        try:
            yield
        finally:
            over.set()
            thread.join()
