"""What runs in the server's two working processes: one answers requests, and one refits."""

import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from multiprocessing.connection import Connection
from typing import Any

from tailorcat.errors import UserError
from tailorcat.server.running.database import Database, Store, store_for
from tailorcat.server.running.folder import Folder, newer
from tailorcat.server.running.options import Opening

TICK_SECONDS = 0.25


def point_at(folder: Folder) -> None:
    """Tell Django, in this process and those that it starts, where the data is."""
    os.environ.update(DJANGO_SETTINGS_MODULE="tailorcat.server.settings", TAILORCAT_DATA=str(folder.path))


def migrate(name: str, alias: str = "default") -> None:
    from django.db import connections
    from django.db.migrations.executor import MigrationExecutor

    executor = MigrationExecutor(connections[alias])
    loader = executor.loader
    if any(key[0] == "tailorcat" and key not in loader.graph.nodes for key in loader.applied_migrations):
        raise newer(name)
    if plan := executor.migration_plan(loader.graph.leaf_nodes()):
        executor.migrate(loader.graph.leaf_nodes(), plan)


@contextmanager
def migrated(store: Store) -> Iterator[None]:
    """Start Django on an up-to-date database. A failure of the database becomes a message."""
    import django
    from django.db import Error

    django.setup()
    try:
        with store.preparing() if isinstance(store, Database) else nullcontext():
            migrate(store.name)
        yield
    except Error as error:
        raise store.failure(error) from None


@contextmanager
def opened(folder: Folder) -> Iterator[None]:
    """For a command that works on a server's data, whether or not it is running. DATABASE_URL goes before `folder`."""
    store = store_for(folder)
    store.require_data()
    with store.in_use():
        store.furnish()
        point_at(folder)
        with migrated(store):
            yield


def _follow_parent() -> None:
    """End when the command does, even if it is killed. Ctrl-C is the command's to handle."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        # Granian puts its own handler back, and can hang if Ctrl-C and the command's SIGTERM come together.
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    parent = multiprocessing.parent_process()
    assert parent is not None

    def watch() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _loading() -> Iterator[None]:
    """What is loaded now lives for good, so the collector need never look at it: its pauses would delay answers."""
    gc.disable()
    yield
    gc.freeze()
    gc.enable()


def web(prepared: Connection) -> Callable[..., Any]:
    """The WSGI application. It loads while the refitting process prepares the database."""
    _follow_parent()
    with _loading():
        import django

        django.setup()
        from tailorcat.server import wsgi

        wsgi.load_code()
        prepared.poll(None)  # The message is left unread, for a process that takes this one's place.
        wsgi.load_tests()
    # The examinees' thread gives up the interpreter at each query, and must not wait long to get it back.
    sys.setswitchinterval(0.001)
    return wsgi.application


def refitter(store: Store, opening: Opening | None, report: Connection | None) -> None:
    """The first of these also prepares the database, and reports a Notice or a UserError."""
    _follow_parent()
    try:
        with _loading(), migrated(store):
            from tailorcat.server.services.opening import carry_out

            notice = opening and carry_out(opening)
    except UserError as error:
        if report is None:
            sys.exit(str(error))
        report.send(error)
        return
    if report:
        report.send(notice)
    _refit(store.worker_name)


def _refit(name: str) -> None:
    from django.db import Error, connection

    from tailorcat.server.services.refitting import Worker

    worker = Worker(name)
    with worker.lease.kept():
        while True:
            try:
                worker.tick()
            except Error as error:
                logging.getLogger(__name__).error("Refitting waits, because the database failed: %s", error)
                connection.close()
                time.sleep(3)
            time.sleep(TICK_SECONDS)
