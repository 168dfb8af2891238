"""Putting one calibration on the scale of another, through the items that they share."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np

from tailorcat.arrays import Bools, Floats
from tailorcat.bank import Bank, Remark
from tailorcat.errors import UserError, listed, suggestion
from tailorcat.formats.banks import read_bank
from tailorcat.formats.writing import write_bank
from tailorcat.lab.analysis.basis import records_of
from tailorcat.lab.analysis.linking_settings import Linking
from tailorcat.lab.calibrate import Calibration
from tailorcat.lab.inputs import bank_notes
from tailorcat.models import linking
from tailorcat.models.curves import Curves
from tailorcat.results import SHOWN_ROWS, Result, Table, plain
from tailorcat.settings import declared, take

ENOUGH_ITEMS = 10
_METHODS = {"mean-sigma": linking.mean_sigma, "haebara": linking.haebara, "stocking-lord": linking.stocking_lord}


@dataclass(frozen=True, eq=False, repr=False)
class Link(Result):
    """Arrays have one entry a common item."""

    drawn_by = "linking"

    method: str
    constants: Mapping[str, linking.Line]
    """By method: old ability = slope * new ability + intercept."""
    common: tuple[str, ...]
    old: Curves
    moved: Curves
    """The new curves on the old scale."""
    drifted: Bools
    used: Bools
    new_bank: Bank
    notes: tuple[str, ...]

    @property
    def title(self) -> str:
        return f"Linking {self.new_bank.name}"

    @property
    def drifting(self) -> list[str]:
        return [name for name, drifted in zip(self.common, self.drifted, strict=True) if drifted]

    @cached_property
    def bank(self) -> Bank:
        """The new bank on the old scale. The standard errors leave out the error of the link itself."""
        line, new = self.constants[self.method], self.new_bank
        slopes = np.where(np.isnan(new.column("b")), new.column("a"), new.column("a", 1.0))
        return new.with_columns(
            a=slopes / line.slope,
            b=line.slope * new.column("b") + line.intercept,
            se_a=new.column("se_a") / line.slope,
            se_b=new.column("se_b") * line.slope,
        )

    def save(self, path: str | PathLike[str]) -> list[Remark]:
        """Write `bank`, and return what the file's format could not hold."""
        return write_bank(self.bank, path)

    def items(self) -> list[dict[str, Any]]:
        """One record a common item, as in the JSON. The new values are on the old scale."""
        columns = {
            "id": self.common,
            **{"old_a": self.old.a, "new_a": self.moved.a, "old_b": self.old.b, "new_b": self.moved.b},
            "gap": linking.gaps(self.old, self.moved),
            "drifting": self.drifted,
            "used": self.used,
        }
        return records_of(columns)

    def to_dict(self) -> dict[str, Any]:
        return {
            "method": self.method,
            **asdict(self.constants[self.method]),
            "constants": plain({name: asdict(line) for name, line in self.constants.items()}),
            "drifting": self.drifting,
            "items": self.items(),
            "notes": list(self.notes),
        }

    def sections(self) -> list[Table | str]:
        lines = [(name, *asdict(line).values(), "yes" * (name == self.method)) for name, line in self.constants.items()]
        basis = f"Old ability = slope × new ability + intercept, from {self.used.sum():,} common items."
        items = sorted(self.items(), key=lambda item: -item["gap"])[:SHOWN_ROWS]
        shown = ("id", "old_a", "new_a", "old_b", "new_b", "gap")
        rows = [[*(item[name] for name in shown), "yes" * item["drifting"]] for item in items]
        caption = "New values are on the old scale. The gap is the typical difference in the chance of a right answer."
        return [
            Table("Constants", ("method", "slope", "intercept", "applied"), lines, basis),
            Table("The common items that differ most", (*shown, "drifting"), rows, caption),
            *self.notes,
        ]


def link(old: Any, new: Any, **options: Any) -> Link:
    """Put `new` on the scale of `old`. Each is a path, a bank or a calibration. Items are matched by id.

    The options are `method`, `drift` and `keep_drifting`.
    """
    settings = take(Linking, options)
    for name in options:
        raise UserError(f"link has no option '{name}'. {suggestion(name, declared(Linking))}")
    banks = [source.bank if isinstance(source, Calibration | Link) else read_bank(source) for source in (old, new)]
    common = _common(*banks)
    shared = [Bank(tuple(bank.items[bank.index[name]] for name in common)) for bank in banks]
    before, after = map(Curves.of, shared)
    drifted = linking.drifting(before, after, _errors(shared[0]), _errors(shared[1]), settings.drift)
    used = ~drifted | settings.keep_drifting
    places = np.flatnonzero(used)
    constants = {name: method(before[places], after[places]) for name, method in _METHODS.items()}
    line = constants[settings.method]
    if not np.isfinite(line.slope):
        raise UserError("The common items are all equally hard, so mean-sigma has no slope. Use another method.")
    notes = [note for bank in banks for note in bank_notes(bank)]
    if drifted.any():
        fate = "kept in" if settings.keep_drifting else "left out of"
        names = listed(common[place] for place in np.flatnonzero(drifted))
        notes.append(f"These items have drifted, and were {fate} the link: {names}. See if they changed or leaked.")
    if len(places) < ENOUGH_ITEMS:
        notes.append(f"The link rests on only {len(places)} items, so it is rough. Share {ENOUGH_ITEMS} or more.")
    if np.median(linking.gaps(before, line(after))[places]) > 0.1:
        notes.append("The common items disagree widely, so do not trust this link. Do the ids name the same questions?")
    return Link(settings.method, constants, common, before, line(after), drifted, used, banks[1], tuple(notes))


def _common(old: Bank, new: Bank) -> tuple[str, ...]:
    """An item that nobody answered has only a prior's values, which say nothing of the scale."""
    known = [[item.id for item in bank if item.b is not None and item.answers != 0] for bank in (old, new)]
    for bank, names in zip((old, new), known, strict=True):
        if not names:
            raise UserError(f"{bank.name} has no item parameters. Calibrate it first.")
    common = tuple(filter(set(known[0]).__contains__, known[1]))
    if len(common) < 2:
        raise UserError(
            f"A link needs two or more calibrated items in common, but {old.name} and {new.name} have {len(common)}. "
            "Give both cohorts some of the same items, under the same ids."
        )
    return common


def _errors(bank: Bank) -> Floats:
    return np.array([bank.column("se_a", 0.0), bank.column("se_b", 0.0)])
