"""Columns that keep and return the same values on SQLite and on PostgreSQL."""

import json
from typing import TYPE_CHECKING, Any

from django.db import models
from django.db.models.functions import Cast, Replace

if TYPE_CHECKING:
    _Characters = models.CharField[str, str]
else:
    _Characters = models.CharField


class Document(models.JSONField):
    """JSON, stored as its text. PostgreSQL's jsonb would reorder keys, rewrite numbers and refuse NUL."""

    def db_type(self, connection: Any) -> str:
        return "text"

    def get_db_prep_value(self, value: Any, connection: Any, prepared: bool = False) -> str:
        return json.dumps(value)

    def get_transform(self, name: str) -> Any:
        key: Any = super().get_transform(name)
        return lambda column: key(searchable(column))


def searchable(column: Any) -> Cast:
    """A Document as the database's own JSON. Filters do this by themselves, but KT needs it as an alias."""
    without_nul = Replace(column, models.Value(r"\u0000"), models.Value(r"\ufffd"), output_field=models.TextField())
    return Cast(without_nul, models.JSONField())


class Words(_Characters):
    """Users' text. `max_length` is for forms, as on SQLite. NUL, which PostgreSQL cannot hold, is dropped."""

    def db_type(self, connection: Any) -> str:
        return "text"

    def get_prep_value(self, value: Any) -> Any:
        text = super().get_prep_value(value)
        return text and text.replace("\0", "")
