"""What the worker does for LTI. It is called in the refitting process, at each tick that holds the lease."""

import logging
import time
from collections.abc import Callable
from functools import partial
from threading import Thread

from django.db import connection
from django.db.models import Exists, OuterRef
from django.utils import timezone

from tailorcat.server.lti import outbox, visiting
from tailorcat.server.lti.models import Launch, Link, Place
from tailorcat.server.models import Examinee, Test
from tailorcat.server.services.writing import cutting_in

ROUND_SECONDS, SWEEP_SECONDS = 2, 600
MOST_THREADS = 8


class Courier:
    """Each platform gets a thread, so a slow one holds up neither refitting nor another platform."""

    def __init__(self) -> None:
        self.threads: dict[str, Thread] = {}
        self._seen: dict[int, outbox.Mark] = {}
        self._round_at = self._sweep_at = 0.0

    def tick(self) -> None:
        if time.monotonic() >= self._round_at:
            self._round_at = time.monotonic() + ROUND_SECONDS
            self._start("round", self.round)

    def round(self) -> None:
        if time.monotonic() >= self._sweep_at:
            sweep()
            self._sweep_at = time.monotonic() + SWEEP_SECONDS
        for test, mark in outbox.marks().items():
            try:
                if self._seen.get(test) != mark and outbox.gather(test, mark):
                    self._seen[test] = mark
            except Exception:
                logging.getLogger(__name__).exception("Could not queue the grades of test %s", test)
        for platform in outbox.due().values_list("link__platform", flat=True).distinct():
            from tailorcat.server.lti import sending  # A server that has no platform never loads its libraries.

            if sum(thread.is_alive() for thread in self.threads.values()) < MOST_THREADS:
                self._start(f"platform {platform}", partial(sending.deliver, platform))

    def _start(self, name: str, job: Callable[[], None]) -> None:
        if name not in self.threads or not self.threads[name].is_alive():
            self.threads[name] = Thread(target=_run, args=(job,), name=f"lti {name}", daemon=True)
            self.threads[name].start()


def _run(job: Callable[[], None]) -> None:
    try:
        job()
    except Exception:
        logging.getLogger(__name__).exception("Could not send grades")
    finally:
        connection.close()


def sweep() -> None:
    """Forget old launches, and whatever belonged to people and tests deleted while the extra was not installed."""
    for rows in (
        Launch.objects.filter(at__lt=timezone.now() - visiting.LASTS),
        Place.objects.exclude(Exists(Examinee.objects.filter(pk=OuterRef("examinee")))),
        Link.objects.exclude(Exists(Test.objects.filter(pk=OuterRef("test")))),
    ):
        if rows.exists():
            with cutting_in(outbox.KEY):
                rows.delete()


tick = Courier().tick
"""Send the grades that are due. It returns at once."""
