"""What watching adds to Django's settings.

TAILORCAT_LOG is `errors` (the default), `warnings` or `requests`. TAILORCAT_METRICS_TOKEN turns on /metrics.
"""

import os
from typing import Any

from tailorcat.errors import UserError

LEVELS = {"errors": "ERROR", "warnings": "WARNING", "requests": "WARNING"}
REQUESTS = "tailorcat.requests"


def configure(settings: dict[str, Any]) -> None:
    wanted = os.environ.get("TAILORCAT_LOG", "").strip().lower() or "errors"
    if wanted not in LEVELS:
        raise UserError(f"TAILORCAT_LOG must be errors, warnings or requests, not '{wanted}'.")
    settings["METRICS_TOKEN"] = os.environ.get("TAILORCAT_METRICS_TOKEN", "").strip()
    # First, because a load balancer's probe must meet neither the check of its Host nor the redirect to https.
    settings["MIDDLEWARE"] = ["tailorcat.server.watch.middleware.Watch", *settings["MIDDLEWARE"]]
    settings["LOGGING"] = {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"json": {"()": "tailorcat.server.watch.logs.JsonLines"}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
        "root": {"handlers": ["stderr"], "level": LEVELS[wanted]},
        "loggers": {
            "django": {"handlers": [], "level": "NOTSET"},
            "django.request": {"level": "ERROR"},
            # A request for some other site is refused, and is no news.
            "django.security.DisallowedHost": {"level": "CRITICAL"},
            REQUESTS: {"level": "INFO" if wanted == "requests" else "WARNING"},
        },
    }
