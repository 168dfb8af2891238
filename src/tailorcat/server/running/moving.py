"""Moving a data folder to PostgreSQL. It works from a copy, and in one transaction: all arrives, or nothing."""

import os
import sqlite3
import tempfile
from pathlib import Path
from typing import Any

from tailorcat.errors import UserError, listed
from tailorcat.server.running.backups import unpack
from tailorcat.server.running.database import Database, establish, store_for
from tailorcat.server.running.folder import Busy, Folder
from tailorcat.server.running.processes import migrate, point_at


def move(folder: Folder) -> tuple[str, dict[str, int]]:
    """Returns the database's name, and the number of rows in each table."""
    if not isinstance(target := store_for(folder), Database):
        raise UserError("Set DATABASE_URL to an empty PostgreSQL database: postgres://USER:PASSWORD@HOST:5432/NAME.")
    folder.require_data()
    try:
        with folder.serving(), target.preparing(), tempfile.TemporaryDirectory() as scratch:
            if target.tables():
                raise UserError(f"There are tables in {target.name} already. Name an empty database in DATABASE_URL.")
            unpack(folder.path, Path(scratch))
            return target.name, _fill(target, Folder(scratch), folder)
    except Busy:
        raise UserError(f"A server is using {folder.name}. Stop it first, so that no answer is left behind.") from None
    except (OSError, sqlite3.Error) as error:
        raise UserError(f"Cannot copy {folder.name}: {error}. Nothing was changed.") from None


def _fill(target: Database, copy: Folder, folder: Folder) -> dict[str, int]:
    import django
    import psycopg
    from django.apps import apps
    from django.db import Error, connection, connections, transaction

    point_at(copy)
    os.environ["TAILORCAT_MOVING"] = "yes"
    django.setup()
    models = {each._meta.db_table: each for each in apps.get_models(include_auto_created=True) if not each._meta.proxy}
    try:
        migrate(folder.name, "source")
        if unknown := set(connections["source"].introspection.table_names()) - {"django_migrations", *models}:
            raise UserError(
                f"{folder.name} has tables that this installation lacks: {listed(sorted(unknown))}. "
                "Install the same extras, such as lti."
            )
        del models["tailorcat_lease"]
        with transaction.atomic():
            # Reading a large table keeps this transaction waiting.
            connection.connection.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
            address = folder.address.read_text("utf-8").strip() if folder.address.exists() else ""
            establish(connection.connection, copy.secret.read_text("utf-8").strip(), address)
            migrate(target.name)
            counts = {table: _copy_rows(model) for table, model in models.items()}
            connection.connection.execute(f"ANALYZE {', '.join(map(connection.ops.quote_name, models))}")
    except (Error, psycopg.Error) as error:
        reason = str(error).partition("\n")[0]
        raise UserError(f"Cannot move {folder.name} to {target.name}: {reason}. Nothing was changed.") from None
    finally:
        connections.close_all()
    return counts


def _copy_rows(model: Any) -> int:
    """By COPY, which is quick, and unlike saving it leaves fields such as `auto_now` as they were."""
    from django.db import connections

    target, fields = connections["default"], model._meta.local_concrete_fields
    table, key = model._meta.db_table, model._meta.pk.column
    quoted, columns = target.ops.quote_name(table), ", ".join(target.ops.quote_name(each.column) for each in fields)
    rows = model._base_manager.using("source").order_by("pk").values_list(*(each.attname for each in fields))
    with target.connection.cursor() as cursor, connections["source"].cursor() as source:
        with cursor.copy(f"COPY {quoted} ({columns}) FROM STDIN") as copy:
            for row in rows.iterator(20):  # A row can hold a whole recording.
                copy.write_row([each.get_db_prep_save(value, target) for each, value in zip(fields, row, strict=True)])
        count: int = cursor.rowcount
        # Past the ids of deleted rows too, since acts and cookies may still name them.
        for (last,) in source.execute("SELECT seq FROM sqlite_sequence WHERE name = %s AND seq > 0", [table]):
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", (quoted, key, last))
    return count
