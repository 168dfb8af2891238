"""`write_bank`: from a bank to the writer of the format that the file's suffix names."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path

from tailorcat.bank import Bank, Remark
from tailorcat.formats.bank_rows import write_bank_table
from tailorcat.formats.files import by_suffix

BANK_WRITERS: dict[str, Callable[[Bank, Path], list[Remark]]] = {
    ".csv": write_bank_table,
    ".xlsx": write_bank_table,
}


def write_bank(bank: Bank, path: str | PathLike[str]) -> list[Remark]:
    """Save a bank, all or nothing, so that `read_bank` gives it back. Returns what the format could not hold."""
    return by_suffix(path, BANK_WRITERS)(bank, Path(path))
