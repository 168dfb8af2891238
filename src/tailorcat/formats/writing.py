"""`write_bank`: from a bank to the writer of the format that the file's suffix names."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path

from tailorcat.bank import Bank, Remark
from tailorcat.formats.bank_rows import write_bank_table
from tailorcat.formats.files import by_suffix


def _gift(bank: Bank, path: Path) -> list[Remark]:
    from tailorcat.formats.moodle.gift_writer import write_gift

    return write_gift(bank, path)


def _moodle_xml(bank: Bank, path: Path) -> list[Remark]:
    from tailorcat.formats.moodle.xml_writer import write_moodle_xml

    return write_moodle_xml(bank, path)


def _qti(bank: Bank, path: Path) -> list[Remark]:
    from tailorcat.formats.qti.writer import write_qti

    return write_qti(bank, path)


BANK_WRITERS: dict[str, Callable[[Bank, Path], list[Remark]]] = {
    ".csv": write_bank_table,
    ".xlsx": write_bank_table,
    ".gift": _gift,
    ".xml": _moodle_xml,
    ".zip": _qti,
}


def write_bank(bank: Bank, path: str | PathLike[str]) -> list[Remark]:
    """Save a bank, all or nothing, so that `read_bank` gives it back. Returns what the format could not hold."""
    return by_suffix(path, BANK_WRITERS)(bank, Path(path))
