"""A private PostgreSQL cluster, in a temporary folder, on loopback and a free port.

with Cluster() as cluster:
    url = cluster.database()     # a new, empty one, for DATABASE_URL
    cluster.restart(crash=True)
"""

import os
import shutil
import socket
import subprocess
import tempfile
from importlib.util import find_spec
from itertools import count
from pathlib import Path

import pytest

USER = "tailorcat"


def programs():
    """The folder of initdb and pg_ctl, or None. Debian keeps them off the PATH."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


def rows(url, query, values=None):
    import psycopg

    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(query, values)
        return cursor.fetchall() if cursor.description else []


class Cluster:
    """Keywords are PostgreSQL's settings. Without PostgreSQL, making one skips the test."""

    def __init__(self, **settings):
        if not programs() or not find_spec("psycopg"):
            pytest.skip("PostgreSQL's initdb, or psycopg, is not installed")
        self._settings, self._numbers = settings, count()
        # PostgreSQL refuses to run as root.
        self._owner = "postgres" if os.name != "nt" and os.geteuid() == 0 else None

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="tailorcat-postgres-"))
        self.data, self.log = self.folder / "data", self.folder / "log"
        try:
            if self._owner:
                shutil.chown(self.folder, self._owner)
            self._run("initdb", "--no-sync", "--auth=trust", "--encoding=UTF8", "--locale=C", f"--username={USER}")
            with socket.create_server(("127.0.0.1", 0)) as probe:
                self.port = probe.getsockname()[1]
            settings = {"listen_addresses": "127.0.0.1", "port": self.port, "unix_socket_directories": ""}
            with (self.data / "postgresql.conf").open("a") as file:
                file.writelines(f"{name} = '{value}'\n" for name, value in (settings | self._settings).items())
            return self.start()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_):
        if (self.data / "postmaster.pid").exists():
            self.stop(crash=True)
        shutil.rmtree(self.folder)

    def _run(self, program, *arguments):
        whole = [programs() / program, "--pgdata", self.data, *arguments]
        done = subprocess.run(whole, user=self._owner, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr + (self.log.read_text()[-2000:] if self.log.exists() else "")

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log", self.log)
        return self

    def stop(self, crash=False):
        """A crash writes no checkpoint, so the next start recovers from the write-ahead log."""
        self._run("pg_ctl", "stop", "--wait", "--mode", "immediate" if crash else "fast")

    def restart(self, crash=False):
        self.stop(crash)
        self.start()

    @property
    def pid(self):
        return int((self.data / "postmaster.pid").read_text().split()[0])

    def url(self, name="postgres"):
        return f"postgres://{USER}@127.0.0.1:{self.port}/{name}"

    def database(self):
        """The URL of a new, empty database."""
        name = f"school{next(self._numbers)}"
        rows(self.url(), f"CREATE DATABASE {name}")
        return self.url(name)
