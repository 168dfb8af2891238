"""A study file's TOML, with each list of values crossed out into variants."""

import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from os import PathLike
from pathlib import Path
from typing import Any

from tailorcat.errors import UserError, suggestion
from tailorcat.formats.files import read_bytes
from tailorcat.lab.studies.settings import CONDITIONS, FILE_BYTES

SHIPPED = Path(__file__).parents[2] / "data" / "studies"


def locate(source: str | PathLike[str]) -> Path:
    """A file, or else the shipped study of that name."""
    path = Path(source)
    if path.is_file() or str(source) != path.name:
        return path
    shipped = {each.stem: each for each in sorted(SHIPPED.glob("*.toml"))}
    if (name := path.name.removesuffix(".toml")) not in shipped:
        hint = suggestion(name, shipped) if shipped else "Check the name."
        raise UserError(f"There is no file {path}, and no shipped study of that name. {hint}")
    return shipped[name]


def read_toml(path: Path) -> dict[str, Any]:
    data = read_bytes(path, FILE_BYTES)
    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeError:
        raise UserError(f"{path.name} is not in the encoding UTF-8, which TOML requires. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path.name} is not valid TOML: {error}. Words need quotes, as in method = 'irt'.") from None


@contextmanager
def at(place: str) -> Iterator[None]:
    """Say where a mistake is."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{place}: {error}") from None


def refuse_unknown(given: Iterable[str], known: Iterable[str]) -> None:
    words = list(known)
    for name in given:
        if name not in words:
            raise UserError(f"There is no setting '{name}' here. {suggestion(name, words)}")


def spelt(value: object) -> str:
    """As in the file."""
    if isinstance(value, dict):
        return ", ".join(f"{name}={each}" for name, each in value.items())
    return str(value).lower() if isinstance(value, bool) else str(value)


@dataclass(frozen=True)
class Variant:
    """One table, with one value from each of its lists."""

    kind: str
    number: int
    name: str
    values: dict[str, Any]
    varied: tuple[str, ...]

    @property
    def place(self) -> str:
        return f"[[{self.kind}]] {self.number}"

    @property
    def label(self) -> str:
        return ", ".join([self.name, *(f"{key} {spelt(self.values[key])}" for key in self.varied)])

    @property
    def factors(self) -> dict[str, Any]:
        """Its columns in the tidy table. A method's settings keep their bare names."""
        prefix = "" if self.kind == "method" else f"{self.kind}_"
        plain = {key: spelt(value) if isinstance(value, dict) else value for key, value in self.values.items()}
        return {prefix + key: value for key, value in plain.items()} | {self.kind: self.name}


def variants_of(kind: str, tables: Any) -> list[Variant]:
    tables = [tables] if isinstance(tables, dict) else tables
    if not isinstance(tables, list) or not tables or not all(isinstance(each, dict) for each in tables):
        raise UserError(f"{kind} must be a table. Write [[{kind}]] on a line of its own, with its settings below.")
    CONDITIONS.check(len(tables), f"The number of [[{kind}]] tables")
    found: list[Variant] = []
    for number, table in enumerate(tables, 1):
        with at(f"[[{kind}]] {number}"):
            if "name" in table and any(table["name"] == other.get("name") for other in tables[: number - 1]):
                raise UserError(f"Another table is named '{table['name']}' too. Give each its own name.")
            lists = {key: _levels(key, value) for key, value in table.items() if key != "name"}
            CONDITIONS.check(len(found) + prod(map(len, lists.values())), "Crossing its lists")
            varied = tuple(key for key in lists if len(lists[key]) > 1 and (key != "method" or "name" in table))
            for values in product(*lists.values()):
                chosen = dict(zip(lists, values, strict=True))
                found.append(Variant(kind, number, _name(kind, table | chosen), chosen, varied))
    homes = Counter(name for name, _ in {(each.name, each.number) for each in found})
    return [replace(each, name=f"{each.name} {each.number}") if homes[each.name] > 1 else each for each in found]


def _levels(key: str, value: Any) -> list[Any]:
    levels = value if isinstance(value, list) else [value]
    if not levels or any(isinstance(each, list) for each in levels) or len(set(map(spelt, levels))) < len(levels):
        raise UserError(f"{key} must be one value, or a list of different values.")
    if key == "abilities" and not all(isinstance(each, str) for each in levels):
        raise UserError("abilities must look like '-3 to 3 by 0.5'.")
    return levels


def _name(kind: str, table: dict[str, Any]) -> str:
    if "name" in table:
        return spelt(table["name"])
    if kind == "method":
        return spelt(table.get("method", "selfcal"))
    if kind == "population":
        return "grid" if "abilities" in table else "normal"
    return Path(spelt(table.get("responses", table.get("file", "generated")))).stem
