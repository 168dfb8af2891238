"""Each person's group, as a file of responses or a caller gives it."""

from collections.abc import Mapping, Sequence
from typing import Any
from unicodedata import normalize

import numpy as np

from tailorcat.arrays import Ints
from tailorcat.errors import UserError, suggestion
from tailorcat.formats.cells import cell_text
from tailorcat.formats.options import ResponseOptions
from tailorcat.formats.parameters import NOT_KNOWN
from tailorcat.formats.response_marks import SCORES, absent_codes, canonical
from tailorcat.formats.table import plain_name

_NO_GROUP = {*NOT_KNOWN, "<na>", "-", "?"}


def group_column(file: str, columns: Mapping[int, str], options: ResponseOptions) -> int | None:
    """The place of the column that the options name, or else of one called "group"."""
    wanted = plain_name(options.group or "group")
    place = next((place for place, name in columns.items() if plain_name(name) == wanted), None)
    if place is None and options.group:
        hint = suggestion(options.group, list(columns.values()))
        raise UserError(f"{file} has no column '{options.group}' of groups. {hint}")
    return place


def holds_groups(rows: Sequence[list[str]], place: int, options: ResponseOptions, keyed: bool) -> bool:
    """Whether any cell of a column could not be an answer: a mark or, with a key, a single option."""
    others = {canonical(row[place]) for row in rows} - absent_codes(options)
    if others == {"f"} and not keyed:  # A file sorted by sex starts with F, which is "false" only beside a "true".
        return "t" not in map(canonical, set().union(*rows))
    return not others <= SCORES.keys() | set("abcdefghij23456789" if keyed else "")


def group_names(cells: Sequence[str]) -> list[str]:
    """One spelling for each group, the first met, whatever the letter case and spacing; "" for none."""
    first: dict[str, str] = dict.fromkeys(_NO_GROUP, "")
    spelt = {cell: " ".join(cell.split()) for cell in dict.fromkeys(cells)}
    names = {
        cell: first.setdefault(normalize("NFKC", words).casefold().rstrip("."), words) for cell, words in spelt.items()
    }
    return [names[cell] for cell in cells]


def groups_by_person(texts: Sequence[str], codes: Ints, persons: Ints) -> tuple[list[str], int | None]:
    """From one entry an answer: each person's group, and the first entry that disagrees, if any does."""
    names, places = np.unique(["", *group_names(texts)], return_inverse=True)
    said, groups = places[1:][codes], np.zeros(persons.max() + 1, np.intp)
    np.maximum.at(groups, persons, said)
    clashes = np.flatnonzero((said > 0) & (said != groups[persons]))
    return names[groups].tolist(), int(clashes[0]) if len(clashes) else None


def given_groups(groups: Any, ids: Sequence[str]) -> list[str]:
    """From a sequence in the persons' order, or a mapping by id."""
    if isinstance(groups, Mapping):
        by_id = {cell_text(person): group for person, group in groups.items()}
        groups = [by_id.get(person) for person in ids]
    values = np.asarray(groups, dtype=object)
    if values.shape != (len(ids),):
        raise UserError(f"group has {values.size:,} entries for {len(ids):,} persons. Give one for each.")
    return group_names([cell_text(value) for value in values.tolist()])
