"""The server's settings, for tests that run in this process. With TEST_ON=postgres, conftest.py starts a cluster."""

import os
import tempfile
from pathlib import Path

# The tests must never reach a database that the shell names.
os.environ.pop("DATABASE_URL", None)

from tailorcat.server.running.database import Database
from tailorcat.server.settings import *  # noqa: F403
from tailorcat.server.settings import DATABASES

SECRET_KEY = "for the tests only"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if os.environ.get("TEST_ON") == "postgres":
    # A folder that holds no socket, until the cluster has an address.
    DATABASES["default"] = Database("postgres://tailorcat@%2Fnot-started/postgres").settings
else:
    # A file, because the live server's threads would share one connection to a database in memory.
    DATABASES["default"]["TEST"] = {"NAME": str(Path(tempfile.gettempdir(), f"tailorcat-test-{os.getpid()}.sqlite3"))}
DATABASES["default"]["CONN_MAX_AGE"] = 0
