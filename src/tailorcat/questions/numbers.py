"""Numbers as people write them: `0,5`, `.5`, `1/2`, `½` and `5e-1` are one number, and `1 1/2` is not `11/2`."""

import re
import unicodedata
from fractions import Fraction

_LONGEST = 100  # With three digits of exponent, this keeps exact arithmetic quick whatever is typed.
_SIGNS = str.maketrans("−–－＋⁄／．，٫’", "---+//.,.'")
_VULGAR = re.compile("[¼-¾⅐-⅞]")
_FRACTION = re.compile(r"(?:(\d+) )?(\d+) ?/ ?(\d+)")
_EXPONENT = re.compile(r"(?:[eE]| ?[x×*] ?10\^)([+-]?\d{1,3})$")
_PLAIN = re.compile(r"(?=[.,]?\d)(?P<whole>\d*)(?:[.,](?P<part>\d*))?")
_GROUPED = re.compile(
    r"(?P<whole>(?!0)\d{1,3}(?P<gap>[ ,.'])\d{3}(?:(?P=gap)\d{3})*)(?:(?!(?P=gap))[.,](?P<part>\d+))?"
)
_EITHER = re.compile(r"(?!0)\d{1,3},\d{3}")


class AmbiguousNumber(ValueError):
    """A comma that may be a decimal mark or may group thousands. The message offers both readings."""


def parse_number(text: str, *, decimal_comma: bool = False) -> Fraction | None:
    """The exact value, or None if this is no number. A lone point is always a decimal mark.

    `1,000` raises AmbiguousNumber, unless `decimal_comma` says how to read it.
    """
    spelt = _VULGAR.sub(lambda found: " " + unicodedata.normalize("NFKC", found[0]), text)
    body = " ".join(spelt.translate(_SIGNS).split())
    if len(body) > _LONGEST:
        return None
    sign = -1 if body.startswith("-") else 1
    body = body[1:].lstrip() if body.startswith(("+", "-")) else body
    if fraction := _FRACTION.fullmatch(body):
        whole, above, below = (int(digits or 0) for digits in fraction.groups())
        return sign * (whole + Fraction(above, below)) if below else None
    if not decimal_comma and _EITHER.fullmatch(body):
        typed = text.strip()
        raise AmbiguousNumber(
            f"'{typed}' can be read two ways. Write {typed.replace(',', '')} or {typed.replace(',', '.')}."
        )
    value = _decimal(body)
    return None if value is None else sign * value


def _decimal(body: str) -> Fraction | None:
    power = 0
    if exponent := _EXPONENT.search(body):
        body, power = body[: exponent.start()], int(exponent[1])
    found = _PLAIN.fullmatch(body) or _GROUPED.fullmatch(body)
    if not found:
        return None
    part = found["part"] or ""
    value = int(re.sub(r"\D", "", found["whole"]) + part) * Fraction(10) ** (power - len(part))
    return value if value < 1e300 else None


def number_text(value: float) -> str:
    """A number to the 15 digits that a spreadsheet shows: 1.0 is `1`, and 0.1 + 0.2 is `0.3`."""
    return str(int(value)) if float(value).is_integer() and abs(value) < 2**53 else f"{value:.15g}"
