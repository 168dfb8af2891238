"""The server's settings, for tests that run in this process on a database in memory."""

from tailorcat.server.settings import *  # noqa: F403

SECRET_KEY = "for the tests only"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
