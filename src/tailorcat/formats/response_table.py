"""The layout of a table of responses: wide, with a row for each person, or long, with a row for each answer."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, islice, repeat
from operator import itemgetter

import numpy as np

from tailorcat import limits
from tailorcat.arrays import Floats, Ints
from tailorcat.errors import UserError, listed
from tailorcat.formats.options import ResponseOptions
from tailorcat.formats.parameters import NOT_KNOWN
from tailorcat.formats.response_groups import group_column, group_names, groups_by_person, holds_groups
from tailorcat.formats.response_marks import SCORES, Cells, Codes, absent_codes, canonical
from tailorcat.formats.table import TOO_LONG, Table, plain_name, read_tables
from tailorcat.questions.numbers import parse_number
from tailorcat.responses import Numbered

# Each column's usual names, as plain_name gives them. Where a file has several, the earliest here wins.
_NAMES = {
    "person": "person personid studentid examineeid candidateid participantid respondentid subjectid userid id "
    "student examinee candidate participant respondent pupil learner subject user username email emailaddress "
    "name studentname fullname",
    "about": "firstname lastname surname class group date timestamp total percent grade remarks comments notes",
    "item": "item itemid question questionid itemname",
    "score": "correct iscorrect score mark",
    "response": "response resp answer choice option value",
}
_KNOWN = {"prior", *" ".join(_NAMES.values()).split()}
_PERSONAL = {"unnamed0", *_NAMES["person"].split(), *_NAMES["about"].split()}
_CELLS_AT_ONCE = 20_000

Chunks = Iterator[tuple[Ints, Sequence[list[str]]]]


@dataclass(frozen=True)
class Layout:
    """Who gave each cell. `persons` is None where the cells are (persons, items), and otherwise has their shape."""

    name: str
    ids: Sequence[str]
    cells: Cells
    persons: Ints | None = None
    prior: Floats | None = None
    notes: Sequence[str] = ()
    groups: Sequence[str] | None = None


def read_layout(source: object, options: ResponseOptions, keyed: bool) -> Layout:
    table = _one_table(read_tables(source, options, _count_known))
    columns = _kept_columns(table, options)
    group = group_column(table.name, columns, options)
    rest = {place: name for place, name in columns.items() if place != group}
    person, item = _first(rest, "person"), _first(rest, "item")
    response = _first(rest, *(("response", "score") if keyed else ("score", "response")))
    if item is None or response is None:
        return _wide(table, columns, group, options, keyed)
    if person is None:
        raise UserError(f"{table.name} has a row for each answer but does not say whose. Add a column 'person'.")
    return _long(table, columns, (person, item, response, group), options)


def _count_known(cells: Sequence[str]) -> int:
    # "Correct" is also a cell of scored data, which must not outrank a header of unknown names.
    return len(_KNOWN.intersection(map(plain_name, set(cells))) - SCORES.keys())


def _one_table(tables: Sequence[Table]) -> Table:
    likely = [table for table in tables if len(table.header) > 1] or tables
    likely = [table for table in likely if _first(dict(enumerate(table.header)), "person") is not None] or likely
    if len(likely) > 1:
        titles = listed(table.sheet for table in likely)
        raise UserError(f"{tables[0].file} has several sheets that may hold responses: {titles}. Give --sheet.")
    others = [f"The sheet '{table.sheet}' was not read." for table in tables if table is not likely[0]]
    return replace(likely[0], notes=[*likely[0].notes, *others])


def _kept_columns(table: Table, options: ResponseOptions) -> dict[int, str]:
    ignored = {plain_name(name): name for name in (options.ignore_columns or "").split(",") if name.strip()}
    for name in ignored.keys() - set(map(plain_name, table.header)):
        raise UserError(f"{table.name} has no column '{ignored[name].strip()}' to ignore. Check --ignore-columns.")
    return {place: name for place, name in enumerate(table.header) if plain_name(name) not in ignored}


def _first(columns: dict[int, str], *fields: str) -> int | None:
    places = {plain_name(name): place for place, name in reversed(columns.items())}
    names = (name for field in fields for name in _NAMES.get(field, field).split())
    return next((places[name] for name in names if name in places), None)


def _chunks(table: Table) -> Chunks:
    """Row numbers and rows, a few at a time, so that the whole file is never held as strings."""
    width = len(table.header)
    while chunk := list(islice(table.rows, _CELLS_AT_ONCE // max(width, 1) + 10)):
        numbers, rows = zip(*chunk, strict=True)
        if max(map(len, rows)) > width:
            raise UserError(f"{table.name}, row {next(n for n, cells in chunk if len(cells) > width)}: {TOO_LONG}")
        yield np.array(numbers, np.int32), rows


def _first_chunk(table: Table) -> tuple[Sequence[list[str]], Chunks]:
    chunks = _chunks(table)
    for chunk in chunks:
        return chunk[1], chain([chunk], chunks)
    raise UserError(f"{table.name} has no responses. It needs a row of column names, and rows below it.")


def _column(rows: Sequence[list[str]], place: int) -> Iterator[str]:
    return map(str.strip, map(itemgetter(place), rows))


def _wide(table: Table, columns: dict[int, str], group: int | None, options: ResponseOptions, keyed: bool) -> Layout:
    top, chunks = _first_chunk(table)
    if group is not None and options.group is None and not holds_groups(top, group, options, keyed):
        # In a test of words, an item may be called "group". Its cells may then be groups only if it comes first.
        group = group if group == min(columns) else None
    columns = {place: name for place, name in columns.items() if place != group}
    person, prior, items = _wide_roles(columns, top, options, keyed)
    others = {place: name for place, name in columns.items() if place not in (person, prior)}
    item_ids = list(items.values())
    _check_items(table, item_ids)
    unnamed = [place for place, name in others.items() if place and not name]
    side = {place: list[str]() for place in (person, prior, group, *unnamed) if place is not None}
    texts, codes, row = _read_wide(table, chunks, [place in items for place in range(len(table.header))], side)
    for place in unnamed:
        if any(side[place]):
            raise UserError(f"{table.name}: column {place + 1} has cells but no name. Name it or remove it.")

    def where(place: int) -> str:
        return f"{table.name}, row {row[place // len(items)]}, column '{item_ids[place % len(items)]}'"

    priors = Codes()
    return Layout(
        table.name,
        Numbered(len(row)) if person is None else _checked_ids(table, side[person], row),
        Cells(texts, codes, np.arange(len(items)), item_ids, where),
        prior=None if prior is None else _priors(table, priors.of(side[prior]), priors, row),
        notes=[*table.notes, *_unused([name for place, name in others.items() if name and place not in items])],
        groups=None if group is None else group_names(side[group]),
    )


def _read_wide(
    table: Table, chunks: Chunks, is_item: Sequence[bool], side: dict[int, list[str]]
) -> tuple[list[str], Ints, Ints]:
    """The distinct cells, their (persons, items) codes, and the row numbers. `side` is filled with other columns."""
    codes, numbers, blocks, persons, answers = Codes({"": 0}), [], [], 0, 0
    for places, rows in chunks:
        numbers.append(places)
        blocks.append(codes.of(chain.from_iterable(map(compress, rows, repeat(is_item)))))
        for place, cells in side.items():
            cells.extend(_column(rows, place))
        persons, answers = persons + len(rows), answers + int(np.count_nonzero(blocks[-1]))
        limits.PERSONS.check(persons, table.name)
        limits.ANSWERS.check(answers, table.name)
    return list(codes), np.concatenate(blocks).reshape(persons, -1), np.concatenate(numbers)


def _holds_answers(rows: Sequence[list[str]], place: int, options: ResponseOptions, keyed: bool) -> bool:
    """Whether most of a column's cells are marks or, with a key, single options."""
    cells = [cell for cell in map(canonical, _column(rows, place)) if cell]
    answers = SCORES.keys() | absent_codes(options)
    alike = sum(cell in answers or (keyed and len(cell) == 1) for cell in cells)
    # Ids such as 1, 2, 3 look like options, but only options repeat.
    return 2 * alike > len(cells) and (not keyed or len(set(cells)) < len(cells) or not "".join(cells).isdigit())


def _mostly_distinct(rows: Sequence[list[str]], place: int) -> bool:
    return 2 * len(set(_column(rows, place))) > len(rows)


def _wide_roles(
    columns: dict[int, str], rows: Sequence[list[str]], options: ResponseOptions, keyed: bool
) -> tuple[int | None, int | None, dict[int, str]]:
    """The places of the ids and the prior, and the items by place."""
    prior, first = _first(columns, "prior"), min(columns, default=0)
    # In a test of words, an item may well be called "person" or "class".
    about = {
        place: name
        for place, name in columns.items()
        if plain_name(name) in _PERSONAL
        and (place == first or len(rows) < 3 or not _holds_answers(rows, place, options, keyed))
    }
    person = _first(about, "person")
    if person is None and first in columns and first != prior:
        if plain_name(columns[first]) in ("", "unnamed0"):  # Row names, as R and pandas write them.
            person = first if any(_column(rows, first)) else None
        elif not _holds_answers(rows, first, options, keyed) and (not keyed or _mostly_distinct(rows, first)):
            person = first
    items = {place: name for place, name in columns.items() if name and place not in (person, prior, *about)}
    return person, prior, items


def _check_items(table: Table, names: Sequence[str]) -> None:
    limits.ITEMS.check(len(names), table.name)
    if not names:
        raise UserError(f"{table.name} has no items. It needs a column 'person', then one column for each item.")
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        headless = all(len(name) == 1 or name.upper() in ("NA", "TRUE", "FALSE") for name in repeated)
        cure = "Add a header row that names the items." if headless else "Give each item its own name."
        raise UserError(f"{table.name}, row {table.header_row}: several columns are named {listed(repeated)}. {cure}")


def _checked_ids(table: Table, ids: Sequence[str], row: Ints) -> Sequence[str]:
    first: dict[str, int] = {}
    for place, name in enumerate(ids):
        if not name:
            raise UserError(f"{table.name}, row {row[place]}: the person has no id. Fill it in or remove the row.")
        if first.setdefault(name, place) != place:
            raise UserError(
                f"{table.name}, rows {row[first[name]]} and {row[place]}: both are the person '{name}'. "
                "Give each person one row and their own id."
            )
    return ids


def _long(
    table: Table, columns: dict[int, str], roles: tuple[int, int, int, int | None], options: ResponseOptions
) -> Layout:
    person, item, response, group = roles
    prior = _first(columns, "prior")
    codes = {place: Codes() for place in (*roles, prior) if place is not None}
    numbers, blocks, answers = [], {place: list[Ints]() for place in codes}, 0
    for places, rows in _first_chunk(table)[1]:
        numbers.append(places)
        for place in codes:
            blocks[place].append(codes[place].of(_column(rows, place)))
        answers += len(rows)
        limits.PERSONS.check(len(codes[person]), table.name)
        limits.ITEMS.check(len(codes[item]), table.name)
        limits.ANSWERS.check(answers, table.name)
    row, column = np.concatenate(numbers), {place: np.concatenate(blocks.pop(place)) for place in codes}
    for place in (person, item):
        if "" in codes[place]:
            number = row[np.argmax(column[place] == codes[place][""])]
            raise UserError(f"{table.name}, row {number}: '{columns[place]}' is empty. Fill it in or remove the row.")
    ids, item_ids = list(codes[person]), list(codes[item])
    if twice := _repeated(column[person].astype(np.int64) * len(item_ids) + column[item]):
        raise UserError(
            f"{table.name}, rows {row[twice[0]]} and {row[twice[1]]}: both are the answer of "
            f"'{ids[column[person][twice[0]]]}' to '{item_ids[column[item][twice[0]]]}'. Keep one."
        )
    known = None
    if prior is not None:
        known = _by_person(table, _priors(table, column[prior], codes[prior], row), column[person], row)

    def where(place: int) -> str:
        return f"{table.name}, row {row[place]}, column '{columns[response]}'"

    cells = Cells(list(codes[response]), column[response], column[item], item_ids, where)
    unused = [name for place, name in columns.items() if name and place not in codes]
    groups = None
    if group is not None:
        groups, clash = groups_by_person(list(codes[group]), column[group], column[person])
        if clash is not None:
            if options.group is not None:
                raise UserError(f"{table.name}, row {row[clash]}: this person is in two groups. Keep one.")
            groups, unused = None, [*unused, f"{columns[group]} (it varies within a person)"]
    return Layout(table.name, ids, cells, column[person], known, [*table.notes, *_unused(unused)], groups)


def _repeated(values: Ints) -> list[int]:
    """The places of two equal values, if there are any."""
    ordered = np.sort(values)
    twice = ordered[1:][ordered[1:] == ordered[:-1]]
    return [int(place) for place in np.flatnonzero(values == twice[0])[:2]] if len(twice) else []


def _priors(table: Table, codes: Ints, texts: Codes, row: Ints) -> Floats:
    values = []
    for text, code in texts.items():
        value = np.nan if text.lower() in NOT_KNOWN else parse_number(text, decimal_comma=True)
        if value is None:
            number = row[np.argmax(codes == code)]
            raise UserError(f"{table.name}, row {number}: the prior '{text}' is not a number. Correct it or clear it.")
        values.append(float(value))
    priors: Floats = np.array(values)[codes]
    return priors


def _by_person(table: Table, values: Floats, persons: Ints, row: Ints) -> Floats:
    given = ~np.isnan(values)
    priors = np.full(persons.max() + 1, np.nan)
    priors[persons[given]] = values[given]
    if (differs := given & (values != priors[persons])).any():
        raise UserError(f"{table.name}, row {row[differs.argmax()]}: this person has two different priors. Keep one.")
    return priors


def _unused(names: Sequence[str]) -> list[str]:
    return [f"These columns were not used: {listed(names)}."] if names else []
