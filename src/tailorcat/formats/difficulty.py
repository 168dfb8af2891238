"""An author's guess at difficulty, in words or numbers, as a level of which only the order matters."""

import re
from collections import Counter
from collections.abc import Iterable

from tailorcat.questions.numbers import parse_number

_WORDS = {
    0: "extremely easy, trivial, easiest",
    1: "very easy, very low, very simple, starter, novice",
    2: "easy, e, low, l, simple, basic, beginner, foundation, foundational, introductory",
    2.25: "elementary, easier",
    2.5: "fairly easy, somewhat easy, moderately easy, easy medium, medium easy, pre intermediate, lower intermediate",
    3: "medium, m, med, mid, middle, moderate, average, normal, standard, intermediate",
    3.5: "fairly hard, somewhat hard, moderately hard, medium hard, upper intermediate",
    3.75: "harder",
    4: "hard, h, high, higher, advanced, challenging, tough",
    5: "very hard, very high, very challenging, expert",
    6: "extremely hard, extreme, hardest, master",
}
_LEVELS = {word: float(level) for level, words in _WORDS.items() for word in words.split(", ")}
_CEFR = ["pre a1", "a1", "a2", "b1", "b2", "c1", "c2"]
_NUMBERED = re.compile(r"(?:(?:level|lvl|lv|l|grade|year|stage|tier|band|dok) ?)?(\d{1,3})(?: [a-z ]+)?")


def levels_of(labels: Iterable[str]) -> tuple[dict[str, float], dict[str, str]]:
    """The level of each label that has one, and the reason for each that has none.

    Scales cannot be ordered against each other, so only the one used most counts.
    """
    counts = Counter(filter(None, labels))
    read = {label: reading for label in counts if (reading := _reading(label))}
    scales = Counter(read[label][0] for label in counts.elements() if label in read)
    scale = max(scales, key=scales.__getitem__, default="")
    levels = {label: level for label, (own, level) in read.items() if own == scale}
    reasons = {
        label: f"The difficulty '{label}' is not used: the others are {scale}. Keep to one scale."
        if label in read
        else f"The difficulty '{label}' is not understood, so it is not used. Write a number, or easy, medium or hard."
        for label in counts
        if label not in levels
    }
    return levels, reasons


def _reading(label: str) -> tuple[str, float] | None:
    if (number := parse_number(label, decimal_comma=True)) is not None:
        return "numbers", float(number)
    if re.fullmatch("[*★⭐]+☆*", label):
        return "numbers", len(label.rstrip("☆"))
    words = " ".join(re.sub(r"[-–_/():.]", " ", label.lower()).replace("difficult", "hard").split())
    if numbered := _NUMBERED.fullmatch(words):
        return "numbers", float(numbered[1])
    if words.rstrip("+") in _CEFR:
        return "CEFR levels", _CEFR.index(words.rstrip("+")) + words.endswith("+") / 2
    return ("words", _LEVELS[words]) if words in _LEVELS else None
