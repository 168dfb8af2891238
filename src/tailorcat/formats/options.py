"""The options of the file readers. This module does not import NumPy."""

from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from tailorcat.errors import UserError, suggestion
from tailorcat.settings import Settings, declared, setting, take


@dataclass(frozen=True)
class FileOptions(Settings):
    encoding: str | None = setting(None, "A text file's encoding, such as cp1254. By default it is detected.")
    sheet: str | None = setting(None, "The sheet of a workbook to read, by name or by number from 1.")


@dataclass(frozen=True)
class _Mapping(Settings):
    column: str | None = setting(None, "What the bank's columns hold, as in 'text=Question, answer=Key'.")


@dataclass(frozen=True)
class BankOptions(_Mapping, FileOptions):
    pass


@dataclass(frozen=True)
class SecondFileOptions(_Mapping):
    """The options of a bank that comes with responses, which have an encoding and a sheet of their own."""

    bank_encoding: str | None = setting(None, "The bank's encoding, such as cp1254. By default it is detected.")
    bank_sheet: str | None = setting(None, "The sheet of the bank's workbook, by name or by number from 1.")


@dataclass(frozen=True)
class ResponseOptions(FileOptions):
    key: str | None = setting(None, "A file of right answers (item, key), for responses that hold the options chosen.")
    missing: str | None = setting(None, "More codes that mean not given, as in '9, -1'.")
    omitted: Literal["wrong", "not-given"] = setting("not-given", "What an empty cell counts as.")
    ignore_columns: str | None = setting(None, "Columns of the responses that are not items, as in 'class, total'.")
    group: str | None = setting(None, "The column that holds each person's group, if it is not called 'group'.")


F = TypeVar("F", bound=FileOptions)


def options_of(settings: type[F], given: dict[str, Any]) -> F:
    """Build a reader's options, refusing any that it does not have."""
    rest = dict(given)
    options = take(settings, rest)
    for name in rest:
        raise UserError(f"There is no option '{name}' for this file. {suggestion(name, declared(settings))}")
    return options
