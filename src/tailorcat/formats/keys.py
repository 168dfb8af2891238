"""What an answer cell means: options by letter, number or text; accepted words; or numbers with a tolerance."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction

from tailorcat.content import Span, Unit
from tailorcat.formats.check import Faulty
from tailorcat.questions.numbers import AmbiguousNumber, parse_number

Readings = dict[str, frozenset[int]]
"""For each style in which a key makes sense, the places of the options that it then names."""

STYLES = {"answer_letter": "a letter", "answer_number": "a number from 1", "answer_from_0": "a number from 0"}
STYLES["answer_text"] = "an option's text"
TRUTH = dict.fromkeys(["true", "t", "wahr", "vrai", "verdadero"], True)
TRUTH |= dict.fromkeys(["false", "f", "falsch", "faux", "falso"], False)
YES_OR_NO = TRUTH | {"yes": True, "y": True, "1": True, "no": False, "n": False, "0": False}

_BETWEEN = re.compile(r"\s*(?:[,;|/&+]|\band\b)\s*")
_LABEL = re.compile(r"(?:option|choice|answer)?[ _]?\(?([a-z]|[0-9]{1,2})[.):]?", re.IGNORECASE)
_LABELLED = re.compile(r"\(?([A-Za-z])[.):] +(.+)")


def matched(ids: Sequence[str], known: Collection[str]) -> list[str]:
    """Each id as `known` spells it. Letter case is forgiven wherever that leaves one id on each side."""
    theirs, ours = Counter(map(loosely, ids)), Counter(map(loosely, known))
    spelt = {loose: name for name in known if ours[loose := loosely(name)] == theirs[loose] == 1}
    return [spelt.get(loosely(name), name) for name in ids]


def readings_of(key: str, options: Sequence[str]) -> Readings:
    """`options` has one text for each option column, the empty ones included."""
    parts = _BETWEEN.split(key)
    labels = _labels(key, parts)
    places: dict[str, Iterable[int]] = {}
    if labels and all(map(str.isdigit, labels)):
        places = {"answer_number": [int(label) - 1 for label in labels], "answer_from_0": map(int, labels)}
    elif labels and all(map(str.isalpha, labels)):
        places = {"answer_letter": [ord(label.lower()) - ord("a") for label in labels]}
    whole = _place_of(key, options)
    places["answer_text"] = [whole] if whole >= 0 or parts == [key] else [_place_of(part, options) for part in parts]
    filled = {place for place, option in enumerate(options) if option}
    return {style: named for style, each in places.items() if (named := frozenset(each)) <= filled}


def _labels(key: str, parts: Sequence[str]) -> list[str]:
    # A run of letters such as "BD" or "bd", but not a word such as "bad".
    if re.fullmatch("[A-Za-z]+", key) and len(set(key)) == len(key) and (key.isupper() or sorted(key) == list(key)):
        return list(key) if key.isupper() or key.islower() else []
    for pieces in (parts, key.split()):
        found = [label[1] for piece in pieces if (label := _LABEL.fullmatch(piece))]
        if len(found) == len(pieces):
            return found
    return []


def _place_of(text: str, options: Sequence[str]) -> int:
    """The option with this text, or -1. Case and spacing are forgiven if that leaves only one."""
    if text in options:
        return options.index(text)
    if labelled := _LABELLED.fullmatch(text):  # "B) Paris"
        place = ord(labelled[1].lower()) - ord("a")
        return place if options[place : place + 1] == [labelled[2]] else -1
    folded = [_folded(option) for option in options]
    return folded.index(_folded(text)) if folded.count(_folded(text)) == 1 else -1


def loosely(text: str) -> str:
    """Without differences of case, of spacing, or of how an accent is stored."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def _folded(text: str) -> str | bool:
    words = loosely(text)
    return TRUTH.get(words, words)


def styles_in_use(every: Iterable[Readings]) -> set[str]:
    """The styles of the keys that can be read in only one. Numbers count from 1 unless some key is 0."""
    styles: set[str] = set()
    for readings in every:
        usual = readings.keys() - {"answer_from_0"} or readings.keys()
        if len(usual) == 1:
            styles |= usual
    return styles


def keyed_places(key: str, readings: Readings, in_use: set[str], column: str) -> frozenset[int]:
    """The options that a key names. Where it can be read in two ways, the table's other keys may settle which."""
    if "answer_from_0" not in in_use:
        readings = {style: places for style, places in readings.items() if style != "answer_from_0"}
    if not readings:
        raise Faulty(f"Its key '{key}' is not one of its options. Give the option's letter, number or text.")
    likely = {style: places for style, places in readings.items() if style in in_use} or readings
    if "answer_from_0" in in_use and len(in_use) > 1 and likely.keys() & {"answer_number", "answer_from_0"}:
        ways = ["answer_number", "answer_from_0"]  # A key of 0 may be a slip, or every number may be one off.
    elif len(set(likely.values())) > 1:
        ways = list(likely)
    else:
        return next(iter(likely.values()))
    cures = " or ".join(f"'{style}={column}'" for style in ways)
    raise Faulty(f"Its key '{key}' is ambiguous: {' or '.join(map(STYLES.__getitem__, ways))}. Give --column {cures}.")


def alternatives(cell: str) -> list[str]:
    r"""The parts of `colour|color`. `\|` is a bar, and so are those of `|x|`, where a part would be empty."""
    parts = [part.strip() for part in re.split(r"(?<!\\)\|", cell)]
    return [part.replace(r"\|", "|") for part in (parts if all(parts) else [cell]) if part]


def span_of(key: str, tolerance: str, units: Sequence[Unit]) -> Span | None:
    """`9.8`, `9.8 ± 0.1`, `9.8 +/- 2%`, `9.7..9.9` or `9.7 to 9.9`; None if the key is none of these."""
    for unit in units:
        if unit.multiplier == 1:
            key = key.removesuffix(unit.name)
    if len(ends := re.split(r"\.\.| to ", key)) == 2:
        low, high = map(_number, ends)
        return None if low is None or high is None else Span(float(min(low, high)), float(max(low, high)))
    middle, *margins = re.split(r"±|\+/?-", key, maxsplit=1)
    if (value := _number(middle)) is None:
        return None
    margin = (margins[0] if margins else tolerance.lstrip("±")).strip() or "0"
    width = _number(margin.removesuffix("%"))
    if width is None or not 0 <= width < 1e100 or abs(value) > 1e200:
        raise Faulty(f"Its tolerance must be a number or a percentage, such as 0.1 or 2%, not '{margin}'.")
    width = abs(value) * width / 100 if margin.endswith("%") else width
    return Span(float(value - width), float(value + width))


def units_of(cell: str) -> tuple[Unit, ...]:
    """`m, cm=100`: each unit, with how many of it make one of the answer's unit."""
    units = []
    for part in filter(str.strip, re.split(r"[|;]|,(?!\d)", cell)):
        name, _, factor = part.partition("=")
        multiplier = _number(factor or "1")
        if not name.strip() or multiplier is None or multiplier < 1e-100:
            raise Faulty(f"Its units must look like 'm, cm=100', not '{cell}'.")
        units.append(Unit(name.strip(), float(multiplier)))
    return tuple(units)


def _number(text: str) -> Fraction | None:
    try:
        return parse_number(text)
    except AmbiguousNumber as error:
        raise Faulty(str(error)) from None
