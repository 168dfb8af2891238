"""PostgreSQL, named by DATABASE_URL. It takes the place of the data folder, for any number of servers."""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from hashlib import sha256
from importlib.util import find_spec
from typing import Any

from tailorcat.errors import UserError
from tailorcat.server.running.folder import VERSION, Folder, newer

LOCKS, WRITERS, PREPARING = 0x7461696C, 1, 2
"""Advisory locks: "tail" in ASCII, and a number for each."""
PATIENCE = 30
"""Seconds that a writer waits for its turn."""
INSTALLATION = "tailorcat_installation"
"""What a data folder keeps in files. It is no model, because it is read before Django starts."""
SECRET_VARIABLE = "TAILORCAT_SECRET_KEY"
SHORTEST_SECRET = 50

# A machine that vanishes or freezes must not keep its locks, nor be waited for.
_KEEPALIVES = {"keepalives_idle": 10, "keepalives_interval": 3, "keepalives_count": 3}
_SESSION = {
    "lock_timeout": f"{PATIENCE}s",
    "idle_in_transaction_session_timeout": "60s",
    "default_transaction_isolation": r"read\ committed",  # What is read after a lock must be newer than the lock.
    **{f"tcp_{name}": value for name, value in _KEEPALIVES.items()},
}


class Database:
    def __init__(self, url: str, passed_over: Folder | None = None) -> None:
        import dj_database_url

        try:
            found: dict[str, Any] = dict(dj_database_url.parse(url, conn_max_age=None, conn_health_checks=True))
        except ValueError:
            found = {}
        if found.get("ENGINE") != "django.db.backends.postgresql" or not found["NAME"]:
            raise UserError(
                "DATABASE_URL must look like postgres://USER:PASSWORD@HOST:5432/NAME, with any punctuation in the "
                "password percent-encoded. Unset it to use a data folder."
            )
        if find_spec("psycopg") is None:
            raise UserError('DATABASE_URL needs an extra. In the folder of tailorcat, run: pip install ".[postgres]"')
        options = {"connect_timeout": 5, "tcp_user_timeout": 20_000, **_KEEPALIVES, **found.get("OPTIONS", {})}
        session = (f"-c {name}={value}" for name, value in _SESSION.items())
        options["options"] = " ".join((*session, options.get("options", "")))
        self.settings: dict[str, Any] = found | {"OPTIONS": options}
        """For Django's DATABASES."""
        self.name = f"the PostgreSQL database {found['NAME']}" + (f" on {found['HOST']}" if found["HOST"] else "")
        self.worker_name = secrets.token_hex(16)
        self._passed_over = passed_over

    @contextmanager
    def connected(self) -> Iterator[Any]:
        import psycopg

        names = {"dbname": "NAME", "user": "USER", "password": "PASSWORD", "host": "HOST", "port": "PORT"}
        given = {name: self.settings[key] for name, key in names.items() if self.settings[key]}
        try:
            with psycopg.connect(**given | self.settings["OPTIONS"], autocommit=True) as connection:
                yield connection
        except psycopg.Error as error:
            raise self.failure(error) from None

    def failure(self, error: Exception) -> UserError:
        reason = str(error).partition("\n")[0].rstrip(".")
        return UserError(f"Cannot use {self.name}: {reason}. Check DATABASE_URL, and that the database is running.")

    @contextmanager
    def preparing(self) -> Iterator[Any]:
        """Servers that start together take turns. A migration may take longer than a lock is waited for."""
        with self.connected() as connection:
            while not connection.execute("SELECT pg_try_advisory_lock(%s, %s)", (LOCKS, PREPARING)).fetchone()[0]:
                time.sleep(0.05)
            yield connection

    def tables(self) -> set[str]:
        with self.connected() as connection:
            found = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")
            return {name for (name,) in found}

    def require_data(self) -> None:
        if INSTALLATION not in self.tables():
            raise UserError(f"No server has used {self.name}. Run `tailorcat serve` first, or check DATABASE_URL.")

    def furnish(self) -> None:
        """Refuse data that this server could harm, and give Django the secret key and the address last served."""
        with self.preparing() as connection:
            if INSTALLATION not in (tables := self.tables()):
                self._check_new(tables)
                with connection.transaction():
                    establish(connection)
            read = f"SELECT secret, fingerprint, address, version FROM {INSTALLATION}"
            secret, fingerprint, address, version = connection.execute(read).fetchone()
            if version > VERSION:
                raise newer(f"The data in {self.name}")
            secret = os.environ.get(SECRET_VARIABLE, "").strip() or secret
            if _fingerprint(secret) != fingerprint:
                raise UserError(
                    f"The codes in {self.name} were made with another secret key. Give {SECRET_VARIABLE} the value "
                    "that it had when the database was first used, or unset it if it had none."
                )
            connection.execute(f"UPDATE {INSTALLATION} SET version = %s", (VERSION,))
        os.environ[SECRET_VARIABLE] = secret
        os.environ.setdefault("TAILORCAT_URL", address)

    def _check_new(self, tables: set[str]) -> None:
        if tables:
            raise UserError(f"Something else keeps tables in {self.name}. Name an empty database in DATABASE_URL.")
        if self._passed_over and self._passed_over.has_data():
            raise UserError(
                f"{self._passed_over.name} holds a server's data, and {self.name} is empty. Bring the data along with "
                "`tailorcat move-to-postgres`, or unset DATABASE_URL. To start afresh, run this in another folder."
            )

    def keep_address(self, url: str) -> None:
        with self.connected() as connection:
            connection.execute(f"UPDATE {INSTALLATION} SET address = %s", (url,))

    def settle(self) -> None:
        """Give up the lease, so that another server refits at once. Without the database, it runs out by itself."""
        with suppress(UserError), self.connected() as connection:
            connection.execute("DELETE FROM tailorcat_lease WHERE holder = %s", (self.worker_name,))

    # No restore comes between a server and its database, so there is nothing to lock or to give way to.
    def in_use(self) -> AbstractContextManager[None]:
        return nullcontext()

    serving = in_use

    def is_wanted(self) -> bool:
        return False


Store = Folder | Database


def store_for(folder: Folder) -> Store:
    url = os.environ.get("DATABASE_URL", "").strip()
    return Database(url, folder) if url else folder


def establish(connection: Any, secret: str = "", address: str = "") -> None:
    """Begin an installation. Of a secret key that the environment gives, only a fingerprint is stored."""
    given = os.environ.get(SECRET_VARIABLE, "").strip()
    if given and secret and given != secret:
        raise UserError(f"{SECRET_VARIABLE} differs from the data's secret.key. Set it to that, or unset it.")
    if 0 < len(given) < SHORTEST_SECRET:
        raise UserError(f"{SECRET_VARIABLE} must have at least {SHORTEST_SECRET} random characters. Or unset it.")
    secret = given or secret or secrets.token_urlsafe(50)
    columns = "secret text, fingerprint text PRIMARY KEY, address text, version integer"
    connection.execute(f"CREATE TABLE {INSTALLATION} ({columns})")
    row = "" if given else secret, _fingerprint(secret), address, VERSION
    connection.execute(f"INSERT INTO {INSTALLATION} VALUES (%s, %s, %s, %s)", row)


def _fingerprint(secret: str) -> str:
    return sha256(f"tailorcat.fingerprint {secret}".encode()).hexdigest()
