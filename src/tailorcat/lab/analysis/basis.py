"""What every part of an analysis starts from."""

from dataclasses import dataclass
from typing import Any

from tailorcat.bank import Bank
from tailorcat.methods.plan import Plan
from tailorcat.models.curves import Curves
from tailorcat.responses import Responses
from tailorcat.results import plain


@dataclass(frozen=True, eq=False)
class Basis:
    responses: Responses
    """Its items are the bank's, in order."""
    bank: Bank
    curves: Curves
    """Fitted to these answers, on a scale where these people are N(0, 1)."""
    adaptive: bool
    """Whether who met which item depended on their answers, so that raw shares and totals mislead."""
    plan: Plan | None = None
    """The design that chose the items, where it is known."""


def records_of(columns: dict[str, Any]) -> list[dict[str, Any]]:
    """One record a row, as in the JSON."""
    return [dict(zip(columns, row, strict=True)) for row in zip(*plain(columns).values(), strict=True)]
