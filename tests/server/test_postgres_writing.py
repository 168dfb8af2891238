"""Writers on PostgreSQL. A thread with a connection of its own, and without this process's lock, is another server."""

import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from datetime import timedelta
from urllib.parse import urlencode

import classroom
import pupils
import pytest
from django.core.handlers.wsgi import WSGIHandler
from django.db import connection
from django.test import RequestFactory
from running import until

from tailorcat.server.convoy import Convoy
from tailorcat.server.models import Act, Answer, Entry, Examinee, Step, Test
from tailorcat.server.services import attempts, lease, people
from tailorcat.server.services import writing as writing_module
from tailorcat.server.services.cohorts import Cohort
from tailorcat.server.services.engines import engine_of
from tailorcat.server.services.writing import MustGoAlone, writing, writing_together

pytestmark = pytest.mark.django_db(transaction=True)
postgres_only = pytest.mark.postgres_only


@pytest.fixture
def elsewhere(monkeypatch):
    """Starts a function on another server, and gives its future."""
    monkeypatch.setattr(writing_module, "_ONE_WRITER", nullcontext())

    def run(work):
        try:
            return work()
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as threads:
        yield lambda work: threads.submit(run, work)


@contextmanager
def held(elsewhere, about, work=lambda: None):
    """Another server has done `work`, and commits when this block ends."""
    inside, leave = threading.Event(), threading.Event()

    def hold():
        with writing(about):
            work()
            inside.set()
            leave.wait(30)

    holder = elsewhere(hold)
    try:
        assert inside.wait(30), holder.result()
        yield
    finally:
        leave.set()
    holder.result()


def someone_waits():
    with connection.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM pg_locks WHERE NOT granted")
        return cursor.fetchone()[0] > 0


def write(about):
    with writing(about):
        pass


def started(test, name):
    return attempts.begin(people.enrol(test, [people.Person(name)])[0]).attempt.pk


@postgres_only
@pytest.mark.parametrize(
    ("first", "second", "waits"),
    [("a", "b", False), ("a", "a", True), ("a", "", True), ("", "a", True), ("", "", True)],
)
def test_only_writers_about_different_people_overlap(elsewhere, first, second, waits):
    with held(elsewhere, first):
        other = elsewhere(lambda: write(second))
        until(lambda: other.done() or someone_waits())
        assert other.done() != waits
    other.result()


def test_a_shared_hold_is_never_made_sole():
    with writing("a"), pytest.raises(RuntimeError, match="deadlock"):
        write("")


@postgres_only
def test_a_transaction_for_several_people_never_waits(elsewhere):
    with held(elsewhere, "b"), writing_together():
        write("a")
        for about in "b", "":
            with pytest.raises(MustGoAlone):
                write(about)


@postgres_only
def test_a_convoy_that_meets_another_server_lets_go_and_stores_each_answer_once(elsewhere):
    test, jobs, factory = classroom.published(), [], RequestFactory()
    for pupil in (pupils.started(test, name) for name in "ab"):
        address, hidden = pupil.form("answer")
        body, factory.cookies = urlencode(hidden | {"option": 0}).encode(), pupil.client.cookies
        request = factory.generic("POST", address, body, "application/x-www-form-urlencoded", headers=pupils.SCRIPT)
        jobs.append((request.environ, body, Future()))
    second = test.attempts.get(examinee__name="b").pk
    with held(elsewhere, f"attempt {second}", lambda: attempts.answer(second, 0, [0])):
        convoy = elsewhere(lambda: Convoy(WSGIHandler()).serve_all(jobs))
        until(someone_waits)
        assert jobs[0][2].done()
    convoy.result()
    assert [b"Question 2 of" in reply.result().content for *_, reply in jobs] == [True, True]
    assert Answer.objects.count() == 2


@postgres_only
def test_an_answer_that_commits_after_a_later_one_is_not_missed(elsewhere):
    test = classroom.published()
    slow, quick = started(test, "slow"), started(test, "quick")
    cohort = Cohort(test, engine_of(test))
    with held(elsewhere, f"attempt {slow}", lambda: attempts.answer(slow, 0, [0])):
        attempts.answer(quick, 0, [0])
        reading = elsewhere(cohort.catch_up)
        time.sleep(0.2)
    reading.result()
    cohort.catch_up()
    assert list(cohort.rows) == [slow, quick]


@postgres_only
def test_servers_count_exposure_together(elsewhere):
    test = classroom.published(classroom.bank(30), {"length": 4, "max_exposure": 0.5})
    classroom.sit(test, "first")
    for sitting in [elsewhere(lambda n=n: classroom.sit(test, f"pupil {n}")) for n in range(6)]:
        sitting.result()
    assert Test.objects.get().starts == 7
    assert sum(Entry.objects.values_list("shown", flat=True)) == Step.objects.count() == 28


def test_what_is_stored_comes_back_the_same_on_either_database():
    test, detail = classroom.published(), {"zebra": 1e22, "a": "nul \0, and \\u0000", "attempt": 7}
    Act.objects.create(test=test, kind="odd", detail=detail)
    assert repr(Act.objects.get(detail__attempt=7).detail) == repr(detail)
    Examinee.objects.create(test=test, name="ß\0" * 300)
    assert Examinee.objects.get().name == "ß" * 300


def test_a_fit_that_outlasts_the_lease_keeps_it_and_a_dead_worker_loses_it(monkeypatch):
    monkeypatch.setattr(lease, "LEASE", timedelta(seconds=1))
    first, second = lease.Claim("first"), lease.Claim("second")
    assert first.holds()
    with first.kept():
        time.sleep(1.3)
        assert not second.holds()
    until(second.holds)
    assert not first.holds()
