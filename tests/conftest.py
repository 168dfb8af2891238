import os
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["browsing"]

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data that cannot be copied into the project."""
    if not SHARED.is_dir():
        pytest.skip("the ../shared folder of public data is absent")
    return SHARED


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"A skip fails in CI: {report.longrepr}"
    return report
