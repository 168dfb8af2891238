"""The server's settings, for tests that run in this process."""

import os
import tempfile
from pathlib import Path

from tailorcat.server.settings import *  # noqa: F403
from tailorcat.server.settings import DATABASES

SECRET_KEY = "for the tests only"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# A file, because the live server's threads would share one connection to a database in memory.
DATABASES["default"]["TEST"] = {"NAME": str(Path(tempfile.gettempdir(), f"tailorcat-test-{os.getpid()}.sqlite3"))}
DATABASES["default"]["CONN_MAX_AGE"] = 0
