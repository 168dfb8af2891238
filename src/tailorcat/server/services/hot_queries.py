"""The statements that every examinee's requests run, written out once.

The ORM builds its SQL anew at each call, which took over half of an answer's time. Columns and their conversions
still come from the models, and the SQL is standard.
"""

from collections.abc import Sequence
from copy import copy
from functools import cache, lru_cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import JSONField, Model

from tailorcat.server.models import Answer, Attempt, Examinee, Step, Test

Row = TypeVar("Row", bound=Model)
_ALIASES: dict[str, Any] = {"a": Attempt, "e": Examinee, "s": Step, "t": Test}


def test_where(column: str, value: object) -> Test | None:
    found = _first("t", f'FROM {{t}} WHERE t."{column}" = %s', value)
    return found[0] if found else None


def examinee_with(slug: str, code_digest: str) -> Examinee | None:
    """With their test and, if they have started, their attempt."""
    joins = "FROM {t} JOIN {e} ON e.test_id = t.id LEFT JOIN {a} ON a.examinee_id = e.id"
    if not (found := _first("tea", f"{joins} WHERE t.slug = %s AND e.code_digest = %s", slug, code_digest)):
        return None
    test, examinee, attempt = found
    examinee.test = test
    Examinee.attempt.related.set_cached_value(examinee, attempt)  # Assigning None would not be remembered.
    if attempt:
        attempt.test, attempt.examinee = test, examinee
    return examinee  # type: ignore[no-any-return]


def attempt_id_of(examinee_id: int) -> int | None:
    found = fetch(f"SELECT id FROM {Attempt._meta.db_table} WHERE examinee_id = %s", examinee_id)
    return found[0][0] if found else None


def latest_step(attempt_id: int) -> Step | None:
    """With its attempt and test."""
    joins = "FROM {s} JOIN {a} ON a.id = s.attempt_id JOIN {t} ON t.id = a.test_id"
    if not (found := _first("sat", f'{joins} WHERE s.attempt_id = %s ORDER BY s."number" DESC', attempt_id)):
        return None
    step, attempt, test = found
    step.attempt, attempt.test = attempt, test
    return step  # type: ignore[no-any-return]


def marks_so_far(attempt_id: int) -> Sequence[tuple[int, int, int]]:
    """The place, the mark that counts and the option of each answer, in order."""
    sql = f'SELECT "place", "counted", "option" FROM {Answer._meta.db_table} WHERE attempt_id = %s ORDER BY "number"'
    return fetch(sql, attempt_id)


def insert(row: Model) -> None:
    connection, (sql, fields) = connections[DEFAULT_DB_ALIAS], _insertion(type(row))
    returns = connection.features.can_return_columns_from_insert  # SQLite does from 3.35.
    values = [getattr(row, field.attname) for field in fields]
    for place, (field, value) in enumerate(zip(fields, values, strict=True)):
        if type(value) is not int or isinstance(field, JSONField):
            values[place] = field.get_db_prep_save(value, connection)
    with connection.cursor() as cursor:
        cursor.execute(f"{sql} RETURNING id" if returns else sql, values)
        row.pk = cursor.fetchone()[0] if returns else cursor.lastrowid
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def fetch(sql: str, *values: object) -> Sequence[Any]:
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(sql, values)  # type: ignore[arg-type]
        rows: Sequence[Any] = cursor.fetchall()
    return rows


def _first(aliases: str, rest: str, *values: object) -> list[Any]:
    """An instance for each alias from the first row, None where an outer join found nothing; empty without a row."""
    rows, found, start = fetch(_selection(aliases, rest), *values), [], 0
    for model in map(_ALIASES.__getitem__, aliases if rows else ""):
        own = tuple(rows[0][start : start + len(model._meta.concrete_fields)])
        start += len(own)
        found.append(None if own[0] is None else copy(_test(own)) if model is Test else _built(model, own))
    return found


@cache
def _selection(aliases: str, rest: str) -> str:
    columns = (f'{alias}."{field.column}"' for alias in aliases for field in _ALIASES[alias]._meta.concrete_fields)
    tables = {alias: f"{model._meta.db_table} {alias}" for alias, model in _ALIASES.items()}
    return f"SELECT {', '.join(columns)} {rest.format(**tables)} LIMIT 1"


@cache
def _insertion(model: type[Model]) -> tuple[str, list[Any]]:
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    return f'INSERT INTO "{model._meta.db_table}" ({columns}) VALUES ({", ".join(["%s"] * len(fields))})', fields


@cache
def _converters(model: type[Model]) -> list[tuple[int, Any, Any]]:
    """What turns the database's values into the fields': a place in the row, its column, and a function."""
    connection = connections[DEFAULT_DB_ALIAS]
    columns = [field.get_col(model._meta.db_table) for field in model._meta.concrete_fields]
    return [
        (place, column, convert)
        for place, column in enumerate(columns)
        for convert in connection.ops.get_db_converters(column) + column.get_db_converters(connection)
    ]


def _built(model: type[Row], stored: tuple[Any, ...]) -> Row:
    connection, values = connections[DEFAULT_DB_ALIAS], list(stored)
    for place, column, convert in _converters(model):
        values[place] = convert(values[place], column, connection)
    return model.from_db(DEFAULT_DB_ALIAS, (), values)


@lru_cache(maxsize=64)
def _test(stored: tuple[Any, ...]) -> Test:
    """A whole class reads the same row."""
    return _built(Test, stored)
