"""The numbers in a bank's table: IRT parameters, converted to the metric D = 1, and classical statistics."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from tailorcat.errors import UserError
from tailorcat.formats.check import Faulty
from tailorcat.formats.columns import Columns
from tailorcat.formats.table import Row, plain_name
from tailorcat.questions.numbers import parse_number

NOT_KNOWN = frozenset(["", "na", "n/a", "#n/a", "nan", "null", "."])

_ANY = (-1e6, 1e6)
_BOUNDS = {
    "irt_a": _ANY,
    "irt_b": _ANY,
    "irt_c": (0, 1),
    "irt_d": (0, 1),
    "irt_scale": (1, 2),
    "irt_se_a": (0, 1e15),
    "irt_se_b": (0, 1e15),
    "irt_se_c": (0, 1e15),
    "answer_count": (0, 1e15),
    "slope": _ANY,
    "intercept": _ANY,
    "stratum": (0, 1e6),
    "position": (0, 1e6),
    "p_value": (0, 1),
    "item_total": (-1, 1),
    "local_discrimination": _ANY,
}
NUMERIC_FIELDS = frozenset(_BOUNDS)


def settle_parameters(columns: Columns, rows: Sequence[Row], name: str) -> Columns:
    """Decide what `d`, `D` and `difficulty` mean in this table, and refuse one that could be read two ways."""
    fields = dict(columns.fields)

    def values(place: int) -> list[float]:
        return [value for _, cells in rows if (value := _number(cells[place])) is not None]

    if "text" not in fields:
        for place in columns.unused():
            if re.fullmatch(r"(items)?(a2|[bd][12])", plain_name(columns.header[place])) and any(values(place)):
                raise UserError(
                    f"{name} has a column '{columns.header[place]}', so its model has several dimensions or partial "
                    "credit. Give parameters of one dimension for right-or-wrong items."
                )
        curved = fields.keys() & {"irt_a", "irt_c"} and not fields.keys() & {"irt_b", "intercept"}
        if curved and "difficulty" in fields and (difficulties := values(fields["difficulty"])):
            if all(0 <= value <= 1 for value in difficulties):
                raise UserError(
                    f"{name}: 'difficulty' could be the IRT b or the share who answer rightly. "
                    "Name it irt_b, or name it p_value and the discrimination item_total."
                )
            fields["irt_b"] = fields.pop("difficulty")
    if "D" in fields:
        # In a header that is all capitals, only the values tell the metric from d.
        capitals = "d" not in fields and not any(map(str.islower, columns.header))
        is_d = capitals and ("slope" in fields or max(values(fields["D"]), default=1) <= 1)
        _rename(fields, "D", "d" if is_d else "irt_scale", name)
    if "d" in fields:
        if ("slope" in fields) == ("irt_b" in fields):
            raise UserError(f"{name}: 'd' could be an intercept or an upper asymptote. Name it intercept or irt_d.")
        _rename(fields, "d", "intercept" if "slope" in fields else "irt_d", name)
    if fields.keys() >= {"irt_a", "slope"} or fields.keys() >= {"irt_b", "intercept"}:
        raise UserError(f"{name} gives its curves in two ways. Keep either a and b, or the slope and the intercept.")
    return replace(columns, fields=fields)


def _rename(fields: dict[str, int], old: str, new: str, name: str) -> None:
    if new in fields:
        raise UserError(f"{name} has both a column '{old}' and another for {new}. Remove one.")
    fields[new] = fields.pop(old)


def numbers_of_row(row: Mapping[str, str]) -> dict[str, Any]:
    """The numeric fields of Item that this row gives."""
    known = {field: _bounded(field, cell) for field, cell in row.items() if field in _BOUNDS and _given(cell)}
    fields: dict[str, Any] = {name: known.get(name) for name in ("p_value", "item_total", "local_discrimination")}
    fields |= {name: known.get(f"irt_{name}") for name in ("se_a", "se_b", "se_c")}
    for name in ("stratum", "position", "answer_count"):
        if name in known and not known[name].is_integer():
            raise Faulty(f"Its {name} must be a whole number, not '{row[name]}'.")
        fields[name] = int(known[name]) if name in known else None
    fields["answers"] = fields.pop("answer_count")
    fields["evidence"] = _evidence(row.get("evidence", ""))
    if steps := row.get("steps_down"):
        if not re.fullmatch(r"[0-9]{1,3}([\s,;|]+[0-9]{1,3})*", steps):
            raise Faulty(f"Its steps_down must be one whole number an option, such as '1 2 0 3', not '{steps}'.")
        fields["steps_down"] = tuple(map(int, re.findall("[0-9]+", steps)))
    return fields | _curve(known)


def _evidence(cell: str) -> tuple[float, ...]:
    try:
        values = tuple(map(float, cell.split())) if _given(cell) else ()
    except ValueError:
        values = (math.nan,)
    if not all(map(math.isfinite, values)):
        raise Faulty("Its evidence is not as tailorcat saved it. Empty the cell, or give --column 'evidence='.")
    return values


def _curve(known: Mapping[str, float]) -> dict[str, float | None]:
    a, b = known.get("irt_a", known.get("slope")), known.get("irt_b")
    slope = 1.0 if a is None else a
    if abs(slope) < 1e-9:
        raise Faulty("Its discrimination is 0, so it measures nothing. Correct it or remove the item.")
    if known.get("irt_c", 0) >= known.get("irt_d", 1):
        raise Faulty("Its lower asymptote (c) must be below its upper asymptote (d).")
    if "intercept" in known:  # slope * theta + intercept = slope * (theta - b)
        b = -known["intercept"] / slope
    if "irt_scale" in known and (a, b) != (None, None):
        a = slope * known["irt_scale"]
    return {"a": a, "b": b, "c": known.get("irt_c"), "d": known.get("irt_d")}


def _given(cell: str) -> bool:
    return cell.lower() not in NOT_KNOWN


def _number(cell: str) -> float | None:
    """No parameter is in the thousands, so a comma is a decimal mark."""
    value = parse_number(cell.strip().removesuffix("%"), decimal_comma=True)
    return None if value is None else float(value / 100 if "%" in cell else value)


def _bounded(field: str, cell: str) -> float:
    value, (low, high) = _number(cell), _BOUNDS[field]
    if value is None or not low <= value <= high:
        bounds = "" if value is None else f" from {low:,.0f} to {high:,.0f}"
        raise Faulty(f"Its {field} must be a number{bounds}, not '{cell}'.")
    return value
