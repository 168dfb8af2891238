"""The statements that every answer runs, written out once.

The ORM builds its SQL anew at each call, which took over half of an answer's time. Columns and their conversions
still come from the models, and the SQL is standard.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model

from tailorcat.server.models import Answer, Attempt, Step, Test

Row = TypeVar("Row", bound=Model)


def latest_step(attempt_id: int) -> Step | None:
    """With its attempt and test."""
    found = _fetch(_latest_sql(), attempt_id)
    if not found:
        return None
    values = iter(found[0])
    step, attempt, test = _built(Step, values), _built(Attempt, values), _built(Test, values)
    step.attempt, attempt.test = attempt, test
    return step


def marks_so_far(attempt_id: int) -> Sequence[tuple[int, int, int]]:
    """The place, the mark that counts and the option of each answer, in order."""
    sql = f'SELECT "place", "counted", "option" FROM {Answer._meta.db_table} WHERE attempt_id = %s ORDER BY "number"'
    return _fetch(sql, attempt_id)


def insert(row: Answer | Step) -> None:
    connection, (sql, fields) = connections[DEFAULT_DB_ALIAS], _insertion(type(row))
    returns = connection.features.can_return_columns_from_insert  # SQLite does from 3.35.
    values = [field.get_db_prep_save(getattr(row, field.attname), connection) for field in fields]
    with connection.cursor() as cursor:
        cursor.execute(f"{sql} RETURNING id" if returns else sql, values)
        row.pk = cursor.fetchone()[0] if returns else cursor.lastrowid


def _fetch(sql: str, attempt_id: int) -> Sequence[Any]:
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(sql, [attempt_id])
        rows: Sequence[Any] = cursor.fetchall()
    return rows


@cache
def _latest_sql() -> str:
    metas: dict[str, Any] = {"s": Step._meta, "a": Attempt._meta, "t": Test._meta}
    columns = ", ".join(f'{alias}."{field.column}"' for alias, meta in metas.items() for field in meta.concrete_fields)
    step, attempt, test = (f"{meta.db_table} {alias}" for alias, meta in metas.items())
    return (
        f"SELECT {columns} FROM {step} JOIN {attempt} ON a.id = s.attempt_id JOIN {test} ON t.id = a.test_id "
        'WHERE s.attempt_id = %s ORDER BY s."number" DESC LIMIT 1'
    )


@cache
def _insertion(model: type[Model]) -> tuple[str, list[Any]]:
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    return f'INSERT INTO "{model._meta.db_table}" ({columns}) VALUES ({", ".join(["%s"] * len(fields))})', fields


@cache
def _converters(model: type[Model]) -> list[tuple[Any, list[Any]]]:
    """Each column, and what turns the database's value into the field's."""
    connection = connections[DEFAULT_DB_ALIAS]
    columns = [field.get_col(model._meta.db_table) for field in model._meta.concrete_fields]
    return [(each, connection.ops.get_db_converters(each) + each.get_db_converters(connection)) for each in columns]


def _built(model: type[Row], values: Iterator[Any]) -> Row:
    """Takes only as many values as the model has columns."""
    connection, taken = connections[DEFAULT_DB_ALIAS], []
    for column, converters in _converters(model):
        value = next(values)
        for convert in converters:
            value = convert(value, column, connection)
        taken.append(value)
    return model.from_db(DEFAULT_DB_ALIAS, (), taken)
