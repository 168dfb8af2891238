"""The one exception for a user's mistake."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(ValueError):
    """A mistake that the user can mend. The message names the file, the place and the cure."""


def listed(names: Iterable[object], most: int = 8) -> str:
    """The first few names, for a message."""
    texts = [str(name) for name in names]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the known word nearest to a misspelt one, or else lists them."""
    words = list(known)
    near = get_close_matches(word, words, n=1)
    return f"Did you mean '{near[0]}'?" if near else f"Choose from: {listed(words, 12)}."
