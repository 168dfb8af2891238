"""A template rendered once with gaps, and then filled for each answer."""

import secrets
from functools import lru_cache
from typing import Any

from django.template.loader import render_to_string
from django.utils.html import conditional_escape
from django.utils.translation import get_language

_EDGE = secrets.token_hex(16)
"""No author can know it, so no title can pass for a gap."""


def filled(template: str, frame: str, context: dict[str, Any]) -> str:
    """As `render_to_string`, for a template that only prints its texts or asks whether they are empty.

    Each text becomes a gap. Other values must be hashable, and take few forms, since each form is rendered anew.
    """
    shape = tuple(
        (name, f"{_EDGE}{name}{_EDGE}" if isinstance(value, str) and value else value)
        for name, value in context.items()
    )
    parts = list(_stencil(template, get_language(), (*shape, ("frame", frame))))
    parts[1::2] = [conditional_escape(context[name]) for name in parts[1::2]]
    return "".join(parts)


@lru_cache(maxsize=256)
def _stencil(template: str, language: str, shape: tuple[tuple[str, Any], ...]) -> tuple[str, ...]:
    """Fixed text and the names of gaps, in turn."""
    return tuple(render_to_string(template, dict(shape)).split(_EDGE))
