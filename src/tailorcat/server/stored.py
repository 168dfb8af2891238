"""An item as stored JSON. Fields that a record lacks take their defaults, so that old records keep opening."""

from typing import Any

from tailorcat.bank import Item
from tailorcat.content import Option, Question, Span, Text, Unit
from tailorcat.results import plain


def item_to_json(item: Item) -> dict[str, Any]:
    found: dict[str, Any] = _json(item)
    if item.question:
        # JSON has no infinity; `plain` made an open end null.
        found["question"]["spans"] = [[each["low"], each["high"]] for each in found["question"]["spans"]]
    return {name: value for name, value in found.items() if value not in (None, "", [])}


def _json(value: Any) -> Any:
    """As `plain(asdict(value))`, whose copying would be most of the time that a large upload takes."""
    if value is None or type(value) in (str, bool):
        return value
    if isinstance(value, tuple):
        return [_json(each) for each in value]
    if names := getattr(value, "__dataclass_fields__", None):
        return {name: _json(getattr(value, name)) for name in names}
    return plain(value)


def with_tuples(data: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in data.items()}


def item_from_json(data: dict[str, Any]) -> Item:
    fields = with_tuples(data)
    if "question" in data:
        fields["question"] = _question(data["question"])
    return Item(**fields)


def _text(data: dict[str, Any] | None) -> Text | None:
    return None if data is None else Text(**data)


def _question(data: dict[str, Any]) -> Question:
    options = (
        Option(**each | {name: _text(each.get(name)) for name in ("text", "feedback")}) for each in data["options"]
    )
    spans = (
        Span(float("-inf") if low is None else low, float("inf") if high is None else high)
        for low, high in data["spans"]
    )
    parts: dict[str, Any] = {
        "options": tuple(options),
        "accepted": tuple(data["accepted"]),
        "spans": tuple(spans),
        "units": tuple(Unit(**each) for each in data["units"]),
        **{name: _text(data.get(name)) for name in ("text", "feedback", "passage")},
    }
    return Question(**data | parts)
