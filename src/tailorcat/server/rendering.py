"""An author's text as HTML that a template may print."""

from collections.abc import Callable

from django.utils.safestring import SafeString, mark_safe

from tailorcat.content import Text
from tailorcat.questions.render import as_html


def html(text: Text | None, media_url: Callable[[str], str | None]) -> SafeString:
    """Sanitised, and empty for no text. Print it inside `<div class="prose" dir="auto">`.

    `media_url` gives the address of a picture or sound from its name in the bank, or None if it is missing.
    """
    return mark_safe("" if text is None else as_html(text, media_url))
