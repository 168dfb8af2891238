"""From what a caller sends to what is marked. Whatever could mean two options is refused, never guessed."""

from collections.abc import Sequence
from typing import Any

from pydantic import Field

from tailorcat.formats.keys import YES_OR_NO
from tailorcat.questions.marking import AskAgain
from tailorcat.questions.numbers import number_text
from tailorcat.server.api.shapes import Sent
from tailorcat.server.services.attempts import Response


class ByPlace(Sent):
    place: int = Field(ge=0)


class ByLetter(Sent):
    letter: str


class ByText(Sent):
    text: str


Choice = str | bool | int | float | ByPlace | ByLetter | ByText
Options = Sequence[dict[str, Any]]


def understood(sent: Choice | list[Choice], item: dict[str, Any]) -> Response:
    """`item` is as the caller got it."""
    if item["kind"] is None:
        raise AskAgain(f"Item '{item['id']}' has no question here. Mark it yourself, and send `correct`.")
    if item["options"]:
        return [_place(each, item["options"]) for each in (sent if isinstance(sent, list) else [sent])]
    if isinstance(sent, ByText):
        return sent.text
    if isinstance(sent, str | int | float):
        return _spelt(sent)
    raise AskAgain("This question has no options. Send a string or a number.")


def _place(choice: Choice, options: Options) -> int:
    if len(places := _readings(choice, options)) == 1:
        return min(places)
    if places:
        letters = " or ".join(options[place]["letter"] for place in sorted(places))
        raise AskAgain(f'That response could mean option {letters}. Say which, as in {{"place": {min(places)}}}.')
    raise AskAgain(
        f"That response is none of the options. Send a letter from A to {options[-1]['letter']}, "
        f"a place from 0 to {len(options) - 1}, or an option's text."
    )


def _readings(choice: Choice, options: Options) -> set[int]:
    match choice:
        case ByPlace():
            return {choice.place} if choice.place < len(options) else set()
        case ByLetter():
            return {option["place"] for option in options if option["letter"] == choice.letter.strip().upper()}
        case ByText():
            return _with_text(choice.text, options)
        case bool():
            return {option["place"] for option in options if YES_OR_NO.get(_folded(option["text"])) is choice}
        case str():
            return _readings(ByLetter.model_construct(letter=choice), options) | _with_text(choice, options)
    as_place = {choice} if isinstance(choice, int) and 0 <= choice < len(options) else set()
    return as_place | _with_text(_spelt(choice), options)


def _with_text(text: str, options: Options) -> set[int]:
    """Case and spacing are forgiven, unless they are what tells the options apart."""
    exact = {option["place"] for option in options if option["text"] == text}
    return exact or {option["place"] for option in options if _folded(option["text"]) == _folded(text)}


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _spelt(value: str | int | float) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return number_text(value) if isinstance(value, float) else str(value)
