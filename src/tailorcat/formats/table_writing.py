"""Writing any table as CSV or xlsx. Text stays text, and floats keep every digit."""

import csv
import io
import math
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from numbers import Integral, Real
from os import PathLike
from pathlib import Path

from tailorcat.errors import UserError
from tailorcat.formats.cells import cell_text
from tailorcat.formats.files import by_suffix, write_bytes
from tailorcat.formats.formulas import guarded

Cell = str | int | float


def write_table(path: str | PathLike[str], header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write CSV or xlsx, by the suffix, all or nothing. None, NaN and infinity are empty cells."""
    write_bytes(path, table_bytes(path, header, rows))


def table_bytes(path: str | PathLike[str], header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """What `write_table` would put in a file of this name."""
    encode = by_suffix(path, _ENCODERS)
    return encode((list(map(_cell, row)) for row in chain([header], rows)), Path(path).name)


def _cell(value: object) -> Cell:
    if type(value) is int:
        return value
    if isinstance(value, str | bool) or not isinstance(value, Real):
        return cell_text(value)
    if isinstance(value, Integral):
        return int(value)
    return float(value) if math.isfinite(value) else ""


def _csv(rows: Iterable[list[Cell]], name: str) -> bytes:
    text = io.StringIO()
    # A spreadsheet that splits at semicolons or tabs would otherwise find new cells, and formulas, inside a text.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([guarded(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig", errors="replace")  # Excel needs the mark to read UTF-8.


class _Exact(float):
    """XlsxWriter formats a number to 16 digits, and a float can need 17."""

    def __format__(self, spec: str) -> str:
        return repr(float(self))


def _xlsx(rows: Iterable[list[Cell]], name: str) -> bytes:
    from xlsxwriter import Workbook  # type: ignore[import-untyped]

    data = io.BytesIO()
    with Workbook(data, {"in_memory": True}) as book:
        sheet, as_text = book.add_worksheet(), book.add_format({"num_format": "@", "quote_prefix": True})
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(rows):
            for place, cell in enumerate(row):
                if isinstance(cell, str):
                    refused = cell and sheet.write_string(number, place, cell, as_text)
                else:
                    refused = sheet.write_number(number, place, _Exact(cell))
                if refused:
                    raise UserError(
                        f"{name}, row {number + 1}, column {place + 1}: a sheet holds at most 1,048,576 rows, "
                        "16,384 columns and 32,767 characters in a cell. Save it as CSV."
                    )
    return data.getvalue()


_ENCODERS: dict[str, Callable[[Iterable[list[Cell]], str], bytes]] = {".csv": _csv, ".xlsx": _xlsx}
