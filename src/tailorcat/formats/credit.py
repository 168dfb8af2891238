"""What a reader says where a file gives credit in a way that right or wrong cannot. `giver` names who gives it."""

from collections.abc import Iterable

from tailorcat.content import Text
from tailorcat.errors import listed
from tailorcat.formats.moodle.texts import brief


def named(texts: Iterable[Text]) -> str:
    return listed(f"'{brief(text)}'" for text in texts)


def partial_credit(giver: str, percents: Iterable[tuple[Text, float]]) -> str:
    shares = listed(f"{named([text])} ({percent:.3g}%)" for text, percent in percents)
    return f"{giver} gives partial credit for {shares}. Here only a full-credit answer is right."


def near_miss_credit(giver: str, key: Iterable[Text]) -> str:
    return f"{giver} gives credit for a near miss. Here only exactly this choice is right: {named(key)}."


def several_keys(keys: Iterable[Text]) -> str:
    return f"It takes one choice, and each of these is marked right: {named(keys)}."
