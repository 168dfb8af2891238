"""A bank from a file's bytes, and a file's bytes from a bank.

The readers and writers take paths, so each job gets an empty folder that lasts as long as it does. A reader looks for
media only in and below the file's own folder, so an upload reaches nothing else on this machine.
"""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from django.utils.translation import gettext as _

from tailorcat.bank import Bank, Remark
from tailorcat.errors import UserError
from tailorcat.formats.archive import Archive
from tailorcat.formats.bank_rows import write_bank_table
from tailorcat.formats.banks import inspect_bank
from tailorcat.formats.cells import WORKBOOK_STARTS
from tailorcat.formats.columns import count_known, find_columns, parse_mapping
from tailorcat.formats.files import decode, write_bytes
from tailorcat.formats.moodle.text_files import reader_of
from tailorcat.formats.options import FileOptions
from tailorcat.formats.table import read_tables
from tailorcat.formats.writing import BANK_WRITERS, write_bank
from tailorcat.formats.zipped import questions_in
from tailorcat.server.models import QuestionBank
from tailorcat.server.services import banks, references
from tailorcat.server.services.uploads import Layout

_NEVER_TABLES = ".gift", ".aiken", ".xml", ".qti", ".zip", ".imscc"


def safe_name(name: str) -> str:
    file = PureWindowsPath(re.sub(r"[^\w .,()-]", "_", name))
    return (file.stem.strip(" .")[:50] or "questions") + file.suffix[:10].rstrip(" .")


@contextmanager
def _alone(name: str) -> Iterator[Path]:
    with TemporaryDirectory(prefix="tailorcat-", ignore_cleanup_errors=True) as folder:
        yield Path(folder, safe_name(name))


def read(name: str, data: bytes, options: dict[str, str]) -> Bank:
    with _alone(name) as path:
        write_bytes(path, data)
        return inspect_bank(path, **options)


def layout_of(name: str, data: bytes, options: dict[str, str]) -> Layout:
    """As much as can be made out. `read` says what is wrong with the rest."""
    layout, encoding = Layout(), options.get("encoding")
    with suppress(UserError), _alone(name) as path:
        write_bytes(path, data)
        suffix, mapped = path.suffix.lower(), parse_mapping(options.get("column"))
        if suffix == ".zip" and (inner := questions_in(archive := Archive(path))):
            return layout_of(inner, archive.read(inner) or b"", options)
        if suffix in _NEVER_TABLES:
            return layout
        layout.workbook = data.startswith(WORKBOOK_STARTS)
        if suffix == ".txt" and not layout.workbook and reader_of(decode(data, name, encoding)[0]):
            return layout
        # One known word, such as a key of "A", does not make a row the header.
        tables = read_tables(path, FileOptions(encoding=encoding), lambda row: max(count_known(row, mapped), 1))
        layout.sheets = [table.sheet for table in tables if table.sheet]
        tables = [table for table in tables if table.sheet == options.get("sheet")] or tables
        table = max(tables, key=lambda table: count_known(table.header, mapped))
        layout.header = [column for column in dict.fromkeys(table.header[:200]) if column]
        layout.found = {name: table.header[place] for name, place in find_columns(table, {}).fields.items()}
    return layout


def written(bank: QuestionBank, suffix: str) -> tuple[str, bytes, list[Remark]]:
    """A file's name and bytes, and what its format cannot hold. Media that is kept beside the file makes it a zip."""
    table = BANK_WRITERS[suffix] is write_bank_table
    items = banks.as_learned(bank, references.to_keep(bank) if table else list(banks.in_use(bank)))
    used = {name for item in items for name in banks.media_used(item)}
    media = {file.name: bytes(file.data) for file in banks.media_of(bank).iterator(1) if file.name in used}
    with _alone(bank.name + suffix) as path:
        losses = write_bank(replace(items, media=media), path)
        if not table and any(item.use == "pilot" for item in items):
            losses.append(Remark(_("Pilots"), _("This format cannot mark them, so they become ordinary questions.")))
        files = sorted(file for file in path.parent.rglob("*") if file.is_file())
        if len(files) == 1:
            return path.name, path.read_bytes(), losses
        with ZipFile(buffer := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
            for file in files:
                archive.write(file, file.relative_to(path.parent))
        return f"{path.stem}.zip", buffer.getvalue(), losses
