"""Requests that share a transaction are acknowledged only if it holds."""

from concurrent.futures import Future
from urllib.parse import urlencode

import classroom
import pupils
import pytest
from django.core.handlers.wsgi import WSGIHandler
from django.db import OperationalError, connection
from django.test import RequestFactory

from tailorcat.server.convoy import Convoy
from tailorcat.server.models import Answer
from tailorcat.server.services import hot_queries

pytestmark = pytest.mark.django_db(transaction=True)


def job(pupil, **fields):
    address, hidden = pupil.form("answer")
    body, factory = urlencode(hidden | {"option": 0} | fields).encode(), RequestFactory()
    factory.cookies = pupil.client.cookies
    request = factory.generic("POST", address, body, "application/x-www-form-urlencoded", headers=pupils.SCRIPT)
    return request.environ, body, Future()


def served(jobs):
    Convoy(WSGIHandler()).serve_all(jobs)
    return [reply.result().status_code for *_, reply in jobs]


def test_each_gets_their_own_reply_and_a_double_click_counts_once():
    test = classroom.published()
    first, second = (pupils.started(test, name) for name in "ab")
    jobs = [job(first), job(first), job(second, option=99)]
    assert served(jobs) == [200] * 3
    assert [b"Question 2 of" in reply.result().content for *_, reply in jobs] == [True, True, False]
    assert Answer.objects.count() == 1


def test_nothing_is_acknowledged_that_a_later_failure_undid(monkeypatch):
    test = classroom.published()
    jobs = [job(pupils.started(test, name)) for name in "abc"]
    doomed, insert = test.attempts.get(examinee__name="b").pk, hot_queries.insert

    def on_a_full_disk(row):
        if row.attempt_id == doomed:
            connection.connection.rollback()
            raise OperationalError("database or disk is full")
        insert(row)

    monkeypatch.setattr(hot_queries, "insert", on_a_full_disk)
    assert served(jobs) == [200, 503, 200]
    assert sorted(Answer.objects.values_list("attempt__examinee__name", flat=True)) == ["a", "c"]
