"""Cells of workbooks and data frames, as text."""

import datetime
import io
from collections.abc import Iterator, Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np

from tailorcat.errors import UserError, suggestion
from tailorcat.formats.archive import Archive
from tailorcat.questions.numbers import number_text

Sheets = dict[str, Iterator[list[str]]]
"""The rows of each sheet, from row 1."""

WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Valued(str):
    """A workbook's decimal, date or formatted number, as its general format would show it."""

    exact: str = ""
    """A number with every digit, where the text has the 15 that a spreadsheet shows."""
    shown: str | None = None
    """As the author saw it, such as 50% for 0.5. Empty for the general format, and None if not known."""


def exact_text(cell: str) -> str:
    return (cell.exact or cell) if isinstance(cell, Valued) else cell


def shown_text(cell: str) -> str:
    return (cell.shown or cell) if isinstance(cell, Valued) else cell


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


def workbook_sheets(path: Path, data: bytes, wanted: str | None, formats: bool) -> tuple[Sheets, list[str]]:
    """The sheet wanted or else every visible sheet, and notes. With `formats`, cells know how they were shown."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    from tailorcat.formats.workbook_xml import Survey, survey

    name, found = path.name, Survey()
    try:
        archive = Archive(path) if data.startswith(b"PK") else None
        is_ods = archive is not None and "content.xml" in archive.names
        if archive and is_ods:  # calamine loads its cells on opening it.
            found = survey(archive, None, formats)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        titles = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        if wanted is not None:
            titles = [_title(wanted, [sheet.name for sheet in sheets], name)]
        if archive and not is_ods:
            found = survey(archive, titles, formats)
        loaded = {title: book.get_sheet_by_name(title, load_merged_cells=False) for title in titles}
        return {title: _rows(sheet, found.shown.get(title)) for title, sheet in loaded.items()}, found.notes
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


def _rows(sheet: Any, shown: Mapping[tuple[int, int], str | None] | None) -> Iterator[list[str]]:
    if sheet.start is not None:
        for number, row in enumerate(sheet.iter_rows(preserve_errors=True)):
            cells = list(map(_workbook_text, row))
            for place, column in enumerate(range(sheet.end[1] + 1 - len(row), sheet.end[1] + 1) if shown else ()):
                if shown and (number, column) in shown:
                    cells[place] = cell = Valued(cells[place])
                    cell.exact = repr(row[place]) if isinstance(row[place], float) else ""
                    cell.shown = shown[number, column]
            yield cells


def _workbook_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        if value.is_integer():
            return number_text(value)
        decimal = Valued(number_text(value))
        decimal.exact = repr(value)
        return decimal
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return Valued(cell_text(value))
    return cell_text(getattr(value, "value", value))  # An error cell's value is its text, such as #DIV/0!.
