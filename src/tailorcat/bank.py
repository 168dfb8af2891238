"""A bank: items with their questions, their parameters, or both."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from operator import attrgetter
from typing import Any, Literal

import numpy as np

from tailorcat import limits
from tailorcat.arrays import Bools, Floats, Ints
from tailorcat.content import Question
from tailorcat.errors import UserError, listed, suggestion


@dataclass(frozen=True, slots=True)
class Item:
    """None means not known. The curve is c + (d - c) / (1 + exp(-a (theta - b))), on the metric D = 1."""

    id: str
    question: Question | None = None
    topic: str = ""
    enemies: tuple[str, ...] = ()
    """Ids of items that must not be asked of the same person."""
    difficulty: str = ""
    """The author's guess as written, in words or numbers."""
    level: float | None = None
    """That guess as a number. Only its order means anything."""
    a: float | None = None
    b: float | None = None
    c: float | None = None
    d: float | None = None
    stratum: int | None = None
    position: int | None = None
    p_value: float | None = None
    item_total: float | None = None
    local_discrimination: float | None = None
    """Discrimination among people whose ability is near the item's difficulty."""
    steps_down: tuple[int, ...] = ()
    """For each option, how many strata a stradaptive test drops when it is wrongly chosen; 0 for the usual step."""
    se_a: float | None = None
    se_b: float | None = None
    se_c: float | None = None
    answers: int | None = None
    """How many answers the parameters rest on."""
    evidence: tuple[float, ...] = ()
    """What those answers say of the curve, for the next cohort to start from (models/joint/evidence.py)."""
    use: Literal["", "pilot", "retired"] = ""
    """A pilot is asked and learned, but not scored. A retired item is no longer asked."""
    in_reference: bool = False
    """See `Bank.reference`."""


@dataclass(frozen=True)
class Remark:
    """Something that a reader left out or changed, with its place in the file."""

    where: str
    reason: str


@dataclass(frozen=True, repr=False)
class Bank:
    """Items in order. Every array property has one entry an item."""

    items: tuple[Item, ...]
    name: str = field(default="the bank", compare=False)
    media: Mapping[str, bytes] = field(default_factory=dict)
    """Pictures and sounds, by the name that the questions' texts use."""
    skipped: tuple[Remark, ...] = field(default=(), compare=False)
    notes: tuple[Remark, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        limits.ITEMS.check(len(self.items), self.name)
        if len(self.index) < len(self.items):
            repeated = [name for name, count in Counter(self.ids).items() if count > 1]
            raise UserError(f"{self.name} repeats the item id {listed(repeated)}. Give each item its own id.")

    @classmethod
    def of(cls, ids: Sequence[str] | int, **columns: Any) -> "Bank":
        """A bank of bare ids (or that many, numbered from "0"), with a sequence for each named field of Item."""
        names = [str(number) for number in range(ids)] if isinstance(ids, int) else ids
        return cls(tuple(map(Item, names))).with_columns(**columns)

    def with_columns(self, **columns: Any) -> "Bank":
        """A copy with fields of Item replaced, each by a sequence or one value for all. NaN means not known."""
        if not columns:
            return self
        table = {each.name: list(map(attrgetter(each.name), self.items)) for each in fields(Item)}
        for name, values in columns.items():
            if name not in table:
                raise UserError(f"An item has no field '{name}'. {suggestion(name, list(table))}")
            table[name] = [value if value == value else None for value in np.broadcast_to(values, len(self)).tolist()]
        return replace(self, items=tuple(map(Item, *table.values())))

    def take(self, places: Iterable[int]) -> "Bank":
        """Some of the items, with no mention of enemies that are left out."""
        items = [self.items[place] for place in places]
        present = {item.id for item in items}
        for place, item in enumerate(items):
            if not present.issuperset(item.enemies):
                items[place] = replace(item, enemies=tuple(filter(present.__contains__, item.enemies)))
        return replace(self, items=tuple(items))

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Item]:
        return iter(self.items)

    def __repr__(self) -> str:
        return f"<Bank of {len(self):,} items: {listed(self.ids, 4)}>"

    @cached_property
    def ids(self) -> tuple[str, ...]:
        return tuple(item.id for item in self.items)

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.ids)}

    def column(self, name: str, missing: float = np.nan) -> Floats:
        """One numeric field of every item."""
        values = np.array([getattr(item, name) for item in self.items], dtype=float)
        return np.where(np.isnan(values), missing, values)

    def has(self, name: str) -> bool:
        """Whether every item has this field."""
        return all(getattr(item, name) is not None for item in self.items)

    @cached_property
    def reference(self) -> Bools:
        """The items that `percent` is a share of: those marked so or, if none is, all but the pilots."""
        marked = np.array([item.in_reference and item.use != "pilot" for item in self.items], bool)
        return marked if marked.any() else np.array([item.use != "pilot" for item in self.items], bool)

    @cached_property
    def enemies(self) -> dict[int, list[int]]:
        """By place, for the items that have any. Naming a pair on either item is enough."""
        found: dict[int, list[int]] = {}
        for place, item in enumerate(self.items):
            for enemy in item.enemies:
                if enemy not in self.index:
                    hint = suggestion(enemy, self.ids)
                    raise UserError(f"{self.name}, item '{item.id}': its enemy '{enemy}' is not in the bank. {hint}")
                found.setdefault(place, []).append(self.index[enemy])
                found.setdefault(self.index[enemy], []).append(place)
        return found

    @cached_property
    def retired(self) -> Ints:
        """The places of the retired items."""
        return np.flatnonzero([item.use == "retired" for item in self.items])

    @cached_property
    def chance(self) -> Floats:
        """The chance of a blind guess: from the number of options, or else `c`, or else NaN."""
        return np.array([item.question.chance if item.question else item.c for item in self.items], dtype=float)
