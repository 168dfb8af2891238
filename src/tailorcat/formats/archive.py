"""A zip file, read in memory. Nothing is ever extracted, so no name in it can reach the disk."""

import io
import os
import posixpath
import struct
import unicodedata
import zlib
from contextlib import suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from tailorcat import limits
from tailorcat.errors import UserError
from tailorcat.formats.files import read_bytes

_DAMAGE = (BadZipFile, zlib.error, struct.error, EOFError, ValueError, OverflowError, NotImplementedError)
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


class Archive:
    """`names` has the files in the zip's order, with `/` between folders."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.name = Path(path).name
        try:
            self._zip = ZipFile(io.BytesIO(read_bytes(path, limits.UPLOAD_BYTES)))
        except UserError:
            raise
        except _DAMAGE:
            raise UserError(f"{self.name} is not a zip file, or is damaged. Export or download it again.") from None
        entries = self._zip.infolist()
        limits.UNPACKED_BYTES.check(sum(entry.file_size for entry in entries), self.name)
        if any(entry.flag_bits & _ENCRYPTED for entry in entries):
            raise UserError(f"{self.name} is encrypted. Zip it again without a password.")
        # zipfile puts no bound on what one step of the other methods unpacks.
        if any(entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for entry in entries):
            raise UserError(f"{self.name} uses an unusual compression. Zip it again with the usual one (Deflate).")
        named = ((_name(entry), entry) for entry in entries if not entry.filename.endswith(("/", "\\")))
        self._entries = {name: entry for name, entry in named if not _is_clutter(name)}
        self._any_case = {name.casefold(): entry for name, entry in self._entries.items()}
        self.names = tuple(self._entries)

    def read(self, name: str) -> bytes | None:
        """The file's bytes, or None if it is absent. Letter case is forgiven, as on the author's own computer."""
        name = _tidy(name)
        entry = self._entries.get(name) or self._any_case.get(name.casefold())
        if entry is None:
            return None
        try:
            with self._zip.open(entry) as file:
                # Unpacking stops at the declared size, and a size that lied then fails the checksum.
                return file.read(entry.file_size + 1)
        except _DAMAGE:
            raise UserError(f"{self.name} is damaged at {name}. Export or download it again.") from None


def _name(entry: ZipInfo) -> str:
    name = entry.filename
    if not entry.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS writes UTF-8 names without saying so.
            name = name.encode("cp437").decode()
    return _tidy(name)


def _tidy(name: str) -> str:
    return posixpath.normpath(unicodedata.normalize("NFC", name).replace("\\", "/")).lstrip("/")


def _is_clutter(name: str) -> bool:
    *folders, file = name.split("/")
    return "__MACOSX" in folders or file.startswith("._") or file in (".DS_Store", "Thumbs.db")
