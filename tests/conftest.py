import os
from pathlib import Path
from random import Random

import postgres
import pytest
from django.db import connections
from hypothesis import settings

# The tests run on every core already, and so do the servers and commands that they start.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

pytest_plugins = ["browsing"]

SHARED = Path(__file__).resolve().parents[2] / "shared"
ON_POSTGRES = os.environ.get("TEST_ON") == "postgres"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data that cannot be copied into the project."""
    if not SHARED.is_dir():
        pytest.skip("the ../shared folder of public data is absent")
    return SHARED


@pytest.fixture(scope="session")
def cluster():
    """PostgreSQL, shared by the tests that do not stop it."""
    with postgres.Cluster(fsync="off") as started:
        yield started


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request, django_db_modify_db_settings_parallel_suffix):
    if ON_POSTGRES:
        connections["default"].settings_dict.update(HOST="127.0.0.1", PORT=request.getfixturevalue("cluster").port)


@pytest.fixture(autouse=True)
def seeded_tests(request, monkeypatch):
    """A published test's draws follow from its seed and its attempts' ids, so both start alike for every test."""
    if not _uses_database(request.node):
        return
    marker = request.node.get_closest_marker("django_db")
    commits = {"live_server", "transactional_db"} & set(request.fixturenames) or (
        marker and marker.kwargs.get("transaction")
    )
    request.getfixturevalue("transactional_db" if commits else "db")
    monkeypatch.setattr("secrets.randbelow", Random(0).randrange)
    restart = "SELECT setval(pg_get_serial_sequence(%s, 'id'), 1, false)"
    with connections["default"].cursor() as cursor:
        cursor.execute(restart if ON_POSTGRES else "DELETE FROM sqlite_sequence WHERE name = %s", ["tailorcat_attempt"])


def _uses_database(item):
    return item.get_closest_marker("django_db") or {"db", "live_server", "transactional_db"} & set(item.fixturenames)


def pytest_configure(config):
    config.addinivalue_line("markers", "sqlite_only: left out when TEST_ON=postgres")
    config.addinivalue_line("markers", "postgres_only: left out unless TEST_ON=postgres")


def _belongs(item):
    """The run on PostgreSQL repeats only the tests that use Django's database, and none that needs a browser."""
    if not ON_POSTGRES:
        return not item.get_closest_marker("postgres_only")
    return _uses_database(item) and "browser" not in item.fixturenames and not item.get_closest_marker("sqlite_only")


def pytest_collection_modifyitems(config, items):
    config.hook.pytest_deselected(items=[item for item in items if not _belongs(item)])
    items[:] = filter(_belongs, items)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"A skip fails in CI: {report.longrepr}"
    return report
