import threading
import time
from datetime import timedelta

import classroom
import pytest
from django.utils import timezone
from lti_school import quietly, school, serving  # noqa: F401
from teacher import Teacher

from tailorcat.server.lti import fetching, origins, outbox, sending, working
from tailorcat.server.lti.models import Grade, Link
from tailorcat.server.models import Test
from tailorcat.server.services import amending, people, releases, rulings

# ruff: noqa: F811
pytestmark = quietly


def settled(school, test):
    """The platform's grades, once the worker has refitted and sent."""
    releases.standings_of(Test.objects.get(pk=test.pk))
    school.send()
    return school.grades()


def percent(attempt):
    found = releases.standings_of(Test.objects.get(pk=attempt.test_id)).of_attempt(attempt.pk)
    return pytest.approx(found.percent, abs=0.01)


def test_grades_follow_closing_accepting_rescoring_and_voiding(school, monkeypatch):
    monkeypatch.setattr(outbox, "AT_ONCE", 1)
    test, author = classroom.published(), classroom.author()
    first, unfinished = school.sit("1", test), school.sit("2", test, answers=2)
    assert settled(school, test) == {"1": percent(first)}
    assert "Provisional" in school.received[0]["comment"] and school.received[0]["scoreMaximum"] == 100
    third = school.sit("3", test, lambda place: True)
    settled(school, test)
    assert [score["userId"] for score in school.received] == ["1", "3"]
    releases.close(test, author)
    assert settled(school, test) == {"1": percent(first), "3": percent(third)}
    assert "comment" not in school.received[-1]
    assert school.book["a", "1"]["submission"]["submittedAt"][:23] == first.finished_at.isoformat()[:23]
    people.accept(unfinished, author)
    assert settled(school, test)["2"] == percent(unfinished)
    people.accept(unfinished, author, False)
    before = settled(school, test)
    amending.withdraw(test, first.answers.first().place, author)
    assert settled(school, test) == {"1": percent(first), "2": None, "3": percent(third)} != before
    rulings.void(first, author, "copied", reissue=False)
    assert settled(school, test)["1"] is None
    count = len(school.received)
    settled(school, test)
    assert len(school.received) == count


def test_a_reissued_attempt_replaces_the_grade_in_every_course(school):
    test = classroom.published()
    first = school.sit("1", test, lambda place: False)
    school.seat("1", test, link="b")
    settled(school, test)
    again = rulings.void(first, classroom.author(), "ill", reissue=True)
    assert settled(school, test) == {"1": None}
    second = classroom.take(again).attempt
    assert settled(school, test) == {"1": percent(second)} == school.grades("b")


def test_no_grade_comes_from_a_fit_made_before_the_last_answer(school):
    test = classroom.published()
    attempt = school.sit("1", test, answers=4)
    settled(school, test)
    classroom.take(attempt.examinee)
    school.send()
    assert school.grades() == {}
    assert settled(school, test) == {"1": percent(attempt)}


def test_practice_sends_nothing_and_a_hidden_percent_waits_for_closing(school):
    practice, hidden = classroom.published(mode="practice"), classroom.published(shows="nothing")
    school.sit("1", practice, link="b")
    attempt = school.sit("1", hidden)
    releases.close(practice, None)
    settled(school, hidden)
    assert school.received == []
    releases.close(hidden, None)
    assert settled(school, hidden) == {"1": percent(attempt)}


def test_a_grade_waits_for_its_column(school):
    test = classroom.published()
    attempt = school.sit("1", test, graded=False)
    assert settled(school, test) == {}
    assert "no column" in Teacher().visit("lti_platform", school.platform.pk).text
    school.launch("2", test)
    assert settled(school, test) == {"1": percent(attempt)}


def test_a_refused_grade_is_shown_and_tried_again_ever_later(school):
    test = classroom.published()
    attempt = school.sit("1", test)
    school.before_score = lambda: (503, "a private page", {})
    for seconds in 10, 20, 40:
        settled(school, test)
        school.send()
        assert (Grade.objects.get().due - timezone.now()).total_seconds() == pytest.approx(seconds, abs=4)
        Grade.objects.update(due=timezone.now())
    assert "1 grade not sent" in Teacher().visit("lti_platforms").text
    teacher = Teacher().visit("lti_link", Link.objects.get().pk)
    assert "HTTP 503" in teacher.text and "private" not in teacher.text
    school.before_score = lambda: None
    school.send()
    teacher.press("Send the grades again")
    assert settled(school, test) == {"1": percent(attempt)} and len(school.received) == 2


def test_a_token_that_is_not_one_is_reported_without_its_body(school):
    test = classroom.published()
    school.sit("1", test)
    school.get_access_token = lambda form: "a private page"
    assert settled(school, test) == {}
    assert Grade.objects.get().problem == "The platform’s access token address did not give a token."


def test_a_change_during_a_sending_goes_after_it_even_if_the_sender_dies(school):
    test = classroom.published()
    attempt = school.sit("1", test)
    releases.standings_of(test)
    stale = outbox.marks()[test.pk]
    outbox.gather(test.pk, stale)
    in_flight = sending._claim(Grade.objects.get().pk)
    rulings.void(attempt, classroom.author(), "copied", reissue=False)
    assert not outbox.gather(test.pk, stale)
    school.send()
    assert school.received == []
    sending._settle(in_flight, "")
    dead = sending._claim(in_flight.pk)
    assert dead.percent is None
    Grade.objects.update(held_until=timezone.now() - timedelta(seconds=1))
    school.send()
    with fetching.Guarded() as session:
        assert "409" in sending._post(in_flight, sending._token(school.platform, session), session)
    assert school.grades() == {"1": None}


@pytest.mark.django_db(transaction=True)
def test_a_tick_does_not_wait_for_the_platform(school):
    test, arrived, go_on = classroom.published(), threading.Event(), threading.Event()
    attempt = school.sit("1", test)
    expected = percent(attempt)
    school.before_score = lambda: arrived.set() or (go_on.wait(20) and None)
    courier = working.Courier()
    courier.tick()
    assert arrived.wait(20)
    courier.round()
    school.sit("2", test, answers=1)  # No transaction is open meanwhile.
    assert school.received == []
    go_on.set()
    for thread in courier.threads.values():
        thread.join()
    assert school.grades() == {"1": expected} and len(school.received) == 1


@pytest.mark.parametrize(
    ("address", "served", "origin"),
    [
        ("https://School.example:8443/a?b=c", "https://t.example", "https://school.example:8443"),
        ("http://[::1]:81/a", "http://localhost:8000", "http://[::1]:81"),
        ("http://127.0.0.1:81", "https://t.example", ""),
        ("http://school.example", "http://127.0.0.1", ""),
        ("http://localhost.school.example", "http://127.0.0.1", ""),
        ("http://localhost\\@school.example", "http://127.0.0.1", ""),
        ("https://name@school.example", "https://t.example", ""),
        ("https://*.example", "https://t.example", ""),
        ("https://[:::]", "https://t.example", ""),
        ("javascript:x", "https://t.example", ""),
    ],
)
def test_which_addresses_may_be_used(address, served, origin, settings):
    settings.PUBLIC_URL = served
    assert origins.origin_of(address) == origin


def test_a_fetch_is_bounded_and_follows_no_redirect(settings, monkeypatch):
    asked = []

    def answer(request):
        asked.append(request.path)
        if request.path != "/slow":
            return {"/moved": (302, "", {"Location": "/there"}), "/long": (200, "x" * 300_000, {})}[request.path]
        request.wfile.write(b"HTTP/1.0 200 OK\r\nSlow: ")
        for _ in range(40):
            request.wfile.write(b"x")
            time.sleep(0.05)
        return None

    settings.PUBLIC_URL = "http://localhost"
    with serving(answer) as url, fetching.Guarded() as session:
        for path, said in ("/moved", "redirected"), ("/long", "too long"), ("/slow", "in time"):
            monkeypatch.setattr(fetching, "SECONDS", 0.3 if path == "/slow" else 8)
            with pytest.raises(fetching.Unreachable, match=said):
                session.get(url + path)
        settings.PUBLIC_URL = "https://t.example"
        with pytest.raises(fetching.Unreachable, match="https"):
            session.get(url + "/plain")
    assert asked == ["/moved", "/long", "/slow"]
