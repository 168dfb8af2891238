"""What LTI adds to Django's settings."""

from importlib.util import find_spec
from typing import Any

INSTALLED = find_spec("pylti1p3") is not None


def configure(settings: dict[str, Any]) -> None:
    if INSTALLED:
        settings["INSTALLED_APPS"] += ["tailorcat.server.lti"]
