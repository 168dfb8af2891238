"""Keeping text in a CSV file from being run as a formula, by the usual leading apostrophe.

A guarded cell has an odd number of apostrophes in all, so that one which quotes a sign, as in '+' or '-ing', is never
taken for guarded. That takes a second apostrophe where the text has an odd number of its own.
"""

import re

GUARD = re.compile(r"'\s*[=+\-@]")
_SIGNED = re.compile(r"('*)\s*[=+\-@]")


def guarded(text: str) -> str:
    if not (found := _SIGNED.match(text)):
        return text
    if text.count("'") % 2:
        return "''" + text
    return text if found[1] else "'" + text


def unguarded(cell: str) -> str:
    found = _SIGNED.match(cell)
    return cell[min(len(found[1]), 2) :] if found and cell.count("'") % 2 else cell
