"""The data folder: a database, a secret key, and the locks that keep commands out of each other's way."""

import os
import re
import secrets
import socket
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from tailorcat import __version__
from tailorcat.errors import UserError

DATABASE, SECRET, ADDRESS = "tailorcat.sqlite3", "secret.key", "address.txt"
VERSION = sum(int(part) * 1000 ** (2 - place) for place, part in enumerate(re.findall(r"\d+", __version__)[:3]))
"""As SQLite's user_version keeps it: 1.2.3 is 1002003."""
PATIENCE = 600.0


class Busy(UserError):
    """Another command has the folder."""


def connect(path: Path, timeout: float = 30) -> "closing[sqlite3.Connection]":
    return closing(sqlite3.connect(path, timeout=timeout, isolation_level=None))


def sync(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def newer(name: object) -> UserError:
    return UserError(f"{name} was written by a newer tailorcat than this one ({__version__}). Upgrade tailorcat.")


class Folder:
    def __init__(self, name: str | Path) -> None:
        self.name, self.path = str(name), Path(name).expanduser().resolve()
        self.database, self.secret, self.address = (self.path / each for each in (DATABASE, SECRET, ADDRESS))
        self.worker_name = sha256(repr((socket.gethostname(), self.path)).encode()).hexdigest()[:32]
        """The same at each start, so that the lease of a server that was killed need not be waited out."""

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.OperationalError) as error:
            reason = "it is not a folder" if self.path.is_file() else getattr(error, "strerror", error)
            raise UserError(f"Cannot keep data in {self.name}: {reason}. Name another folder with --data.") from None
        except sqlite3.DatabaseError as error:
            raise UserError(f"{self.database} is damaged: {error}. Use `tailorcat restore` with a backup.") from None

    def make(self) -> None:
        with self._explained():
            self.path.mkdir(0o700, parents=True, exist_ok=True)

    def has_data(self) -> bool:
        with self._explained():
            return self.database.exists() and self.database.stat().st_size > 0

    def require_data(self) -> None:
        if not self.has_data():
            raise UserError(f"{self.name} holds no server's data. Name the server's folder with --data.")

    def furnish(self) -> None:
        """Make whatever is missing, and refuse data that this version could harm."""
        with self._explained():
            if not self.secret.exists() or not self.secret.read_bytes().strip():
                if self.has_data():
                    raise UserError(
                        f"{self.secret} is missing, and no personal code works without it. "
                        "Put it back, or use `tailorcat restore` with a backup."
                    )
                self.write(self.secret, secrets.token_urlsafe(50))
            if not self.database.exists():
                self.database.touch(0o600)  # SQLite gives its other files the same permissions.
            with connect(self.database) as database:
                (found,) = database.execute("PRAGMA user_version").fetchone()
                if found > VERSION:
                    raise newer(self.name)
                if found < VERSION:
                    database.executescript(f"PRAGMA journal_mode=WAL; PRAGMA user_version={VERSION}")

    def write(self, path: Path, line: str) -> None:
        """A private file, whole or not at all."""
        with self._explained():
            if path.exists() and path.read_bytes().strip() == line.encode():
                return
            with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=self.path, delete=False) as file:
                file.write(line + "\n")
            sync(Path(file.name))
            Path(file.name).replace(path)

    def keep_address(self, url: str) -> None:
        self.write(self.address, url)

    def failure(self, error: Exception) -> UserError:
        return UserError(f"Cannot use {self.database}: {error}. Free some space, or restore a backup.")

    def settle(self) -> None:
        """Give up the lease, and fold the write-ahead log in, so that a stopped server's data is one file."""
        with suppress(sqlite3.Error), connect(self.database, 1) as database:
            with suppress(sqlite3.Error):
                database.execute("DELETE FROM tailorcat_lease")
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def _lock(self, name: str, timeout: float, *, alone: bool) -> Iterator[None]:
        """SQLite's file locks work on every system, and end with their process however it dies."""
        with ExitStack() as held:
            with self._explained():
                lock = held.enter_context(connect(self.path / f"{name}.lock", timeout))
                try:
                    lock.execute("PRAGMA journal_mode=OFF")
                    lock.execute("BEGIN EXCLUSIVE" if alone else "BEGIN")
                    lock.execute("SELECT count(*) FROM sqlite_master")
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                        raise
                    raise Busy(
                        f"Another tailorcat is {name} {self.name}. Stop it, or name another folder with --data."
                    ) from None
            yield

    @contextmanager
    def in_use(self, timeout: float = PATIENCE) -> Iterator[None]:
        """Wait for a restore to end, and keep the next from starting."""
        with self._lock("restoring", timeout, alone=False):
            yield

    @contextmanager
    def serving(self) -> Iterator[None]:
        """Be the folder's one server. It must leave when `is_wanted`."""
        self.make()
        with ExitStack() as held:
            with self.in_use():
                held.enter_context(self._lock("serving", 1, alone=True))
            yield

    def is_wanted(self) -> bool:
        """Whether a restore is waiting."""
        try:
            with self.in_use(0):
                return False
        except UserError as error:
            return isinstance(error, Busy)

    @contextmanager
    def restoring(self) -> Iterator[None]:
        """Have the folder alone. A running server stops, and starts again afterwards."""
        with self._lock("restoring", PATIENCE, alone=True), self._lock("serving", 60, alone=True):
            yield
