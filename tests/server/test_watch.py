import io
import json
import logging
import sqlite3
from datetime import timedelta

import classroom
import pytest
from django.db import OperationalError, connection
from django.db.migrations.recorder import MigrationRecorder
from django.test import Client
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from tailorcat.errors import UserError
from tailorcat.server.models import Answer
from tailorcat.server.services import accounts, amending, attempts, people, releases
from tailorcat.server.watch import settings as watch
from tailorcat.server.watch.logs import JsonLines

pytestmark = pytest.mark.django_db(transaction=True)
TOKEN = {"Authorization": "Bearer a-long-token"}


def broken(execute, *_):
    raise OperationalError("the database has gone")


@pytest.mark.parametrize("path", ["/healthz", "/readyz"])
def test_a_probe_needs_neither_the_right_host_nor_https(client, settings, path):
    settings.SECURE_SSL_REDIRECT = True
    for method in client.get, client.head, client.options:
        response = method(path, headers={"Host": "balancer.invalid"})
        assert (response.status_code, response["Cache-Control"]) == (200, "no-store")
    assert client.get("/login/").status_code == 301


def test_without_its_database_a_server_is_healthy_but_not_ready(client):
    with connection.execute_wrapper(broken):
        assert [client.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 503]
    assert client.get("/readyz").status_code == 200


def test_a_connection_that_died_is_replaced_before_giving_up(client):
    client.get("/readyz")
    connection.connection.close()
    assert client.get("/readyz").status_code == 200


def test_a_server_is_not_ready_until_it_is_migrated(client):
    recorder = MigrationRecorder(connection)
    recorder.record_unapplied("tailorcat", "0001_initial")
    try:
        response = client.get("/readyz")
    finally:
        recorder.record_applied("tailorcat", "0001_initial")
    assert response.status_code == 503 and b"not migrated" in response.content


@pytest.fixture
def scrape(settings):
    settings.METRICS_TOKEN = "a-long-token"

    def read():
        families = text_string_to_metric_families(Client().get("/metrics", headers=TOKEN).text)
        return {" ".join((each.name, *each.labels.values())): each.value for f in families for each in f.samples}

    return read


def test_metrics_are_off_without_a_token(client):
    assert {client.get("/metrics", headers=sent).status_code for sent in ({}, {"Authorization": "Bearer "})} == {404}


@pytest.mark.parametrize("sent", ["", "Bearer", "Bearer a-long", "Bearer é", "Basic a-long-token"])
def test_metrics_need_the_token(scrape, client, sent):
    response = client.get("/metrics", headers={"Authorization": sent})
    assert response.status_code == 401 and b"tailorcat_" not in response.content


def test_requests_are_counted_by_route_and_visitors_cannot_add_series(scrape, client):
    test, before = classroom.published(), scrape()
    for number in range(3):
        client.get(f"/t/{test.slug}/")
        client.generic(f"ODD{number}", f"/nowhere/{number}")
    after = scrape()
    grown = {name: after[name] - before.get(name, 0) for name in after}
    assert grown["tailorcat_requests_total GET /t/<slug:slug>/ 200"] == 3
    assert grown["tailorcat_requests_total other unmatched 404"] == 3
    assert grown["tailorcat_request_seconds_count /t/<slug:slug>/"] == 3
    assert not [name for name in after if test.slug in name or "nowhere" in name or "ODD" in name]


def test_metrics_follow_answers_attempts_and_the_fit(scrape):
    test = classroom.published()
    classroom.sit(test, "Finished")
    first = Answer.objects.latest("pk").pk
    turn = classroom.sit(test, "Running", answers=2)
    Answer.objects.update(answered_at=timezone.now() - timedelta(seconds=100))
    found = scrape()
    assert found["tailorcat_answers_total"] >= first + 2
    assert (found["tailorcat_attempts_running"], found["tailorcat_refitter_up"]) == (1, 0)
    assert 100 <= found["tailorcat_refit_lag_seconds"] < 160

    releases.standings_of(test)
    assert scrape()["tailorcat_refit_lag_seconds"] == 0
    attempts.answer(turn.attempt.pk, 2, [0])
    assert 0 < scrape()["tailorcat_refit_lag_seconds"] < 60

    highest = scrape()["tailorcat_answers_total"]
    amending.delete_person(turn.attempt.examinee, classroom.author())
    assert scrape()["tailorcat_answers_total"] == highest


def test_an_authors_preview_is_not_lag(scrape):
    classroom.take(people.insert(classroom.published(), [people.Person("Author")], preview=True)[0], answers=2)
    found = scrape()
    assert (found["tailorcat_refit_lag_seconds"], found["tailorcat_attempts_running"]) == (0, 0)


def test_requests_are_still_reported_without_the_database(scrape):
    with connection.execute_wrapper(broken):
        found = scrape()
    assert found["tailorcat_database_up"] == 0 and "tailorcat_attempts_running" not in found


@pytest.fixture
def log(caplog):
    handler = logging.StreamHandler(io.StringIO())
    handler.setFormatter(JsonLines())
    caplog.set_level(logging.WARNING)
    caplog.set_level(logging.INFO, watch.REQUESTS)
    logging.root.addHandler(handler)
    yield handler.stream.getvalue
    logging.root.removeHandler(handler)


def test_logs_hold_no_name_code_answer_or_link_even_when_requests_fail(log, monkeypatch):
    test, client = classroom.published(), Client(raise_request_exception=False)
    code = people.code_of(people.enrol(test, [people.Person("Pupil Seventeen")])[0])
    link = "/setup/" + accounts.setup_link(classroom.author()).partition("/setup/")[2]

    def fail(*arguments):
        try:
            raise KeyError("Pupil Seventeen")
        except KeyError as error:
            raise ValueError(arguments) from error

    client.post(f"/t/{test.slug}/?code={code}", {"code": code})
    client.post(f"/t/{test.slug}/start")
    client.get(link + "mistyped")
    Client(enforce_csrf_checks=True).post(link, headers={"Referer": link})
    monkeypatch.setattr(attempts, "answer", fail)
    monkeypatch.setattr(accounts, "setting_up", fail)
    client.post(f"/t/{test.slug}/answer", {"step": 0, "typed": "photosynthesis"})
    client.get(link)
    logging.getLogger("some.library").error(f"Could not use {code}")
    logging.getLogger("tailorcat.anything").error("Test %d: %s", 7, code)
    mistaken = logging.makeLogRecord({"name": "tailorcat.anything", "msg": "No place for it", "args": (code,)})

    assert not [secret for secret in (code, "Seventeen", "photosyn", link.split("/")[3], test.slug) if secret in log()]
    lines = [json.loads(line) for line in log().splitlines()]
    assert [(line["route"], line["status"]) for line in lines if "ms" in line][-2:] == [
        ("/t/<slug:slug>/answer", 500),
        ("/setup/<int:pk>/<token>/", 500),
    ]
    failure = next(line for line in lines if "errors" in line)
    assert [error["type"] for error in failure["errors"]] == ["ValueError", "KeyError"]
    assert failure["errors"][0]["stack"][-2].startswith("tailorcat.server.examinee.answering:")
    assert lines[-1]["message"] == "Test 7: [hidden]"
    assert code not in JsonLines().format(mistaken)


def test_a_databases_failure_is_logged_by_its_code(log, tmp_path):
    with pytest.raises(sqlite3.OperationalError) as caught:
        sqlite3.connect(tmp_path)
    logging.getLogger("tailorcat.anything").error("The database failed: %s", caught.value)
    assert json.loads(log())["message"] == "The database failed: sqlite3.OperationalError (SQLITE_CANTOPEN)"


def test_requests_are_logged_only_when_asked_for(monkeypatch):
    def levels(value):
        monkeypatch.setenv("TAILORCAT_LOG", value)
        watch.configure(made := {"MIDDLEWARE": []})
        return made["LOGGING"]["root"]["level"], made["LOGGING"]["loggers"][watch.REQUESTS]["level"]

    assert (levels(""), levels("Requests")) == (("ERROR", "WARNING"), ("WARNING", "INFO"))
    with pytest.raises(UserError, match="errors, warnings or requests"):
        levels("all")
