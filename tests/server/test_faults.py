from django.db import connection
from faults.run import Size, failures_in, run
from running import linux

SHORT = Size(people=40, length=8, items=30, kills=3, restarts=1, seconds=120)


@linux
def test_no_answer_is_lost_or_doubled_while_servers_are_killed(tmp_path):
    """On the database that this run of the tests is for."""
    report = run("sqlite" if connection.vendor == "sqlite" else "postgres", tmp_path, SHORT)
    assert failures_in(report) == [], report
    assert report["answers acknowledged"] == report["answers stored"] == SHORT.people * SHORT.length
