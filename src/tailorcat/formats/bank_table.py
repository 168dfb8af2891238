"""A bank from a spreadsheet or a data frame: one row an item."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from os import PathLike
from typing import Any

from tailorcat import limits
from tailorcat.bank import Bank, Item, Remark
from tailorcat.errors import UserError, listed
from tailorcat.formats.cells import Valued, exact_text, shown_text
from tailorcat.formats.check import Faulty, checked
from tailorcat.formats.columns import Columns, Mapped, count_known, find_columns, parse_mapping
from tailorcat.formats.difficulty import levels_of
from tailorcat.formats.keys import loosely
from tailorcat.formats.media import Fetch, MediaStore, beside
from tailorcat.formats.options import BankOptions
from tailorcat.formats.parameters import NOT_KNOWN, NUMERIC_FIELDS, numbers_of_row, settle_parameters
from tailorcat.formats.question_rows import QuestionRows
from tailorcat.formats.table import TOO_LONG, Row, Table, plain_name, read_tables
from tailorcat.questions.numbers import AmbiguousNumber, parse_number
from tailorcat.questions.references import may_refer
from tailorcat.settings import TRUTH

Found = tuple[str, Item] | Remark

_TAG = re.compile(r"</(?:b|i|u|p|em|strong|sub|sup|span|div)>|<img |<br ?/?>")
_CATSIM = ["a", "b", "c", "d", "exposure"]


@dataclass(frozen=True)
class _Sheet:
    table: Table
    columns: Columns
    rows: list[Row]


def read_bank_table(source: object, options: BankOptions) -> Bank:
    """The items of every sheet that holds questions or, if none does, of every sheet that holds items."""
    mapped = parse_mapping(options.column)
    tables = list(map(_with_header, read_tables(source, options, lambda row: count_known(row, mapped), formats=True)))
    notes = [Remark(tables[0].file, note) for note in tables[0].notes]
    sheets = _sheets(tables, mapped, notes)
    found = list(chain.from_iterable(_items(sheet, ids, notes) for sheet, ids in _with_ids(sheets)))
    store = MediaStore()
    fetch: Fetch = beside(source) if isinstance(source, str | PathLike) else lambda name: None
    found = [_with_media(entry, store, fetch) for entry in _with_topics(found, notes)]
    return checked(tables[0].file, _with_levels(found, notes), notes + store.notes, store.files)


def _with_topics(found: Sequence[Found], notes: list[Remark]) -> Iterator[Found]:
    """Typed by hand, `Maths` and `maths` are one topic. The first spelling is kept."""
    first: dict[str, str] = {}
    kept: dict[str, str] = {}
    for entry in found:
        if isinstance(entry, Remark):
            yield entry
            continue
        where, item = entry
        if item.topic not in kept:
            kept[item.topic] = first.setdefault(loosely(item.topic), item.topic)
            if kept[item.topic] != item.topic:
                notes.append(Remark(where, f"The topic '{item.topic}' was taken to be '{kept[item.topic]}'."))
        yield entry if kept[item.topic] == item.topic else (where, replace(item, topic=kept[item.topic]))


def _with_media(entry: Found, store: MediaStore, fetch: Fetch) -> Found:
    if isinstance(entry, Remark) or not entry[1].question or not any(map(may_refer, entry[1].question.texts())):
        return entry
    where, item = entry
    return where, replace(item, question=entry[1].question.with_texts(lambda text: store.adopt(text, where, fetch)))


def _with_header(table: Table) -> Table:
    """catsim keeps its items in an array whose columns have no names."""
    cells = table.header[1:] if table.header[:1] == [""] else table.header
    if len(cells) not in (4, 5) or any(parse_number(cell, decimal_comma=True) is None for cell in cells):
        return table
    numbered = cells == list(map(str, range(len(cells))))
    return replace(
        table,
        header=table.header[: -len(cells)] + _CATSIM[: len(cells)],
        rows=table.rows if numbered else chain([(table.header_row, table.header)], table.rows),
        notes=[*table.notes, "The columns have no names, so they were read in catsim's order: a, b, c, d."],
    )


def _sheets(tables: Sequence[Table], mapped: Mapped, notes: list[Remark]) -> list[_Sheet]:
    wanted = {plain_name(column) for column in mapped.values() if column}
    fitting = [table for table in tables if wanted <= set(map(plain_name, table.header))] or tables[:1]
    found = [(table, find_columns(table, mapped)) for table in fitting]
    usable = [(table, columns) for table, columns in found if "text" in columns.fields]
    usable = usable or [(table, columns) for table, columns in found if _describes_items(columns)]
    if not usable:
        raise UserError(
            f"{tables[0].name} has no column of question text or of item parameters among "
            f"{listed(filter(None, tables[0].header), 12)}. Name one 'text', or give --column 'text=NAME, answer=NAME'."
        )
    titles = {table.sheet for table, _ in usable}
    notes += [
        Remark(f"sheet '{table.sheet}'", "It was not read: it lacks the columns of the other sheets.")
        for table in tables
        if table.sheet not in titles
    ]
    sheets: list[_Sheet] = []
    for table, columns in usable:
        rows = list(islice(table.rows, limits.ITEMS.most + 1))
        limits.ITEMS.check(len(rows) + sum(len(sheet.rows) for sheet in sheets), table.file)
        rows = [row for row in rows if list(map(str.strip, row[1])) != table.header]  # Pasted tables repeat it.
        rows = [(number, _as_shown(cells, columns)) for number, cells in rows] if "text" in columns.fields else rows
        sheets.append(_Sheet(table, settle_parameters(columns, rows, table.name), rows))
    return sheets


def _as_shown(cells: list[str], columns: Columns) -> list[str]:
    """What examinees read, and the key, as the author saw them. Ids and parameters keep their values."""
    if not any(isinstance(cell, Valued) for cell in cells):
        return cells
    named = [columns.fields.get(field) for field in ("text", "passage", "feedback", "topic", "options")]
    choices = [*columns.options, *columns.distractors]
    keys = [*(columns.fields.get(field) for field in ("answer", "answer_text", "tolerance")), *columns.accepted]
    if not any(cells[place].strip() for place in choices):
        keys = [place for place in keys if place is not None and _typable(cells[place])]
    places = {*named, *choices, *columns.feedback, *keys}
    return [shown_text(cell) if place in places else cell for place, cell in enumerate(cells)]


def _typable(key: str) -> bool:
    """A typed key shown as $1,200.00 stays the number 1200, so that any way of typing that is right."""
    if not isinstance(key, Valued) or not key.exact or not key.shown:
        return True
    try:
        return key.shown.endswith("%") or parse_number(key.shown) is not None
    except AmbiguousNumber:
        return False


def _describes_items(columns: Columns) -> bool:
    """A table of bare ids is a bank, but not one with an unrecognised column that may be the questions."""
    fields = columns.fields.keys()
    if {"answer", "correct", "correctanswer"} & set(map(plain_name, columns.header)):
        return False
    return bool(fields - {"item", "title", "topic"}) or ("item" in fields and not columns.unused())


def _with_ids(sheets: Sequence[_Sheet]) -> Iterator[tuple[_Sheet, list[str]]]:
    """Ids come from the id column, or else from titles that all differ, or else count the rows from 1."""

    def cells_of(sheet: _Sheet, field: str) -> list[str]:
        place = sheet.columns.fields.get(field)
        return ["" if place is None else cells[place].strip() for _, cells in sheet.rows]

    titles = [title for sheet in sheets for title in cells_of(sheet, "title") if title]
    start = 1
    for sheet in sheets:
        titled = "item" not in sheet.columns.fields and len(set(titles)) == len(titles)
        ids = cells_of(sheet, "title" if titled else "item")
        blank = "unnamed-{}" if any(ids) else "{}"
        yield sheet, [name or blank.format(number) for number, name in enumerate(ids, start)]
        start += len(ids)


def _items(sheet: _Sheet, ids: Sequence[str], notes: list[Remark]) -> Iterator[Found]:
    table, columns = sheet.table, sheet.columns
    questions = QuestionRows(columns, sheet.rows, table.name) if "text" in columns.fields else None
    notes += _sheet_notes(sheet)
    known = set(ids)
    for name, (number, cells) in zip(ids, sheet.rows, strict=True):
        row = {
            field: (exact_text(cells[place]) if field in NUMERIC_FIELDS else cells[place]).strip()
            for field, place in columns.fields.items()
        }
        try:
            if len(cells) > len(table.header):
                raise Faulty(TOO_LONG)
            item = Item(
                name,
                questions.question(number, cells, row) if questions else None,
                row.get("topic", ""),
                tuple(filter(None, map(str.strip, _enemies(row.get("enemies", ""), known)))),
                "" if row.get("difficulty", "").lower() in NOT_KNOWN else row["difficulty"],
                **numbers_of_row(row),
                **_part_in_tests(row),
            )
            _check_row(item, row)
            yield table.place(number), item
        except Faulty as fault:
            yield Remark(table.place(number), str(fault))


def _part_in_tests(row: dict[str, str]) -> dict[str, Any]:
    use, counted = row.get("use", "").lower(), row.get("in_reference", "").lower()
    if use not in ("", "pilot", "retired"):
        raise Faulty(f"Its use must be pilot, retired or empty, not '{row['use']}'.")
    if counted not in ("", *TRUTH):
        raise Faulty(f"Its in_reference must be yes, no or empty, not '{row['in_reference']}'.")
    return {"use": use, "in_reference": TRUTH.get(counted, False)}


def _enemies(cell: str, ids: set[str]) -> list[str]:
    """Spaces separate ids only where nothing else does, since an id may hold one. It may hold a comma too."""
    if ids.issuperset(barred := cell.split("|")):
        return barred
    names = re.split("[,;|]", cell)
    return cell.split() if len(names) == 1 and " " in cell else names


def _check_row(item: Item, row: dict[str, str]) -> None:
    if item.question and item.steps_down and len(item.steps_down) != len(item.question.options):
        raise Faulty(f"Its steps_down needs one number for each of its {len(item.question.options)} options.")
    if (
        item.a is not None
        and item.b is None
        and row.keys() & {"irt_b", "intercept"}
        and not (item.question or item.difficulty)
    ):
        raise Faulty("It has no difficulty parameter. Fill it in or remove the row.")


def _sheet_notes(sheet: _Sheet) -> Iterator[Remark]:
    table, columns = sheet.table, sheet.columns
    unused = [place for place in columns.unused() if any(cells[place].strip() for _, cells in sheet.rows)]
    if unused:
        names = listed((table.header[place] or f"column {place + 1}" for place in unused), 20)
        yield Remark(table.place(table.header_row), f"These columns were not used: {names}. --column can map them.")
    if "text" not in columns.fields:
        return
    shown = [columns.fields["text"], *columns.options, *columns.distractors]
    for number, cells in sheet.rows:
        if stored := [cell for place in shown if isinstance(cell := cells[place], Valued) and cell.shown is None]:
            reason = f"The file does not tell how some cells were shown, so examinees will see {listed(stored)}."
            yield Remark(table.place(number), f"{reason} To keep a format, store the cell as text.")
    if "markup" not in columns.fields:
        tagged = (number for number, cells in sheet.rows if any(_TAG.search(cells[place]) for place in shown))
        for number in islice(tagged, 1):
            yield Remark(table.place(number), "HTML tags will be shown as typed. To render them, set markup to html.")


def _with_levels(found: Sequence[Found], notes: list[Remark]) -> list[Found]:
    levels, reasons = levels_of(entry[1].difficulty for entry in found if not isinstance(entry, Remark))
    levelled: list[Found] = []
    for entry in found:
        if not isinstance(entry, Remark) and (label := entry[1].difficulty):
            if label in reasons:
                notes.append(Remark(entry[0], reasons[label]))
            entry = entry[0], replace(entry[1], level=levels.get(label))
        levelled.append(entry)
    return levelled
