"""Reading a bank."""

import csv
from pathlib import Path
from typing import Any

from tailorcat.bank import Bank, Item
from tailorcat.content import Option, Question, Text


def read_bank(source: Any = None, **options: Any) -> Bank:
    """Read a bank from a clean CSV file; None is the bundled vocabulary bank."""
    if isinstance(source, Bank):
        return source
    path = Path(__file__).parents[1] / "data" / "vocabulary.csv" if source is None else Path(source)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return Bank(tuple(map(_item, csv.DictReader(file))), path.name)


def _item(row: dict[str, str]) -> Item:
    known: dict[str, Any] = {name: int(row[name]) for name in ("stratum", "position") if row.get(name)}
    known |= {name: float(row[name]) for name in ("p_value", "item_total") if row.get(name)}
    if "text" in row:
        options = tuple(Option(Text(row[letter]), letter == row["answer"]) for letter in "ABCDE" if row.get(letter))
        feedback = Text(row["feedback"]) if row.get("feedback") else None
        known["question"] = Question("single_choice", Text(row["text"]), options, feedback=feedback)
    else:
        known |= {name: float(row[name]) for name in "abcd" if row.get(name)}
        if row.get("D"):
            known["a"] *= float(row["D"])
    if row.get("difficulty"):
        known |= {"difficulty": row["difficulty"], "level": float(row["difficulty"])}
    return Item(row["item"], topic=row.get("topic") or row.get("group") or "", **known)
