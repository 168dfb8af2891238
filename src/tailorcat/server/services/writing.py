"""The one way to write.

SQLite has one writer. On PostgreSQL every writer takes one advisory lock: alone for a plain `writing()`, and shared,
with a second lock on the key, for `writing(about)`. Nothing can deadlock, for three reasons. A shared hold is never
made sole. Nested keys come in one order: a person, their attempt, then what people share. And a transaction that
serves several people, in no order, never waits for a key.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from hashlib import blake2b
from typing import Any

from django.db import OperationalError, connection, transaction
from django.db.models import Model

from tailorcat.server.running.database import LOCKS, PATIENCE, WRITERS

_ONE_WRITER = threading.RLock()
"""On either database: a chooser serves one thread at a time, and a lock hands over faster than SQLite's retries."""


class _Held(threading.local):
    keys: tuple[str, ...] = ()
    """One for each `writing` that this thread is inside, the outermost first."""


_held = _Held()
_SEVERAL = "several people"


class MustGoAlone(BaseException):
    """Inside `writing_together`, something would have to wait. No view may catch this, so it is no Exception."""


def on_postgres() -> bool:
    return connection.vendor == "postgresql"


@contextmanager
def writing(about: str = "") -> Iterator[None]:
    """A transaction that no other writer overlaps. Those `about` different people may, on different servers."""
    outer = _held.keys
    if outer and outer[0] and not about:
        if outer[0] == _SEVERAL:
            raise MustGoAlone
        raise RuntimeError(f"writing() inside writing({outer[0]!r}) could deadlock. Give it a key too.")
    with _ONE_WRITER, transaction.atomic():
        if on_postgres():
            _lock(about, outer)
        _held.keys = (*outer, about)
        try:
            yield
        finally:
            _held.keys = outer


def _lock(about: str, outer: tuple[str, ...]) -> None:
    if "" in outer or about in outer:
        return
    key = int.from_bytes(blake2b(about.encode(), digest_size=8).digest(), signed=True)
    shared = f"pg_advisory_xact_lock_shared({LOCKS}, {WRITERS})"
    if not about:
        _rows(f"SELECT pg_advisory_xact_lock({LOCKS}, {WRITERS})")
    elif about == _SEVERAL:
        _rows(f"SELECT {shared}")
    elif not outer:
        _rows(f"SELECT pg_advisory_xact_lock(%s) FROM {shared}", key)  # FROM is evaluated first.
    elif outer[0] != _SEVERAL:
        _rows("SELECT pg_advisory_xact_lock(%s)", key)
    elif not _rows("SELECT pg_try_advisory_xact_lock(%s)", key)[0][0]:
        raise MustGoAlone


@contextmanager
def writing_together() -> Iterator[None]:
    """One transaction for several people's requests. Raises MustGoAlone for one that cannot be part of it."""
    with writing(_SEVERAL if on_postgres() else ""):
        yield


@contextmanager
def cutting_in(about: str = "") -> Iterator[None]:
    """`writing`, for another process. SQLite's own retries grow so far apart that they miss a busy server's pauses."""
    if on_postgres():
        with writing(about):
            yield
        return
    give_up = time.monotonic() + PATIENCE
    with ExitStack() as stack, connection.cursor() as cursor:
        cursor.execute("PRAGMA busy_timeout = 0")
        try:
            while True:
                try:
                    stack.enter_context(writing(about))
                    break
                except OperationalError:
                    if time.monotonic() > give_up:
                        raise
                    time.sleep(0.0005)
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {PATIENCE * 1000}")
        yield


def settled_id(model: type[Model]) -> int:
    """An id that covers every row committed so far, and at or below which no row can appear later.

    On PostgreSQL ids are drawn in one order and committed in another. So this notes the last one drawn, and waits
    for the writers then at work. It holds up none of them.
    """
    if not on_postgres():
        return 2**63 - 1
    if _held.keys[:1] == (_SEVERAL,):
        raise MustGoAlone
    ((last,),) = _rows("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id'))", model._meta.db_table)
    give_up, at_work = time.monotonic() + PATIENCE, _other_writers()
    while at_work:
        if time.monotonic() > give_up:
            raise OperationalError("another server's transaction does not end")
        time.sleep(0.005)
        at_work &= _other_writers()
    return last or 0


def _other_writers() -> set[tuple[Any, ...]]:
    sql = """SELECT virtualtransaction FROM pg_locks JOIN pg_database ON oid = database
        WHERE locktype = 'advisory' AND (classid, objid, objsubid) = (%s, %s, 2) AND granted
        AND datname = current_database() AND pid <> pg_backend_pid()"""
    return set(_rows(sql, LOCKS, WRITERS))


def _rows(sql: str, *values: int | str) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return list(cursor.fetchall())
