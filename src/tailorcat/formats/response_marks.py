"""From the cells of a response file to marks: already scored, or by a key."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from tailorcat import limits
from tailorcat.arrays import Bools, Ints
from tailorcat.errors import UserError, listed
from tailorcat.formats.cells import cell_text
from tailorcat.formats.columns import ID_NAMES, KEY_NAMES
from tailorcat.formats.keys import TRUTH, loosely, matched
from tailorcat.formats.options import FileOptions, ResponseOptions
from tailorcat.formats.parameters import NOT_KNOWN
from tailorcat.formats.table import TOO_LONG, plain_name, read_tables
from tailorcat.questions.numbers import number_text, parse_number
from tailorcat.responses import NOT_GIVEN

SCORES = {"1": 1, "0": 0, "t": 1, "f": 0, "correct": 1, "incorrect": 0, "right": 1, "wrong": 0}
MOST_OPTIONS = 10

_STRAY = -2
_TEXT, _LETTERS, _NUMBERS = range(3)
_BETWEEN = re.compile(r"[\s,;|]+")


class Codes(dict[str, int]):
    """A number for each distinct cell, in order of appearance, so that each is interpreted only once."""

    def __missing__(self, cell: str) -> int:
        self[cell] = len(self)
        return len(self) - 1

    def of(self, cells: Iterable[str]) -> Ints:
        return np.fromiter(map(self.__getitem__, cells), np.int32)


@dataclass(frozen=True)
class Cells:
    """`codes` has any shape, and holds places in `texts`. `items` broadcasts to it, and holds places in `item_ids`."""

    texts: Sequence[str]
    codes: Ints
    items: Ints
    item_ids: Sequence[str]
    where: Callable[[int], str]
    """Names the cell at a flat place in `codes`."""

    def refuse(self, stray: Bools, problem: str, cure: str) -> None:
        if stray.any():
            place = int(stray.argmax())
            cell = self.texts[int(self.codes.flat[place])].strip()[:50]
            raise UserError(
                f"{self.where(place)}: '{cell}' is {problem}. If it means not given, add --missing='{cell}'. {cure}"
            )


def canonical(cell: str) -> str:
    """One spelling for cells that mean the same: `1.0` is `1`, and `TRUE` is `t`."""
    words = " ".join(cell.casefold().split())
    if words in TRUTH:
        return "t" if TRUTH[words] else "f"
    # "1,3" may be two options, so a comma counts as a decimal mark only before zeros.
    number = None if re.search(",0*[1-9]| ", words) else parse_number(words, decimal_comma=True)
    return words if number is None else number_text(float(number))


def absent_codes(options: ResponseOptions) -> set[str]:
    return {*NOT_KNOWN, *map(canonical, _BETWEEN.split(options.missing or ""))}


def scored_marks(cells: Cells, options: ResponseOptions) -> Ints:
    meanings = SCORES | dict.fromkeys(absent_codes(options), NOT_GIVEN)
    meanings[""] = 0 if options.omitted == "wrong" else NOT_GIVEN
    marks: Ints = np.array([meanings.get(canonical(text), _STRAY) for text in cells.texts], np.int8)[cells.codes]
    cure = "If cells hold the options chosen, give --key. If the column is not an item, add it to --ignore-columns."
    cells.refuse(marks == _STRAY, "not 0 or 1", cure)
    return marks


def keyed_marks(cells: Cells, key: Sequence[str], options: ResponseOptions) -> tuple[Ints, Ints, int]:
    """The marks, the places of the options chosen, and the number of empty cells. `key` has one entry an item."""
    styles = _styles(key)
    texts, absent = list(map(canonical, cells.texts)), absent_codes(options)
    empty = np.array([not text for text in texts], bool)[cells.codes]
    given = np.array([text not in absent for text in texts], bool)[cells.codes]
    numbers = _option_numbers([each for each, style in zip(key, styles, strict=True) if style == _NUMBERS], texts)
    # (styles, texts): what each distinct cell would mean under each style of key.
    meanings = [[_choice(text, style, numbers) for text in texts] for style in (_TEXT, _LETTERS, _NUMBERS)]
    choices = Codes({"": 0})
    right = choices.of(_choice(canonical(each), style, numbers) for each, style in zip(key, styles, strict=True))
    lookup = np.array(styles, np.int8)[cells.items], cells.codes
    chosen = np.array([choices.of(row) for row in meanings])[lookup]
    cells.refuse(given & (chosen == 0), "not an option", "If the responses are already scored, leave --key out.")
    marks = (given & (chosen == right[cells.items])).astype(np.int8)
    marks[~(given | empty) if options.omitted == "wrong" else ~given] = NOT_GIVEN
    labels = [{}, {letter: place for place, letter in enumerate("abcdefghij")}, numbers]
    places = np.array([[each.get(text, NOT_GIVEN) for text in texts] for each in labels], np.int8)[lookup]
    places[~given] = NOT_GIVEN
    return marks, places, int(empty.sum())


def _styles(key: Sequence[str]) -> list[int]:
    """Whether each item's key is option letters, option numbers, or words to be matched whole."""
    styles, counted = [], True
    for each in key:
        text = canonical(each)
        letters = _BETWEEN.sub("", text)
        in_order = each.isupper() or sorted(letters) == list(letters)  # "BD" or "bd", but not the word "bad".
        if re.fullmatch("[a-j]+", letters) and in_order and len(set(letters)) == len(letters):
            styles.append(_LETTERS)
        elif all(re.fullmatch("[0-9]|10", part) for part in _BETWEEN.split(text)):
            styles.append(_NUMBERS)
        else:
            styles.append(_TEXT)
            counted &= parse_number(text, decimal_comma=True) is None
    # Beside a key such as 42, a key of 3 is a quantity too.
    return [_TEXT if style == _NUMBERS and not counted else style for style in styles]


def _option_numbers(key: Sequence[str], texts: Sequence[str]) -> dict[str, int]:
    """The place of each number that is an option. Past six and the highest key, one that follows a gap is a code."""
    keyed = [int(part) for each in key for part in _BETWEEN.split(canonical(each))]
    last, used = max([6, *keyed]), set(texts)
    while last < MOST_OPTIONS and {str(last), str(last + 1)} <= used:
        last += 1
    return {str(number): place for place, number in enumerate(range(min([1, *keyed]), last + 1))}


def _choice(text: str, style: int, numbers: Mapping[str, int]) -> str:
    """One spelling for a set of options, whatever their order; empty if the text is no such set."""
    if style == _TEXT:
        return text
    parts = set(_BETWEEN.sub("", text) if style == _LETTERS else _BETWEEN.split(text))
    valid = all("a" <= part <= "z" for part in parts) if style == _LETTERS else parts <= numbers.keys()
    return " ".join(sorted(parts)) if valid else ""


def read_key(source: object, item_ids: Sequence[str], options: ResponseOptions) -> list[str]:
    """The right answer to each item, from a file, a frame, a mapping by id, or a sequence in the items' order."""
    name = "The key"
    if isinstance(source, list | tuple | np.ndarray):
        if len(source) != len(item_ids):
            raise UserError(f"The key has {len(source)} answers for {len(item_ids)} items. Give one for each.")
        source = dict(zip(item_ids, source, strict=True))
    if isinstance(source, Mapping):
        key = {cell_text(item): cell_text(answer).strip() for item, answer in source.items()}
    else:
        name, key = _key_table(source, item_ids, FileOptions(options.encoding))
    item_ids = matched(item_ids, key)
    if lacking := [item for item in item_ids if not key.get(item)]:
        raise UserError(
            f"{name} has no answer for {listed(lacking)}. Add them, or name in --ignore-columns any that are not items."
        )
    return [key[item] for item in item_ids]


def _key_table(source: object, item_ids: Sequence[str], options: FileOptions) -> tuple[str, dict[str, str]]:
    """A key has a row for each item, or one row under the items' ids."""
    ids, usual = set(map(loosely, item_ids)), {*ID_NAMES.split(), *KEY_NAMES.split()}

    def recognise(cells: Sequence[str]) -> int:
        return sum(2 * (plain_name(cell) in usual) + (loosely(cell) in ids) for cell in cells)

    table = max(read_tables(source, options, recognise), key=lambda table: recognise(table.header))
    rows = [(number, list(map(str.strip, cells))) for number, cells in islice(table.rows, limits.ITEMS.most + 1)]
    limits.ITEMS.check(len(rows), table.name)
    if len(rows) == 1 and ids <= set(map(loosely, table.header)):
        return table.name, dict(zip(table.header, rows[0][1], strict=False))
    names = list(map(plain_name, table.header))
    item = next((names.index(name) for name in ID_NAMES.split() if name in names), 0)
    answer = next((names.index(name) for name in KEY_NAMES.split() if name in names), 1 if len(names) == 2 else None)
    if answer is None:
        raise UserError(f"{table.name} is not a key. It needs the columns 'item' and 'key'.")
    key: dict[str, str] = {}
    for number, cells in [(table.header_row, table.header), *rows] if loosely(table.header[item]) in ids else rows:
        if len(cells) > len(names):
            raise UserError(f"{table.name}, row {number}: {TOO_LONG}")
        if key.setdefault(cells[item], cells[answer]) != cells[answer]:
            raise UserError(f"{table.name}, row {number}: a second key for '{cells[item]}'. Keep one.")
    return table.name, key
