"""A bank's pictures and sounds: gathered from wherever its texts point, and kept under safe, flat names."""

import base64
import binascii
import html
import os
import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from hashlib import sha256
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote_to_bytes

from tailorcat import limits
from tailorcat.bank import Remark
from tailorcat.content import Text
from tailorcat.errors import UserError
from tailorcat.formats.files import read_bytes, write_bytes
from tailorcat.questions.references import MEDIA_TYPES, decoded, is_flat, is_remote, media_type, references

Fetch = Callable[[str], bytes | None]
"""Gives the bytes of a reference, which comes with its % escapes decoded and without any ?query."""

_ATTRIBUTE = r"""(?<![\w-])(?:src|data|href)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))"""
_DESTINATION = r"\][(:]\s*(?:<([^<>\n]*)>|((?:[^\s()]|\([^\s()]*\))++))"
_PLACES = {"html": re.compile(_ATTRIBUTE, re.I), "markdown": re.compile(f"{_ATTRIBUTE}|{_DESTINATION}", re.I)}
_SIGNATURES = {
    ".png": rb"\x89PNG",
    ".jpg": rb"\xff\xd8\xff",
    ".gif": rb"GIF8",
    ".webp": rb"RIFF....WEBP",
    ".wav": rb"RIFF....WAVE",
    ".ogg": rb"OggS",
    ".mp3": rb"ID3|\xff[\xfb\xf3\xf2]",
}
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)", re.IGNORECASE)


class MediaStore:
    """`files` becomes Bank.media, and `notes` joins the reader's notes."""

    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self.notes: list[Remark] = []
        self._names: dict[bytes, str] = {}
        self._taken: set[str] = set()
        self._size = 0

    def adopt(self, text: Text, where: str, fetch: Fetch) -> Text:
        """The text, with each picture and sound stored and called by its name here. Remote ones are never fetched."""
        try:
            wanted = references(text)
        except UserError:  # Nested too deep: the check skips this question, and says why.
            return text
        if not wanted:
            return text
        names: dict[str, str | None] = {}

        def renamed(match: re.Match[str]) -> str:
            group = match.lastindex or 0
            written = html.unescape(match[group]).strip()
            if (reference := decoded(written)) not in wanted:
                return match[0]
            if reference not in names:
                names[reference] = self._adopted(written, where, fetch)
            start, end = (place - match.start() for place in match.span(group))
            return match[0][:start] + (names[reference] or match[group]) + match[0][end:]

        return replace(text, source=_PLACES[text.markup].sub(renamed, text.source))

    def _adopted(self, written: str, where: str, fetch: Fetch) -> str | None:
        """What to write in place of the reference, if anything."""
        reference = decoded(written)
        if reference[:5].lower() == "data:":
            path, data = _embedded(written)
        else:
            path = decoded(re.split("[?#]", written)[0])
            data = None if is_remote(reference) else fetch(path)
        if data and (name := self._names.get(data) or self._stored(path, data)):
            return name
        # A missing picture must never come to show another file of the same name.
        clash = is_flat(reference) and reference in self.files
        if is_flat(reference):
            self._taken.add(reference.casefold())
        self.notes.append(Remark(where, absence(f"missing/{reference}" if clash else reference)))
        return f"missing/{reference}" if clash else None

    def _stored(self, path: str, data: bytes) -> str | None:
        file = PureWindowsPath(unicodedata.normalize("NFC", path))  # It takes either slash.
        sniffed = (suffix for suffix, signature in _SIGNATURES.items() if re.match(signature, data, re.DOTALL))
        suffix = file.suffix if media_type(file.name) else next(sniffed, "")
        if not suffix:
            return None
        stem = re.sub(r"[^\w.-]+", "_", file.stem).strip(".-")[:50] or "media"
        stem = f"_{stem}" if _DEVICE.match(stem) else stem
        name = stem + suffix
        while name.casefold() in self._taken:
            name = f"{stem}-{sha256(name.encode() + data).hexdigest()[:8]}{suffix}"
        self._size += len(data)
        limits.UNPACKED_BYTES.check(self._size, "The bank's media")
        self._taken.add(name.casefold())
        self.files[name], self._names[data] = data, name
        return name


def relinked(text: Text, addresses: Mapping[str, str]) -> Text:
    """For a writer: the text with these names of Bank.media replaced by the addresses that its format needs."""

    def linked(match: re.Match[str]) -> str:
        written = match[match.lastindex or 0]
        head, _, tail = match[0].rpartition(written) if written else (match[0], "", "")
        return head + addresses.get(decoded(html.unescape(written)), written) + tail

    return replace(text, source=_PLACES[text.markup].sub(linked, text.source)) if addresses else text


def absence(reference: str) -> str:
    """The note for a picture or a sound that is not in the bank."""
    if is_remote(reference):
        return f"{reference[:200]} is on another site, and will not be shown. Save it with the questions instead."
    cure = "Put it beside the bank's file or in one zip with it, in a usual format such as PNG, JPEG or MP3."
    return f"The picture or sound '{reference[:100]}' is missing. {cure}"


def beside(path: str | os.PathLike[str]) -> Fetch:
    """Reads pictures and sounds in the folder of this file, or below it, and nothing else.

    Letter case is forgiven, as on the author's own computer.
    """
    folder = Path(path).absolute().parent.resolve()

    @cache
    def any_case(within: Path) -> dict[str, str]:
        return {_folded(entry.name): entry.name for entry in within.iterdir()}

    @cache
    def fetch(reference: str) -> bytes | None:
        try:
            if (file := inside(folder, reference)) and not file.is_file():
                found = folder
                for part in file.relative_to(folder).parts:
                    found /= any_case(found)[_folded(part)]
                file = inside(folder, str(found.relative_to(folder)))
            return read_bytes(file, limits.UPLOAD_BYTES) if file and file.is_file() else None
        except (OSError, KeyError):
            return None

    return fetch


def inside(folder: Path, reference: str) -> Path | None:
    """Where a picture or a sound of this name would be, unless that is outside the folder, a resolved path."""
    named = PureWindowsPath(reference)
    if named.anchor or ".." in named.parts or ":" in reference:
        return None
    try:
        file = folder.joinpath(*named.parts).resolve()
    except (OSError, ValueError, RuntimeError):  # A name too long, a NUL, or a loop of links.
        return None
    return file if folder in file.parents and media_type(file.name) else None


def save_beside(path: Path, media: Mapping[str, bytes]) -> None:
    """Put a bank's media in the folder of its file. No other file is ever replaced."""
    folder, new = path.absolute().parent.resolve(), {}
    for name, data in media.items():
        file = inside(folder, name)
        if file is None or (file.exists() and (not file.is_file() or read_bytes(file) != data)):
            raise UserError(f"Cannot save {name} beside {path}: that name is not free. Save it in another folder.")
        if not file.exists():
            new[file] = data
    for file, data in new.items():
        write_bytes(file, data)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _embedded(uri: str) -> tuple[str, bytes | None]:
    """A file name and the bytes for a `data:` URI (RFC 2397)."""
    head, _, body = uri[5:].partition(",")
    kind, *parameters = head.lower().split(";")
    name = "media" + next((suffix for suffix, known in MEDIA_TYPES.items() if known == kind), "")
    data = unquote_to_bytes(body)
    try:
        return name, base64.b64decode(data + b"==") if "base64" in parameters else data
    except binascii.Error:
        return name, None
