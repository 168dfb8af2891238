"""The command's own process. It starts the two that work, and stays small, so that it can outlast their troubles."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.http import HTTP1Settings

from tailorcat.errors import UserError
from tailorcat.server.running import processes
from tailorcat.server.running.address import Address, claim
from tailorcat.server.running.database import Store, store_for
from tailorcat.server.running.folder import Folder
from tailorcat.server.running.options import Notice, Opening, Serving

THREADS = 64
"""For waiting on slow connections. Only a few run Django at a time (server/wsgi.py)."""
WAITING = 4096
"""Requests that may queue for a thread."""
IDLE_MS = 5_000
"""How long a quiet connection is kept. Each holds about 15 kB."""
FAREWELL_SECONDS = 20
"""How long requests under way have to finish, once the server is told to stop."""


def serve(serving: Serving, opening: Opening, announce: Callable[[Notice], None]) -> None:
    """Run until interrupted. `announce` is called once the server answers, and again after each restore."""
    address, folder = claim(serving), Folder(serving.data)
    store = store_for(folder)
    processes.point_at(folder)
    os.environ["TAILORCAT_URL"] = address.url
    os.environ["TAILORCAT_HOSTS"] = " ".join((*address.names, os.environ.get("TAILORCAT_HOSTS", "")))
    for library in "OMP", "OPENBLAS", "MKL":
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")  # A fit on every core would starve the requests.
    os.environ.setdefault("MALLOC_ARENA_MAX", "2")  # Otherwise glibc keeps a heap for each of many threads.
    _allow_connections()
    while True:
        with store.serving():
            store.furnish()
            store.keep_address(address.url)
            run = _Run(store, address, opening, announce)
            run.until_stopped()
        if not run.gave_way:
            return
        print("Paused while a backup is restored.", flush=True)
        opening = Opening(demo=opening.demo)  # The bank's file may have changed or gone since the command was given.


def _allow_connections() -> None:
    """Each examinee keeps a connection open, and the usual allowance is 256 or 1,024 files."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        for wanted in 10_240, 65_536:  # macOS may refuse more than the first.
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted if hard < 0 else min(wanted, hard)), hard))


class _Run:
    """Granian has the main thread and looks after the web process. Another thread looks after the rest."""

    def __init__(self, store: Store, address: Address, opening: Opening, announce: Callable[[Notice], None]) -> None:
        self.store, self.address, self.opening, self.announce = store, address, opening, announce
        self.gave_way = False
        self._failure: BaseException | None = None
        self._over = threading.Event()
        self._refitter: BaseProcess | None = None
        self._server = Granian(
            "tailorcat",
            address.host,
            address.port,
            interface=Interfaces.WSGI,
            http=HTTPModes.http1,
            http1_settings=HTTP1Settings(header_read_timeout=IDLE_MS),
            websockets=False,
            blocking_threads=THREADS,
            backlog=WAITING,
            backpressure=WAITING,
            backpressure_timeout=10_000,
            respawn_failed_workers=True,
            workers_kill_timeout=FAREWELL_SECONDS,
            log_enabled=False,
        )

    def until_stopped(self) -> None:
        prepared, say_prepared = multiprocessing.Pipe(duplex=False)
        keeper = threading.Thread(target=self._keep, args=(say_prepared,))
        numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
        handlers = {number: signal.getsignal(number) for number in numbers}

        @self._server.on_startup
        def begin() -> None:
            if sys.platform != "win32":
                # Granian takes a hang-up as a call to reload, and would outlive its terminal.
                signal.signal(signal.SIGHUP, handlers[signal.SIGHUP])
            keeper.start()

        try:
            with suppress(SystemExit):
                self._server.serve(target_loader=partial(processes.web, prepared), wrap_loader=False)
        finally:
            self._over.set()
            if keeper.is_alive():
                keeper.join()
            self.store.settle()
            for number, handler in handlers.items():
                signal.signal(number, handler)
        if self._failure:
            raise self._failure
        if not self._server.interrupt_signal:
            sys.exit("The server stopped, because its web process keeps failing. Stored answers are safe.")

    def _keep(self, say_prepared: Connection) -> None:
        try:
            if notice := self._prepare():
                say_prepared.send(True)
                while not self.address.answers():
                    if self._over.wait(0.02):
                        return
                notice.lines.append(f"{self.address.remark} Data is kept in {self.store.name}. Ctrl-C stops.".strip())
                self.announce(notice)
                self._watch()
        except BaseException as error:
            self._failure = error
        finally:
            if self._refitter:
                self._refitter.kill()  # Whatever it was doing is done again from the log.
                self._refitter.join()
            if not self._over.is_set():
                self._server.signal_handler_interrupt()  # type: ignore[no-untyped-call]

    def _start_refitter(self, opening: Opening | None = None, report: Connection | None = None) -> None:
        spawning = multiprocessing.get_context("spawn")
        process = spawning.Process(target=processes.refitter, args=(self.store, opening, report))
        process.start()
        self._refitter = process

    def _prepare(self) -> Notice | None:
        reports, report = multiprocessing.Pipe(duplex=False)
        with reports:
            with report:
                self._start_refitter(self.opening, report)
            try:
                while not reports.poll(0.1):
                    if self._over.is_set():
                        return None
                found: Notice | UserError = reports.recv()
            except (EOFError, BrokenPipeError):
                if self._server.interrupt_signal:
                    return None
                sys.exit("The server could not start.")
        if isinstance(found, UserError):
            raise found
        return found

    def _watch(self) -> None:
        while not self._over.wait(0.2):
            if self.store.is_wanted():
                self.gave_way = not self._server.interrupt_signal
                return
            if self._refitter and not self._refitter.is_alive() and not self._over.wait(1):
                with suppress(OSError):
                    print("The refitting process ended, and is being started again.", file=sys.stderr)
                self._start_refitter()
