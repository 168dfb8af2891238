"""Text files of questions. Moodle saves both GIFT and Aiken as .txt, and so do spreadsheets their tables."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from tailorcat.bank import Bank, Remark
from tailorcat.formats.bank_table import read_bank_table
from tailorcat.formats.cells import WORKBOOK_STARTS
from tailorcat.formats.columns import count_known
from tailorcat.formats.files import decode, read_bytes
from tailorcat.formats.media import Fetch, beside
from tailorcat.formats.moodle.aiken import KEY_LINE, OPTION_LINE, read_aiken
from tailorcat.formats.moodle.gift_reader import read_gift
from tailorcat.formats.moodle.texts import lines_of
from tailorcat.formats.options import BankOptions

TextReader = Callable[[str, str, Fetch], Bank]

_GIFT = re.compile(r"^::|^\$CATEGORY:|^~|\{\s*(?:[=~#]|(?:T|F|TRUE|FALSE)\s*(?:[}#]|$))|\{\}?$", re.IGNORECASE)


def read_text_file(source: str | Path, options: BankOptions) -> Bank:
    path = Path(source)
    data, by_content = read_bytes(path), path.suffix.lower() != ".gift"
    if by_content and (options.column or data.startswith(WORKBOOK_STARTS)):
        return read_bank_table(source, options)
    text, notes = decode(data, path.name, options.encoding)
    if (read := reader_of(text) if by_content else read_gift) is None:
        return read_bank_table(source, options)
    bank = read(text, path.name, beside(path))
    return replace(bank, notes=(*(Remark(path.name, note) for note in notes), *bank.notes))


def reader_of(text: str) -> TextReader | None:
    """The reader of the format that more lines point to, or None for a table."""
    lines = [bare for line in lines_of(text[:1_000_000]) if (bare := line.strip())]
    keys = sum(1 for line in lines if KEY_LINE.match(line))
    options = sum(1 for line in lines if OPTION_LINE.match(line))
    gift = sum(1 for line in lines if _GIFT.search(line))
    if keys and options and keys + options > gift:
        return read_aiken
    if any(map(_is_header, lines[:5])):
        return None
    return read_gift if gift else read_aiken if options > len(lines) / 2 else None


def _is_header(line: str) -> bool:
    cells = re.split("[\t,;|]", line)
    return not re.search("[{}]|^//|^::", line) and count_known(cells, {}) >= 2
