"""Many rows changed at once. Through the ORM, building each row's SQL would keep every other writer waiting."""

from collections.abc import Mapping
from typing import Any

from django.db import connection
from django.db.models import Field, Model


def update_each(model: type[Model], name: str, values: Mapping[int, Any]) -> None:
    """Give one field of each row its own value, by primary key. Call it within `writing`."""
    field, quoted = model._meta.get_field(name), connection.ops.quote_name
    assert isinstance(field, Field)
    rows = [(field.get_db_prep_save(value, connection), pk) for pk, value in values.items()]
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {quoted(model._meta.db_table)} SET {quoted(name)} = %s WHERE id = %s", rows)
