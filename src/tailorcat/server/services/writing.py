"""The one way to write."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

from django.db import transaction

_ONE_WRITER = RLock()


@contextmanager
def writing() -> Iterator[None]:
    """A transaction that no other writer overlaps.

    SQLite would see to that alone, but a thread that finds it busy sleeps and retries, where a lock hands over at once.
    """
    with _ONE_WRITER, transaction.atomic():
        yield
