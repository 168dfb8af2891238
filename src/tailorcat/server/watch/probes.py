"""What a load balancer asks."""

from collections.abc import Callable
from functools import cache
from typing import TypeVar

from django.db import Error, connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.http import HttpRequest, HttpResponse

T = TypeVar("T")


def plain(text: str, status: int = 200) -> HttpResponse:
    return HttpResponse(text + "\n", "text/plain; charset=utf-8", status, headers={"Cache-Control": "no-store"})


def asking(query: Callable[[], T]) -> T | None:
    """None if the database fails. It is asked twice, since a kept connection may date from before its restart."""
    for _ in range(2):
        try:
            return query()
        except Error:
            connection.close()
    return None


def health(request: HttpRequest) -> HttpResponse:
    """The database is left alone: restarting a server would not cure it."""
    return plain("ok")


def readiness(request: HttpRequest) -> HttpResponse:
    applied = asking(lambda: set(MigrationRecorder(connection).migration_qs.values_list("app", "name")))
    if applied is None:
        return plain("The database does not answer, or is empty.", 503)
    return plain("ok") if applied >= _needed() else plain("The database is not migrated.", 503)


@cache
def _needed() -> set[tuple[str, str]]:
    return set(MigrationLoader(None).graph.leaf_nodes())
