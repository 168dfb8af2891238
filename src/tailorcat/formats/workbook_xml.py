"""What calamine does not tell, read from an xlsx or ods file's own XML: how far its sheets reach, and what cells show.

calamine holds a sheet as one block from its first cell to its last, so the reach is checked before it is called.
"""

import io
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import reduce

from lxml import etree

from tailorcat import limits
from tailorcat.errors import UserError
from tailorcat.formats.archive import Archive
from tailorcat.formats.markup import Element, parse_xml
from tailorcat.formats.number_formats import BUILT_IN, shown_number

Shown = dict[tuple[int, int], str | None]
"""The text of each number or date, by (row, column) from 0: empty for the general format, and None if not known."""

# A sheet can have ten million cells, and a tree of them would cost more than all the rest of the reading.
_FILLED = rb"<(?:\w+:)?c(?=[\s>])(?=[^<>]*+(?<!/)>(?!</))"
_PLACE = re.compile(_FILLED + rb"(?:[^<>]*?\sr\s*=\s*[\"']([A-Za-z]*)(\d*))?")
_CONTENT = rb"([^<>]*)>\s*(?:<(?:\w+:)?f\b[^<]*+(?:</[\w:]+>)?\s*)?<(?:\w+:)?v>([^<]*)"
_VALUE = re.compile(_FILLED + _CONTENT)
_UNSHARED = re.compile(_FILLED + rb'(?![^<>]* t="s")' + _CONTENT)
_ROW = re.compile(rb"<(?:\w+:)?row\s[^<>]*?\br\s*=\s*[\"'](\d+)")
_ATTRIBUTE = re.compile(rb"\s([rst])\s*=\s*[\"'](\w+)")
_TABLE, _OFFICE = (f"{{urn:oasis:names:tc:opendocument:xmlns:{part}:1.0}}" for part in ("table", "office"))


@dataclass
class Survey:
    shown: dict[str, Shown] = field(default_factory=dict)
    """By the sheet's title."""
    notes: list[str] = field(default_factory=list)


def survey(archive: Archive, titles: list[str] | None, formats: bool) -> Survey:
    """Refuse sheets that would fill the memory. `titles` is None for ods, all of whose sheets calamine loads."""
    found = Survey(dict(_ods_sheets(archive)) if titles is None else dict(_xlsx_sheets(archive, titles, formats)))
    if not formats:
        return Survey()
    if any(name.startswith(("xl/media/", "Pictures/")) for name in archive.names):
        found.notes.append("Pictures pasted into a sheet are not read. Save each beside it, named in an image column.")
    if re.search(rb'vertAlign val="su', archive.read("xl/sharedStrings.xml") or b""):
        found.notes.append("Raised and lowered letters are read as ordinary ones. Type x² or \\(x^2\\) instead.")
    return found


def _check_reach(where: str, rows: int, columns: int, filled: int) -> None:
    limits.ANSWERS.check(filled, where)
    if rows * columns > max(2_000_000, 20 * filled):
        raise UserError(
            f"{where} reaches row {rows:,} and column {columns:,}, but is nearly all empty. "
            "Delete the stray cells far from the table, or save it as CSV."
        )


def _part(archive: Archive, name: str) -> Element:
    return parse_xml(archive.read(name) or b"<absent/>", f"{archive.name}, {name}")


def _xlsx_sheets(archive: Archive, titles: list[str], formats: bool) -> Iterator[tuple[str, Shown]]:
    book = _part(archive, "xl/workbook.xml")
    targets = {link.get("Id"): link.get("Target", "") for link in _part(archive, "xl/_rels/workbook.xml.rels")}
    links = {sheet.get("name"): sheet.xpath("string(@*[local-name()='id'])") for sheet in book.iter("{*}sheet")}
    from_1904 = any(each.get("date1904") in ("1", "true") for each in book.iter("{*}workbookPr"))
    codes = {b"0": "@"} | _format_codes(_part(archive, "xl/styles.xml")) if formats else {}
    lengths = list(map(len, re.split(rb"<(?:\w+:)?si\b", archive.read("xl/sharedStrings.xml") or b"")[1:]))
    for title in titles:
        where, target = f"{archive.name}, sheet '{title}',", targets[links[title]]
        xml = archive.read(posixpath.join("xl", target)) or archive.read(target) or b""
        rows, columns, filled = _xlsx_reach(xml)
        _check_reach(where, rows, columns, filled)
        if filled * max(lengths, default=0) > limits.UNPACKED_BYTES.most:  # Each cell gets a copy of a shared text.
            uses = (int(value) for cell, value in _xlsx_values(xml) if cell.get(b"t") == b"s")
            limits.UNPACKED_BYTES.check(sum(lengths[use] for use in uses), where)
        yield title, _xlsx_shown(xml, codes, from_1904) if codes else {}


def _xlsx_reach(xml: bytes) -> tuple[int, int, int]:
    """The last row and column that hold anything, and how many cells do. The sheet's own <dimension> may be stale."""
    letters, digits, filled, start = {b"A"}, {b"1"}, 0, 0
    while start < len(xml):
        end = xml.find(b"row>", start + 1_000_000) % (len(xml) + 1)  # A piece at a time, to spare the memory.
        places = _PLACE.findall(xml, start, end)
        letters.update(place[0] for place in places)
        digits.update(place[1] for place in places)
        filled, start = filled + len(places), end
    if b"" in digits:  # A cell need not give its place.
        digits = {*digits, *_ROW.findall(xml)} - {b""}
    return max(map(int, digits)), max(map(_column, letters)), filled


def _column(letters: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - ord("A") + 1, letters[:8].upper(), 0)


def _xlsx_values(xml: bytes, cells: re.Pattern[bytes] = _VALUE) -> Iterator[tuple[dict[bytes, bytes], bytes]]:
    return ((dict(_ATTRIBUTE.findall(cell[1])), cell[2]) for cell in cells.finditer(xml))


def _format_codes(styles: Element) -> dict[bytes, str]:
    """By a cell's style number."""
    own = {int(each.get("numFmtId", 0)): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/*")}
    known = BUILT_IN | own
    numbers = (int(style.get("numFmtId", 0)) for style in styles.iterfind("{*}cellXfs/*"))
    return {b"%d" % style: known[number][:255] for style, number in enumerate(numbers) if number in known}


def _xlsx_shown(xml: bytes, codes: dict[bytes, str], from_1904: bool) -> Shown:
    shown: Shown = {}
    for cell, value in _xlsx_values(xml, _UNSHARED):
        if cell.get(b"t", b"n") == b"n" and b"r" in cell:
            letters, code = cell[b"r"].rstrip(b"0123456789"), codes.get(cell.get(b"s", b"0"))
            with suppress(ValueError, ArithmeticError):  # A damaged cell, which is left to calamine.
                place = int(cell[b"r"][len(letters) :]) - 1, _column(letters) - 1
                shown[place] = shown_number(float(value), code, from_1904) if code else None
    return shown


def _ods_sheets(archive: Archive) -> Iterator[tuple[str, Shown]]:
    """An ods cell stores the text that it shows, and may stand for many rows and columns of the same."""
    source, tags = io.BytesIO(archive.read("content.xml") or b""), (f"{_TABLE}table", f"{_TABLE}table-row")
    shown: Shown = {}
    row = rows = columns = written = size = 0
    for _, element in etree.iterparse(source, tag=tags, resolve_entities=False, no_network=True):
        if element.tag == tags[0]:
            title = element.get(f"{_TABLE}name", "")
            _check_reach(f"{archive.name}, sheet '{title}',", rows, columns, written)
            yield title, shown
            shown, row, rows, columns, written = {}, 0, 0, 0, 0
            continue
        down = int(element.get(f"{_TABLE}number-rows-repeated", 1))
        for column, across, kind, text in _ods_cells(element):
            rows, columns, written = row + down, max(columns, column + across), written + min(down * across, 100)
            size += down * across * len(text)
            if text and kind not in ("string", "boolean") and down * across <= 100:
                shown |= {(row + i, column + j): text for i in range(down) for j in range(across)}
        limits.UNPACKED_BYTES.check(size, archive.name)
        row += down
        element.clear()


def _ods_cells(row: Element) -> Iterator[tuple[int, int, str, str]]:
    """For each cell that holds anything: its column, how many columns it stands for, its type and its text."""
    column = 0
    for cell in row:
        across = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        if (kind := cell.get(f"{_OFFICE}value-type", "")) or len(cell):
            text = "".join(words for line in cell.iterchildren("{*}p") for words in line.itertext())
            yield column, across, kind or "string", text.strip()
        column += across
