import pytest
from faults.run import Size, failures_in, run
from running import linux


@linux
@pytest.mark.parametrize(("database", "restarts"), [("sqlite", 0), ("postgres", 1)])
def test_no_answer_is_lost_or_doubled_while_servers_are_killed(database, restarts, tmp_path):
    """Killing the whole server restarts SQLite already."""
    size = Size(people=40, length=8, items=30, kills=3, restarts=restarts, seconds=120)
    report = run(database, tmp_path, size)
    assert failures_in(report) == [], report
    assert report["answers acknowledged"] == report["answers stored"] == size.people * size.length
