"""The one table reader: CSV, TSV, xlsx, xls, ods and data frames, as a header and rows of text."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from statistics import median

from tailorcat import limits
from tailorcat.errors import UserError
from tailorcat.formats.cells import WORKBOOK_STARTS, frame_columns, is_frame, workbook_sheets
from tailorcat.formats.files import decode, read_bytes
from tailorcat.formats.formulas import GUARD, unguarded
from tailorcat.formats.options import FileOptions

Row = tuple[int, list[str]]
"""A row's number, as a spreadsheet shows it, and its cells."""
Recognise = Callable[[Sequence[str]], int]
"""How many of a row's cells are column names that the caller knows."""

TOO_LONG = "It has more cells than the header has names. Put quotation marks around any cell that holds the delimiter."

_TOP = 50  # The header is looked for in this many rows.
_DELIMITERS = ",;\t|"
_FENCE = re.compile(r"(?:`{3,}|~{3,})\w*\s*")


@dataclass(frozen=True)
class Table:
    """`rows` can be read once. It leaves out empty rows, and pads short ones to the header's width. A row is longer
    than the header only if something is written past it. Cells keep their stray spaces."""

    file: str
    sheet: str
    """Empty unless the workbook has several."""
    header: list[str]
    header_row: int
    rows: Iterator[Row]
    notes: Sequence[str] = ()

    @property
    def name(self) -> str:
        return f"{self.file}, sheet '{self.sheet}'" if self.sheet else self.file

    def place(self, row: int) -> str:
        """Where a row is within the file."""
        return f"sheet '{self.sheet}', row {row}" if self.sheet else f"row {row}"


def plain_name(cell: str) -> str:
    """A column's name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", cell.replace("İ", "i").casefold())


def read_tables(source: object, options: FileOptions, recognise: Recognise, formats: bool = False) -> list[Table]:
    """One table for each sheet that holds anything, and at least one. `formats` serves cells.shown_text."""
    if is_frame(source):
        columns = frame_columns(source)
        rows = enumerate(map(list, zip(*(cells for _, cells in columns), strict=True)), 1)
        return [Table("the data frame", "", [name.strip() for name, _ in columns], 0, rows)]
    if not isinstance(source, str | PathLike):
        raise UserError(f"A {type(source).__name__} cannot be read as a table. Give a file's path or a data frame.")
    name, data = Path(source).name, read_bytes(source)
    if data.startswith(WORKBOOK_STARTS):
        book, notes = workbook_sheets(Path(source), data, options.sheet, formats)
        sheets = {title: _filled(rows) for title, rows in book.items()}
    else:
        text, notes = decode(data, name, options.encoding)
        sheets = {"": _delimited(text, _delimiter(text, recognise), name)}
    tops = {title: top for title, rows in sheets.items() if (top := list(islice(rows, _TOP)))}
    if not tops:
        raise UserError(f"{name} is empty. It needs a row of column names, and rows below it.")
    tables = []
    for title, top in tops.items():
        (number, header), *below = top[_header_place(top, recognise) :]
        header = _with_row_names([cell.strip() for cell in header], below)
        padded = _padded(chain(below, sheets[title]), len(header))
        tables.append(Table(name, title if len(tops) > 1 else "", header, number, padded, notes))
    return tables


def _filled(rows: Iterable[list[str]]) -> Iterator[Row]:
    return (row for row in enumerate(rows, 1) if any(map(str.strip, row[1])))


def _delimited(text: str, delimiter: str, name: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.UPLOAD_BYTES.most))
    if delimiter != " " and re.search(rf'" +(?:[{delimiter}\r\n]|$)', text):  # Columns lined up with spaces.
        text = re.sub(rf'(?<![^{delimiter}\r\n]) *+("(?:[^"]++|"")*+") *', r"\1", text)
    # A StringIO would hold four bytes a character.
    lines = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), encoding="utf-8")
    # Unless it is strict, the reader lets an unclosed quote swallow the rows below it.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows: Iterable[list[str]] = (list(map(unguarded, row)) for row in reader) if GUARD.search(text) else reader
    if "```" in text or "~~~" in text:  # A table copied from Markdown may come with its code fence.
        rows = ([] if _FENCE.fullmatch("".join(row[:1])) and not any(row[1:]) else row for row in rows)
    number = 0
    try:
        for row in _filled(rows):
            number = row[0]
            yield row
    except csv.Error:
        raise UserError(
            f'{name}, row {number + 1}: a cell starts with a quotation mark (") and does not end with one. '
            "Put the whole cell in quotation marks, and double those inside it."
        ) from None


def _delimiter(text: str, recognise: Recognise) -> str:
    """The delimiter under which the top of the file looks most like a header with rows as wide below it."""
    sample = text[:500_000]

    def fit(delimiter: str) -> tuple[bool, bool, int, int]:
        top: list[Row] = []
        with suppress(UserError):  # The sample may end inside a cell, and a wrong delimiter misplaces quotes.
            top.extend(islice(_delimited(sample, delimiter, ""), _TOP))
        if not top:
            return False, False, 0, 0
        header, *below = (cells for _, cells in top[_header_place(top, recognise) :])
        even = sum(len(cells) - len(header) in (0, 1) for cells in below)
        return len(header) > 1, 2 * even > len(below), recognise(header), even

    fits = {delimiter: fit(delimiter) for delimiter in _DELIMITERS}
    best = max(fits, key=fits.__getitem__)
    # R and NumPy write spaces between cells. Prose has them too, so they are the last resort.
    return " " if not fits[best][0] and all(fit(" ")[:2]) else best


def _header_place(top: Sequence[Row], recognise: Recognise) -> int:
    """Of the rows too full to be a title, the first with the most known names."""
    filled = [sum(map(bool, map(str.strip, cells))) for _, cells in top]
    least = max(median(filled) / 2, 1) if max(filled) > 1 else 0
    full = [place for place, count in enumerate(filled) if count > least]
    return max(full, key=lambda place: recognise(top[place][1]))


def _with_row_names(header: list[str], below: Sequence[Row]) -> list[str]:
    """R's write.table leaves the column of row names out of the header."""
    shifted = all(len(cells) == len(header) + 1 for _, cells in below) and any(cells[-1] for _, cells in below)
    named = len(below) > 1 and len({cells[0] for _, cells in below}) == len(below)
    if not (shifted and named) or plain_name(header[0]) in ("item", "id", "person"):
        return header
    return ["", *header] if all(re.fullmatch(r"[-+.,\de]*|NA|TRUE|FALSE|[A-Z]", row[1]) for _, row in below) else header


def _padded(rows: Iterable[Row], width: int) -> Iterator[Row]:
    for number, cells in rows:
        if len(cells) < width:
            cells += [""] * (width - len(cells))
        elif len(cells) > width and not "".join(cells[width:]).strip():
            del cells[width:]
        yield number, cells
