"""A file's bytes, read and written, and those bytes as text."""

import os
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from tailorcat import limits
from tailorcat.errors import UserError, listed

T = TypeVar("T")

# What spreadsheets and editors save. Each rarer candidate would be one more way to guess wrongly on a short file.
_UNICODE = ["ascii", "utf_8", "utf_16", "utf_32"]
_ENCODINGS = [*_UNICODE, "utf_16_le", "utf_16_be", *(f"cp{page}" for page in range(1250, 1257))]
_ENCODINGS += ["cp874", "cp932", "cp949", "cp950", "gb18030", "mac_roman"]
_GUESSED = "The encoding was taken to be {}. If letters look wrong, give --encoding."


def read_bytes(source: str | os.PathLike[str], limit: limits.Limit = limits.UNPACKED_BYTES) -> bytes:
    path = Path(source)
    try:
        limit.check(path.stat().st_size, path.name)
        return path.read_bytes()
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the file's name and folder.") from None


def write_bytes(target: str | os.PathLike[str], data: bytes) -> None:
    """Replace the file in one step, so that a failure leaves the old one whole."""
    path = Path(os.path.realpath(target))
    try:
        with TemporaryDirectory(dir=path.parent, prefix=".tailorcat-") as folder:
            draft = Path(folder, path.name)
            with draft.open("wb") as file:
                if path.is_file():  # A bank holds the keys: one kept private stays so.
                    draft.chmod(path.stat().st_mode)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        cure = "Check the folder, and close the file if it is open."
        raise UserError(f"Cannot write {target}: {error.strerror}. {cure}") from None


def by_suffix(path: str | os.PathLike[str], writers: Mapping[str, T]) -> T:
    if (suffix := Path(path).suffix.lower()) not in writers:
        raise UserError(f"Cannot tell how to write {path}. End its name with one of {listed(writers, 20)}.")
    return writers[suffix]


def decode(data: bytes, name: str, encoding: str | None = None) -> tuple[str, list[str]]:
    """The text without its byte-order mark, and a note if its encoding is a guess."""
    if encoding is None:
        return _detect(data, name)
    try:
        return data.decode(encoding).removeprefix("\ufeff"), []
    except LookupError:
        raise UserError(f"There is no encoding '{encoding}'. Try utf-8, utf-16 or cp1252.") from None
    except UnicodeError:
        raise UserError(f"{name} is not in the encoding {encoding}. Give another, or leave --encoding out.") from None


def _detect(data: bytes, name: str) -> tuple[str, list[str]]:
    from charset_normalizer import from_bytes

    # At the default threshold, valid UTF-8 that is rich in symbols is discarded as noise.
    matches = from_bytes(data, threshold=100, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    # Its ranking is for legacy encodings: it can put one above valid UTF-8 that holds a formula.
    unicode = (match for match in matches if match.encoding in _UNICODE and "\0" not in str(match))
    if (best := next(unicode, matches.best())) is None or "\0" in (text := str(best)):
        raise UserError(f"{name} is not a workbook, or text in a known encoding. Save it as UTF-8, or give --encoding.")
    if best.encoding in _UNICODE:
        return text, []
    # Where the library has no preference, its first match is only the first by name.
    tied = [match for match in matches if (match.chaos, match.coherence) == (best.chaos, best.coherence)]
    if len(tied) > 1:
        place = len(os.path.commonprefix([str(match) for match in tied]))  # noqa: RUF071 (text, not paths)
        ways = ", ".join(f"{match.encoding} ({str(match)[max(place - 6, 0) : place + 9]!r})" for match in tied[:5])
        raise UserError(f"The encoding of {name} could be {ways}. Give --encoding, or save it as UTF-8.")
    return text, [_GUESSED.format(best.encoding)]
