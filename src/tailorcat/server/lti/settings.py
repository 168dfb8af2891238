"""What LTI adds to Django's settings."""

from importlib.util import find_spec
from typing import Any

INSTALLED = find_spec("lti_tool") is not None


def configure(settings: dict[str, Any]) -> None:
    if INSTALLED:
        settings["INSTALLED_APPS"] += ["lti_tool", "tailorcat.server.lti"]
