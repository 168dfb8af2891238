"""`read_bank`: from whatever holds a bank to the reader of its format."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tailorcat.bank import Bank
from tailorcat.errors import UserError
from tailorcat.formats.bank_table import read_bank_table
from tailorcat.formats.garbage import rare_collections
from tailorcat.formats.options import BankOptions, options_of

BUNDLED = Path(__file__).parents[1] / "data" / "vocabulary.csv"


def _xml(source: Any, options: BankOptions) -> Bank:
    from tailorcat.formats.documents import read_xml

    return read_xml(source, options)


def _zip(source: Any, options: BankOptions) -> Bank:
    from tailorcat.formats.documents import read_zip

    return read_zip(source, options, lambda path: inspect_bank(path, **asdict(options)))


def _text(source: Any, options: BankOptions) -> Bank:
    from tailorcat.formats.moodle.text_files import read_text_file

    return read_text_file(source, options)


_READERS: dict[str, Callable[[Any, BankOptions], Bank]] = {
    ".gift": _text,
    ".aiken": _text,
    ".txt": _text,
    ".xml": _xml,
    ".qti": _xml,
    ".zip": _zip,
    ".imscc": _zip,
}
"""The reader for each file suffix that is not a table's."""


def read_bank(source: Any = None, **options: Any) -> Bank:
    """Read a bank from a path or a pandas or Polars frame. None is the bundled vocabulary bank.

    The options are those of BankOptions. Faulty questions are listed in `skipped`, and the rest are imported.
    """
    return usable(inspect_bank(source, **options))


def inspect_bank(source: Any = None, **options: Any) -> Bank:
    """As `read_bank`, but a file whose every question is skipped gives a bank with no items."""
    settings = options_of(BankOptions, options)
    if isinstance(source, Bank):
        return source
    source = BUNDLED if source is None else source
    suffix = Path(source).suffix.lower() if isinstance(source, str | Path) else ""
    with rare_collections():
        bank = _READERS.get(suffix, read_bank_table)(source, settings)
    return bank if bank.skipped else usable(bank)


def usable(bank: Bank) -> Bank:
    if not bank.items:
        reasons = " ".join(f"At {remark.where}: {remark.reason}" for remark in bank.skipped[:3])
        raise UserError(
            f"{bank.name} has no usable items. {reasons or 'Add some, or check that it is the right file.'}"
        )
    return bank
