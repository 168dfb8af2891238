"""Django's settings, from the environment that `running/launch.py` prepares.

TAILORCAT_DATA is the data folder. TAILORCAT_URL is the address that people use, by default the one last served; if it
starts with https, a proxy is taken to end TLS. TAILORCAT_HOSTS lists further host names that the server answers to.
"""

import os
from pathlib import Path
from urllib.parse import urlsplit

from tailorcat.server.lti.settings import configure
from tailorcat.server.running.folder import Folder
from tailorcat.server.running.options import Keeping


def _line(path: Path) -> str:
    return path.read_text("utf-8").strip() if path.exists() else ""


_folder = Folder(os.environ.get("TAILORCAT_DATA", Keeping.data))
PUBLIC_URL = (os.environ.get("TAILORCAT_URL") or _line(_folder.address) or "http://127.0.0.1:8000").rstrip("/")
SECRET_KEY = _line(_folder.secret)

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
    "ninja",  # Without it, the API's documentation would load from another host.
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
DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": _folder.database,
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            # FULL syncs each commit, so an acknowledged answer survives a crash. Deleted data is overwritten.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
        },
    }
}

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

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "logging.StreamHandler", "level": "ERROR"}},
    # A request for some other site is refused, and is no news.
    "loggers": {"django.security.DisallowedHost": {"level": "CRITICAL"}},
    "root": {"handlers": ["stderr"], "level": "ERROR"},
}

configure(globals())
