"""`read_responses`: answers already collected, from a file, a data frame or an array."""

from dataclasses import replace
from typing import Any

import numpy as np

from tailorcat import limits
from tailorcat.bank import Bank
from tailorcat.errors import UserError, listed
from tailorcat.formats.bank_key import bank_key, holds_letters
from tailorcat.formats.cells import cell_text
from tailorcat.formats.garbage import rare_collections
from tailorcat.formats.options import ResponseOptions, options_of
from tailorcat.formats.response_groups import given_groups, group_column, group_names
from tailorcat.formats.response_marks import Cells, Codes, keyed_marks, read_key, scored_marks
from tailorcat.formats.response_table import Layout, read_layout
from tailorcat.responses import NOT_GIVEN, Answers, Numbered, Responses

_ARRAY = "the array"
_ARRAYS = (np.ndarray, list, tuple)


def read_responses(source: Any, *, bank: Bank | None = None, **options: Any) -> Responses:
    """Read responses from a path, a pandas or Polars frame, or a (persons, items) array with NaN for not given.

    The options are those of ResponseOptions. `key` may also be a mapping from item id to right answer or a sequence
    in the items' order, and `missing` and `ignore_columns` may be lists. `group` may also be a sequence with an
    entry for each person. Without `key`, cells that are option letters are marked by the questions of `bank`.
    """
    if not isinstance(options.get("group"), str | None):
        groups = options.pop("group")
        found = read_responses(source, bank=bank, **options)
        return replace(found, groups=given_groups(groups, found.ids))
    key = options.pop("key", None)
    for name in ("missing", "ignore_columns"):
        if isinstance(options.get(name), list | tuple | set):
            options[name] = ",".join(map(cell_text, options[name]))
    settings = options_of(ResponseOptions, options)
    if isinstance(source, Responses):
        return source
    is_array = isinstance(source, _ARRAYS)
    if is_array and settings.group is not None:
        raise UserError(f"An array has no column '{settings.group}'. Give group as a list, with an entry a person.")
    with rare_collections():
        if key is None and bank is not None and any(item.question for item in bank):
            layout, key = _keyed_by_bank(source, bank, settings)
        else:
            layout = _layout(source, settings, key is not None)
    if key is not None and layout.groups is None and layout.persons is None:
        layout = _with_lettered_groups(layout, key, settings)
    cells, notes, chosen = layout.cells, list(layout.notes), None
    if key is None:
        marks = scored_marks(cells, settings)
        if (
            layout.persons is None
            and not is_array
            and layout.groups is None
            and "group" in map(str.lower, cells.item_ids)
        ):
            notes.append(
                "The column 'group' holds only marks, so it was read as an item. If it is not, add --group=group."
            )
    else:
        marks, chosen, omitted = keyed_marks(cells, read_key(key, cells.item_ids, settings), settings)
        if omitted:
            rule = settings.omitted.replace("-", " ")
            notes.append(f"Omitted answers ({omitted:,}) count as {rule}. --omitted sets this rule.")
    given = marks != NOT_GIVEN
    limits.ANSWERS.check(int(np.count_nonzero(given)), layout.name)
    if layout.persons is None:
        answers = Answers.from_matrix(marks, chosen)
    else:
        shape, chosen = (len(layout.ids), len(cells.item_ids)), None if chosen is None else chosen[given]
        answers = Answers.from_entries(shape, layout.persons[given], cells.items[given], marks[given], chosen)
    if len(blank := np.flatnonzero(answers.lengths == 0)):
        notes.append(f"These persons have no answers: {listed(layout.ids[person] for person in blank.tolist())}.")
    return Responses(layout.ids, cells.item_ids, answers, layout.prior, layout.name, tuple(notes), layout.groups)


def _layout(source: Any, settings: ResponseOptions, keyed: bool) -> Layout:
    return _array_layout(source) if isinstance(source, _ARRAYS) else read_layout(source, settings, keyed)


def _keyed_by_bank(source: Any, bank: Bank, settings: ResponseOptions) -> tuple[Layout, list[str] | None]:
    """Which columns are items depends on what an answer looks like, so letters are read a second time."""
    try:
        layout = _layout(source, settings, keyed=False)
    except UserError:  # A first column of letters passes for ids, and they repeat.
        if not holds_letters(_layout(source, settings, keyed=True).cells, settings):
            raise
    else:
        if not holds_letters(layout.cells, settings):
            return layout, None
    layout = _layout(source, settings, keyed=True)
    said = f"The answers were marked by the keys in {bank.name}, with A as each question's first option."
    return replace(layout, notes=[*layout.notes, said]), bank_key(layout.cells, bank, settings)


def _with_lettered_groups(layout: Layout, key: Any, settings: ResponseOptions) -> Layout:
    """Groups called A and B look like options. Only the key can tell that their column is not an item."""
    cells = layout.cells
    group = group_column(layout.name, dict(enumerate(cells.item_ids)), settings)
    if group is None:
        return layout
    try:
        read_key(key, cells.item_ids, settings)
    except UserError:
        kept = [place for place in range(len(cells.item_ids)) if place != group]

        def where(place: int) -> str:
            return cells.where(place // len(kept) * len(cells.items) + kept[place % len(kept)])

        items = Cells(cells.texts, cells.codes[:, kept], cells.items[:-1], [cells.item_ids[i] for i in kept], where)
        return replace(layout, cells=items, groups=group_names([cells.texts[code] for code in cells.codes[:, group]]))
    return layout


def _array_layout(source: Any) -> Layout:
    try:
        values = np.asarray(source)
    except ValueError:
        raise UserError("The rows of the responses differ in length. Put NaN where an item was not given.") from None
    if values.ndim != 2 or not values.size:
        raise UserError(f"Responses need a row for each person and a column for each item, not shape {values.shape}.")
    persons, items = values.shape
    limits.PERSONS.check(persons, _ARRAY)
    limits.ITEMS.check(items, _ARRAY)
    texts = Codes({"0": 0, "1": 1, "": 2})
    if values.dtype.kind in "biuf":
        codes = (values == 1).astype(np.int32)
        codes[values != values] = texts[""]
        other = (codes == 0) & (values != 0)
        distinct, places = np.unique(values[other], return_inverse=True)
        codes[other] = texts.of(map(cell_text, distinct.tolist()))[places]
    else:
        codes = texts.of(map(cell_text, values.ravel().tolist())).reshape(values.shape).astype(np.int32)
    if isinstance(source, np.ma.MaskedArray):
        codes[np.ma.getmaskarray(source)] = texts[""]

    def where(place: int) -> str:
        return f"{_ARRAY} at [{place // items}, {place % items}]"

    return Layout(_ARRAY, Numbered(persons), Cells(list(texts), codes, np.arange(items), Numbered(items), where))
