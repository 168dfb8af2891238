"""A file's bytes, and those bytes as text."""

import os
from pathlib import Path

from tailorcat import limits
from tailorcat.errors import UserError

# What spreadsheets and editors save. Each rarer candidate would be one more way to guess wrongly on a short file.
_UNICODE = ["ascii", "utf_8", "utf_16", "utf_32"]
_ENCODINGS = [*_UNICODE, "utf_16_le", "utf_16_be", *(f"cp{page}" for page in range(1250, 1258))]
_ENCODINGS += ["cp874", "cp932", "cp949", "cp950", "gb18030", "mac_roman"]


def read_bytes(source: str | os.PathLike[str]) -> bytes:
    path = Path(source)
    try:
        limits.UNPACKED_BYTES.check(path.stat().st_size, path.name)
        return path.read_bytes()
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the file's name and folder.") from None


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
    matches = list(from_bytes(data, threshold=100, cp_isolation=_ENCODINGS, preemptive_behaviour=False))
    if not matches:
        raise UserError(f"{name} is not text in a known encoding. Save it as UTF-8, or give --encoding.")
    for match in matches:
        if match.encoding in _UNICODE and "\0" not in str(match):
            return str(match), []
    best = matches[0]
    if "\0" in str(best):
        raise UserError(f"{name} is not a text file or a workbook. Save it as CSV or xlsx.")
    tied = [match for match in matches if (match.chaos, match.coherence) == (best.chaos, best.coherence)]
    if len(tied) > 1:
        place = len(os.path.commonprefix([str(match) for match in tied]))  # noqa: RUF071 (text, not paths)
        readings = ", ".join(f"{match.encoding} ({str(match)[max(place - 6, 0) : place + 9]!r})" for match in tied[:5])
        raise UserError(f"The encoding of {name} could be {readings}. Give --encoding, or save it as UTF-8.")
    return str(best), [f"The encoding was taken to be {best.encoding}. If letters look wrong, give --encoding."]
