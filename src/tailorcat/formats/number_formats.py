"""What a cell shows under the common xlsx number formats (ECMA-376 part 1, 18.8.31)."""

import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

# The ids left out (such as 14, the short date) follow the reader's country.
BUILT_IN = {0: "General", 49: "@", 1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%"}
BUILT_IN |= {12: "# ?/?", 13: "# ??/??", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 20: "h:mm", 21: "h:mm:ss"}

_UNSEEN = re.compile(r"[_*].|\[[A-Za-z]{3,}\]")  # Padding and colours.
_LITERAL = r'(?:"[^"]*"|\\.|[$£€¥ ()%-])*'
_FIXED = re.compile(rf"({_LITERAL})(#,##)?(0+)(?:\.(0+))?({_LITERAL})")
_FRACTION = re.compile(r"(#\\? )?\?+/(\?{1,3})")
_DATE_PART = re.compile(r"y+|m+|d+|h+|ss|\\?[-/.,: ]")
_MONTHS = "January February March April May June July August September October November December"
_ROUNDING = Context(prec=600, rounding=ROUND_HALF_UP)


def shown_number(value: float, code: str, from_1904: bool = False) -> str | None:
    """Empty for the general format, and None for a format that is not known here."""
    if code.lower() in ("general", "@"):
        return ""
    sections = re.sub(r"\[\$([^\]-]+)[^\]]*\]", r'"\1"', _UNSEEN.sub("", code)).split(";")
    own_sign = value < 0 and len(sections) > 1 and sections[1] != "@"
    code = sections[1 if own_sign else 2 if value == 0 and len(sections) > 2 else 0]
    sign = "-" if value < 0 and not own_sign else ""
    if fixed := _FIXED.fullmatch(code):
        return (sign + _fixed(abs(value), fixed)).strip()
    if fraction := _FRACTION.fullmatch(code):
        near = Fraction(abs(value)).limit_denominator(10 ** len(fraction[2]) - 1)
        whole = int(near) if fraction[1] else 0
        return sign + (" ".join(str(part) for part in (whole, near - whole) if part) or "0")
    return _date(value, code.lower(), from_1904) if code and not _DATE_PART.sub("", code.lower()) else None


def _fixed(value: float, code: re.Match[str]) -> str:
    before, grouped, digits, decimals, after = code.groups("")
    percent = "%" in re.sub(r'"[^"]*"|\\.', "", before + after)
    exact = Decimal(f"{value:.15g}").scaleb(2 if percent else 0)
    rounded = _ROUNDING.quantize(exact, Decimal(1).scaleb(-len(decimals)))
    number = f"{rounded:{',' if grouped else ''}f}".zfill(len(digits) + len(decimals) + bool(decimals))
    return re.sub(r'"([^"]*)"|\\(.)', r"\1\2", before + number + after)


def _date(days: float, code: str, from_1904: bool) -> str | None:
    # Excel counts a 29 February 1900, so its earlier dates are a day off.
    if not (61 if re.search("[dy]|mmm", code) and not from_1904 else 0) <= days < 2_900_000:
        return None
    at = (datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30)) + timedelta(seconds=round(days * 86400))
    month = _MONTHS.split()[at.month - 1]
    parts = {"yyyy": f"{at:%Y}", "yy": f"{at:%y}", "mmmm": month, "mmm": month[:3], "ss": f"{at:%S}"}
    for letter, number in ("m", at.month), ("d", at.day), ("h", at.hour):
        parts |= {letter: str(number), letter * 2: f"{number:02}"}
    shown = []
    for part in _DATE_PART.finditer(code):
        if part[0] == "mm" and (code.endswith(("h:", "h."), 0, part.start()) or code.startswith(":ss", part.end())):
            shown.append(f"{at:%M}")
        elif part[0].isalpha() and part[0] not in parts:
            return None
        else:
            shown.append(parts.get(part[0], part[0][-1]))
    return "".join(shown)
