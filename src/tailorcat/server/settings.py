"""Django's settings, from the environment that `running/launch.py` prepares.

TAILORCAT_DATA is the data folder, unless DATABASE_URL names PostgreSQL. TAILORCAT_URL is the address that people use,
by default the one last served; if it starts with https, a proxy is taken to end TLS. TAILORCAT_HOSTS lists further
host names that the server answers to.
"""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from tailorcat.server.lti import settings as lti
from tailorcat.server.running.database import PATIENCE, SECRET_VARIABLE, Database, store_for
from tailorcat.server.running.folder import Folder
from tailorcat.server.running.options import Keeping
from tailorcat.server.watch import settings as watch


def _line(path: Path) -> str:
    return path.read_text("utf-8").strip() if path.exists() else ""


def _sqlite(folder: Folder) -> dict[str, Any]:
    # FULL syncs each commit, so an acknowledged answer survives a crash. Deleted data is overwritten.
    pragmas = "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON"
    options = {"init_command": pragmas, "transaction_mode": "IMMEDIATE", "timeout": PATIENCE}
    return {"ENGINE": "django.db.backends.sqlite3", "NAME": folder.database, "CONN_MAX_AGE": None, "OPTIONS": options}


_folder = Folder(os.environ.get("TAILORCAT_DATA", Keeping.data))
if isinstance(_store := store_for(_folder), Database):
    DATABASES = {"default": _store.settings}
    SECRET_KEY, _last_served = os.environ.get(SECRET_VARIABLE, ""), ""
    if "TAILORCAT_MOVING" in os.environ:
        DATABASES["source"] = _sqlite(_folder)
else:
    DATABASES = {"default": _sqlite(_folder)}
    SECRET_KEY, _last_served = _line(_folder.secret), _line(_folder.address)
PUBLIC_URL = (os.environ.get("TAILORCAT_URL") or _last_served or "http://127.0.0.1:8000").rstrip("/")

ALLOWED_HOSTS = [
    "localhost",
    "127.0.0.1",
    "[::1]",
    urlsplit(PUBLIC_URL).hostname or "localhost",
    *os.environ.get("TAILORCAT_HOSTS", "").split(),
]
ROOT_URLCONF = "tailorcat.server.urls"
INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "tailorcat.server",
    "tailorcat.server.api",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "tailorcat.server.middleware.Guard",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "login"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
]
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English")]
TIME_ZONE = "UTC"

CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = "HTTP_X_FORWARDED_PROTO", "https"
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc

lti.configure(globals())
watch.configure(globals())
