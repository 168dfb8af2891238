"""A zip that holds one table or text file of questions, with its pictures and sounds."""

import posixpath
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from tailorcat.bank import Bank
from tailorcat.errors import UserError, listed
from tailorcat.formats.archive import Archive
from tailorcat.formats.files import write_bytes
from tailorcat.formats.media import inside

_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".gift", ".aiken")


def questions_in(archive: Archive) -> str | None:
    """The file of questions, if there is one. A .txt beside another is taken for a read-me."""
    names = [name for name in archive.names if name.lower().endswith(_SUFFIXES)]
    texts = [name for name in archive.names if name.lower().endswith(".txt")]
    names = names or [name for name in texts if not re.search("read.?me|licen[cs]e", name, re.IGNORECASE)]
    if len(names) > 1:
        raise UserError(f"{archive.name} holds several files of questions ({listed(names, 4)}). Zip one at a time.")
    return names[0] if names else None


def read_zipped(archive: Archive, name: str, read: Callable[[Path], Bank]) -> Bank:
    """Only that file, and the media beside and below it, are unpacked, into a folder of their own."""
    home, file = posixpath.split(name)
    with TemporaryDirectory(prefix="tailorcat-") as temporary:
        folder = Path(temporary).resolve()
        for other in archive.names:
            if other.startswith(prefix := f"{home}/" if home else "") and (to := inside(folder, other[len(prefix) :])):
                with suppress(OSError):  # A name that this system cannot hold. The check lists it as missing.
                    to.parent.mkdir(parents=True, exist_ok=True)
                    to.write_bytes(archive.read(other) or b"")
        path = folder / re.sub(r"[^\w .-]", "_", file)[-60:]
        write_bytes(path, archive.read(name) or b"")
        return read(path)
