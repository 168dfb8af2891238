"""Settings: frozen dataclasses that validate themselves, so that an option is declared once for every interface.

A field's type is int, float, bool, str, a Literal of strings, Shares, or one of those `| None`. Any value may be
given as text, as the command line and web forms give it.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from numbers import Real
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from tailorcat.errors import UserError, suggestion

T = TypeVar("T")

Shares = Mapping[str, float]
"""Weights by name; as text, `algebra=60, geometry=40`."""

TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def setting(default: T, help: str, *, low: float = -math.inf, high: float = math.inf) -> T:
    """Declare a field with its help text and, for a number, its inclusive bounds."""
    return field(default=default, metadata={"help": help, "low": low, "high": high})


@dataclass(frozen=True)
class Declared:
    """One setting, as the interfaces see it."""

    name: str
    kind: Any
    choices: tuple[str, ...]
    optional: bool
    default: Any
    help: str
    low: float
    high: float

    def convert(self, value: object) -> object:
        if value is None and self.optional:
            return None
        if self.choices:
            word = str(value).strip().lower().replace("_", "-")
            if word not in self.choices:
                raise UserError(f"{self.name} cannot be '{value}'. {suggestion(word, self.choices)}")
            return word
        if self.kind is bool:
            if str(value).lower() not in TRUTH:
                raise UserError(f"{self.name} must be true or false, not '{value}'.")
            return TRUTH[str(value).lower()]
        if self.kind is str:
            return str(value)
        return self._shares(value) if self.kind == Shares else self._number(value)

    def _number(self, value: object) -> float:
        wanted = "a whole number" if self.kind is int else "a number"
        try:
            number = float(value) if isinstance(value, str | Real) and not isinstance(value, bool) else math.nan
        except (ValueError, OverflowError):
            number = math.nan
        if not math.isfinite(number) or (self.kind is int and not number.is_integer()):
            raise UserError(f"{self.name} must be {wanted}, not '{value}'.")
        if not self.low <= number <= self.high:
            bound = f"at least {self.low:,}" if number < self.low else f"at most {self.high:,}"
            raise UserError(f"{self.name} must be {bound}, not {value}.")
        return int(number) if self.kind is int else number

    def _shares(self, value: object) -> Shares:
        if isinstance(value, Mapping):
            pairs = list(value.items())
        else:
            pairs = [part.rpartition("=")[::2] for part in str(value).split(",") if part.strip()]
        if not pairs or not all(str(name).strip() for name, _ in pairs):
            raise UserError(f"{self.name} must look like 'algebra=60, geometry=40', not '{value}'.")
        shares: dict[str, float] = {}
        for name, weight in pairs:
            if (name := str(name).strip()) in shares:
                raise UserError(f"{self.name} names '{name}' twice. Give each name once.")
            shares[name] = self._number(weight)
        return shares


@cache
def _declared(settings: Any) -> dict[str, Declared]:
    hints = get_type_hints(settings)
    found = {}
    for each in fields(settings):
        hint = hints[each.name]
        kinds = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
        choices = get_args(kinds[0]) if get_origin(kinds[0]) is Literal else ()
        found[each.name] = Declared(each.name, kinds[0], choices, NoneType in kinds, each.default, **each.metadata)
    return found


def declared(settings: type) -> dict[str, Declared]:
    """Every field of a settings class, by name."""
    return _declared(settings)


@dataclass(frozen=True)
class Settings:
    def __post_init__(self) -> None:
        for name, each in declared(type(self)).items():
            object.__setattr__(self, name, each.convert(getattr(self, name)))
        self.check()

    def check(self) -> None:
        """Raise UserError where values that are each valid do not fit together."""


S = TypeVar("S", bound=Settings)


def take(settings: type[S], options: dict[str, Any]) -> S:
    """Build `settings` from the options that it declares, removing them from `options`. None means the default."""
    given = {name: options.pop(name) for name in declared(settings) if name in options}
    return settings(**{name: value for name, value in given.items() if value is not None})
