r"""Moodle's short-answer patterns: `*` stands for any characters or none, and `\*` for an asterisk."""

import re

_STARS = re.compile(r"(?<!\\)\*+")


def pieces(pattern: str) -> list[str]:
    """The literal text around the wildcards. A pattern without any has one piece."""
    return [piece.replace("\\*", "*") for piece in _STARS.split(pattern)]


def escaped(text: str) -> str:
    """The pattern that only this text fits."""
    return text.replace("*", "\\*")


def fits(text: str, pattern: str) -> bool:
    return _fits(text, pieces(pattern))


def overlap(one: list[str], other: list[str]) -> bool:
    """Whether some text fits both of two patterns, given as their pieces."""
    one, other = sorted((one, other), key=len)
    if len(one) == 1:
        return _fits(one[0], other)
    heads, tails = sorted((one[0], other[0]), key=len), sorted((one[-1], other[-1]), key=len)
    return heads[1].startswith(heads[0]) and tails[1].endswith(tails[0])


def _fits(text: str, parts: list[str]) -> bool:
    """The earliest place for each piece is never worse than a later one, so nothing is tried twice."""
    if len(parts) == 1:
        return text == parts[0]
    place = len(parts[0])
    for part in parts[1:-1]:
        if (place := text.find(part, place)) < 0:
            return False
        place += len(part)
    return text.startswith(parts[0]) and text.endswith(parts[-1], place)
