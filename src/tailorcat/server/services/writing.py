"""The one way to write."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import RLock

from django.db import OperationalError, connection, transaction

PATIENCE = 30

_ONE_WRITER = RLock()


@contextmanager
def writing(about: str = "") -> Iterator[None]:
    """A transaction that no other writer overlaps. Those `about` different people may, where the database allows it.

    SQLite would see to that alone, but a thread that finds it busy sleeps and retries, where a lock hands over at once.
    """
    with _ONE_WRITER, transaction.atomic():
        yield


@contextmanager
def cutting_in() -> Iterator[None]:
    """The same, for another process. SQLite's own retries grow so far apart that they miss a busy server's pauses."""
    give_up = time.monotonic() + PATIENCE
    with ExitStack() as stack, connection.cursor() as cursor:
        cursor.execute("PRAGMA busy_timeout = 0")
        try:
            while True:
                try:
                    stack.enter_context(writing())
                    break
                except OperationalError:
                    if time.monotonic() > give_up:
                        raise
                    time.sleep(0.0005)
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {PATIENCE * 1000}")
        yield
