"""Lists typed or pasted into a box: on each line a name, and then numbers or a level."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from tailorcat.errors import UserError
from tailorcat.questions.numbers import parse_number
from tailorcat.server.author.giving.method_fields import as_typed
from tailorcat.server.services.people import Person, check_person

_QUOTED = re.compile(r'"((?:[^"]|"")*)" *(?=[\t,;]|$)')
_MEANT_AS_NUMBER = re.compile(r"[-+−.]*\d")
_HEADINGS = re.compile(
    r'\A\ufeff?"?(?:(?:full |last |first |sur)?name|student|pupil|person)s?"? *(?:[\t,;].*|\r?$)', re.I | re.M
)


class Row(NamedTuple):
    line: int
    name: str
    numbers: list[float | None]
    """None for a cell left empty."""


def read_roster(text: str) -> list[Person]:
    """A name, then optionally extra time in percent and a prior. A first line of column headings is passed over."""
    persons = []
    for line, name, numbers in _rows(_HEADINGS.sub("", text)):
        if len(numbers) > 2:
            raise _at(line, _("After the name give at most two numbers: extra time, then a prior."))
        extra, prior = (*numbers, None, None)[:2]
        if extra and not extra.is_integer():
            raise _at(line, _("Give extra time as a whole percentage, such as 25."))
        persons.append(Person(name, int(extra or 0), prior))
        try:
            check_person(persons[-1])
        except UserError as error:
            raise _at(line, str(error)) from None
    return persons


def read_levels(text: str) -> list[tuple[str, float]]:
    """Each level's name and the least percent that earns it, rising, in whichever order they were typed."""
    levels = []
    for line, name, numbers in _rows(text):
        if len(numbers) != 1 or numbers[0] is None:
            raise _at(line, _("Give a name and then one number, the percent where it starts, like “Pass, 50”."))
        levels.append((name, numbers[0]))
    return sorted(levels, key=lambda level: level[1])


def read_placed(text: str) -> list[tuple[str, str]]:
    """Each person's name and the level that they are known to have, which is the last thing on the line."""
    placed = []
    for line, gap, cells in _lines(_HEADINGS.sub("", text)):
        name = " ".join(gap.join(cells[:-1]).split())
        if not name:
            raise _at(line, _("Give a name and then a level, like “Surname, Name, B1”."))
        placed.append((name, cells[-1].strip().strip('"')))
    return placed


def _lines(text: str) -> Iterator[tuple[int, str, list[str]]]:
    """The number, the separator and the cells of each line that holds something."""
    for line, words in enumerate(text.splitlines(), 1):
        if words.strip(" \t,;\xa0\ufeff"):
            gap = next((gap for gap in "\t;" if gap in _QUOTED.sub("", words, count=1)), ",")
            yield line, gap, _cells(words.strip(" \ufeff"), gap)


def _rows(text: str) -> Iterator[Row]:
    widths = set()
    for line, gap, cells in _lines(text):
        width = len(cells)
        while width > 1 and (not cells[width - 1].strip() or _MEANT_AS_NUMBER.match(cells[width - 1].strip())):
            width -= 1
        if gap == "\t":
            widths.add(width)
        if len(widths) > 1:
            # Otherwise a word in a column of numbers would join the name, and its meaning be lost.
            raise _at(line, _("Its columns differ from those above. Put the names first, and only numbers after them."))
        name = " ".join(gap.join(cells[:width]).split())
        yield Row(line, name, [_number(cell.strip(), line) for cell in cells[width:]])


def _cells(words: str, gap: str) -> list[str]:
    quoted = _QUOTED.match(words)
    cells = (words[quoted.end() :] if quoted else words).split(gap)
    if quoted:
        cells[0] = quoted[1].replace('""', '"') + cells[0]
    while len(cells) > 1 and not cells[-1].strip():
        cells.pop()
    return cells


def _number(cell: str, line: int) -> float | None:
    if not cell:
        return None
    if (value := parse_number(cell.removesuffix("%"), decimal_comma=True)) is None:
        raise _at(line, _("“%s” is not a number. If it is part of the name, put the name in double quotes.") % cell)
    return float(value)


def _at(line: int, message: str) -> UserError:
    return UserError(_("Line %(line)d: %(message)s") % {"line": line, "message": message})


def levels_text(levels: Iterable[Sequence[Any]]) -> str:
    """What `read_levels` reads back."""
    return "\n".join(f"{_quoted(name)}, {as_typed(cut)}" for name, cut in levels)


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""')) if set(name) & set(',;"') else name
