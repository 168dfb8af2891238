"""Cells of workbooks and data frames, as text."""

import datetime
import io
import zipfile
from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any

import numpy as np

from tailorcat import limits
from tailorcat.errors import UserError, suggestion
from tailorcat.questions.numbers import number_text

WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Unformatted(str):
    """A workbook's decimal or date. calamine gives its value and not its format, so 50% arrives as 0.5."""

    exact: str = ""
    """A decimal with every digit, where the text has the 15 that a spreadsheet shows."""


def exact_text(cell: str) -> str:
    return (cell.exact or cell) if isinstance(cell, Unformatted) else cell


def cell_text(value: object) -> str:
    """A value as a spreadsheet shows it in its general format. Every kind of null is empty."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float | Real) and not isinstance(value, Integral):
        return number_text(float(value)) if value == value else ""
    text = str(value)
    if isinstance(value, datetime.datetime):
        text = text.removesuffix(" 00:00:00")
    return "" if value is None or text in ("<NA>", "NaT") else text


def is_frame(source: object) -> bool:
    return hasattr(source, "columns") and (hasattr(source, "iloc") or hasattr(source, "get_columns"))


def frame_columns(frame: Any) -> list[tuple[str, list[str]]]:
    """The name and cells of each column of a pandas or Polars frame. A pandas index with labels comes first."""
    if hasattr(frame, "get_columns"):
        columns = [(column.name, column) for column in frame.get_columns()]
    else:
        index = frame.index
        labelled = any(index.names) or index.to_list() != list(range(len(index)))
        levels = [index.get_level_values(level) for level in range(index.nlevels) if labelled]
        columns = [(level.name, level) for level in levels] + list(frame.items())
    return [(cell_text(name), _column_text(column)) for name, column in columns]


def _column_text(column: Any) -> list[str]:
    values = column.to_numpy()
    if values.dtype.kind not in "biuf":
        return list(map(cell_text, column.to_list()))
    distinct, places = np.unique(values, return_inverse=True)
    cells: list[str] = np.array(list(map(cell_text, distinct.tolist())), object)[places].tolist()
    return cells


def workbook_sheets(data: bytes, name: str, wanted: str | None) -> dict[str, Iterator[list[str]]]:
    """The rows, from row 1, of the sheet wanted or else of every visible sheet."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        if data.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                limits.UNPACKED_BYTES.check(sum(entry.file_size for entry in archive.infolist()), name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        titles = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        if wanted is not None:
            titles = [_title(wanted, [sheet.name for sheet in sheets], name)]
        return {title: _rows(book.get_sheet_by_name(title, load_merged_cells=False)) for title in titles}
    except (UserError, KeyboardInterrupt):
        raise
    except BaseException as error:  # A panic in calamine's Rust is not an Exception.
        raise UserError(
            f"{name} cannot be opened as a workbook ({error}). Save it again as xlsx or CSV, without a password."
        ) from None


def _title(wanted: str, titles: list[str], name: str) -> str:
    known = {str(number): title for number, title in enumerate(titles, 1)} | {title.lower(): title for title in titles}
    if wanted.lower() not in known:
        raise UserError(f"{name} has no sheet '{wanted}'. {suggestion(wanted, titles)}")
    return known[wanted.lower()]


def _rows(sheet: Any) -> Iterator[list[str]]:
    if sheet.start is not None:
        for row in sheet.iter_rows(preserve_errors=True):
            yield list(map(_workbook_text, row))


def _workbook_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        if value.is_integer():
            return number_text(value)
        decimal = Unformatted(number_text(value))
        decimal.exact = repr(value)
        return decimal
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return Unformatted(cell_text(value))
    return cell_text(getattr(value, "value", value))  # An error cell's value is its text, such as #DIV/0!.
