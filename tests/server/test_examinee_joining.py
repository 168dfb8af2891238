from datetime import UTC, datetime, timedelta

import classroom
import pytest
from classroom import published
from django.http import HttpResponse
from django.test import Client
from django.utils import timezone
from pupils import Pupil, started

from tailorcat.server.examinee import guessing, joining
from tailorcat.server.examinee.identity import sign_in
from tailorcat.server.models import Answer, Attempt, Examinee, Failure, Test
from tailorcat.server.services import amending, people, releases
from tailorcat.server.services.people import Person, code_of

pytestmark = pytest.mark.django_db


def test_the_briefing_comes_before_the_clock():
    test = published(minutes=7.5, access="roster", roster=[Person("A"), Person("B", extra_time=100)])
    pupil = Pupil(test)
    assert not pupil.page.xpath("//input[@name='name']")
    pupil.coded(code_of(test.examinees.get(name="B")).lower().replace("-", " "))
    for words in ("5 questions", "15 minutes", "no going back", "Expect hard questions"):
        assert words in pupil.text
    assert "7 minutes 30 seconds" in Pupil(test).coded(code_of(test.examinees.get(name="A"))).text
    assert not Attempt.objects.exists()
    assert "Question 1 of 5" in pupil.start().text


def test_a_roster_test_takes_no_names():
    test = published(access="roster", roster=[Person("A")])
    pupil = Pupil(test)
    assert "Before you start" not in pupil.send(pupil.form("code"), name="A").text
    assert test.examinees.count() == 1


def test_anothers_name_does_not_open_their_attempt():
    test = published()
    first, second = started(test, "Same").choose(), Pupil(test).named("Same")
    assert "Before you start" in second.text and first.code != second.code


def test_a_form_sent_twice_makes_one_person_and_one_attempt():
    pupil = Pupil(published())
    form = pupil.form("name")
    pupil.send(form, name="Twice")
    del pupil.client.cookies["examinee"]  # The browser dropped the first reply when it sent the second request.
    start = pupil.send(form, name="Twice").form("start")
    pupil.send(start).send(start).send(form, name="Twice")
    assert (Examinee.objects.count(), Attempt.objects.count()) == (1, 1)


def test_the_next_person_at_a_computer_cannot_reach_the_last():
    pupil = Pupil(published())
    door = pupil.form("name")
    old_question = pupil.named("First").start().form("answer")
    assert "Not you?" in pupil.text
    pupil.visit("leave").send(pupil.form("leave"))
    assert "Before you start" in pupil.send(door, name="First").text
    pupil.start().send(old_question, option=0)
    assert Attempt.objects.count() == 2 and not Answer.objects.exists()


@pytest.mark.parametrize("name", ["   ", "x" * 201, "a\0b"])
def test_a_bad_name_is_asked_for_again(name):
    assert Pupil(published()).named(name).page.xpath("//*[@id='name-problem']")
    assert not Examinee.objects.exists()


def test_row_11_going_on_in_another_browser():
    test = published()
    first = started(test).choose().choose()
    second = Pupil(test).coded(first.code)
    assert second.options == first.options and "Question 3" in second.text
    second.finish()
    assert "You have finished" in first.visit().text
    assert (Examinee.objects.count(), Attempt.objects.get().answers.count()) == (1, 5)


def test_one_pupils_typos_lock_out_nobody_else():
    test = published()
    sitting, clumsy = started(test), Pupil(test)
    statuses = [clumsy.coded("WRONG").status for _ in range(14)]
    assert statuses == [200] * 10 + [429] * 4
    assert clumsy.coded(sitting.code).status == 429
    assert "Question 1" in Pupil(test).coded(sitting.code).text
    Failure.objects.update(at=timezone.now() - timedelta(minutes=2))
    assert "Question 1" in clumsy.coded(sitting.code).text


def test_fresh_cookies_do_not_escape_the_throttle_yet_the_class_gets_in(monkeypatch):
    def at(period):
        monkeypatch.setattr(guessing, "_period", lambda: period)

    at(1000)
    test = published()
    sitting, waiting = started(test), Pupil(test)
    at(1001)
    most = guessing.BY_ADDRESS.most
    assert [Pupil(test).coded("WRONG").status for _ in range(most + 1)] == [200] * most + [429]
    unlucky = Pupil(test)
    for forged in ("", "999", "999:signature", guessing.stamp(1)):
        assert unlucky.send(unlucky.form("code"), code=sitting.code, opened=forged).status == 429
    assert "Question 1" in waiting.coded("A TYPO").coded(sitting.code).text
    assert "Question 1" in Pupil(test, "192.0.2.7").coded(sitting.code).text
    at(1002)
    assert "Question 1" in unlucky.coded(sitting.code).text
    assert "Question 2" in sitting.choose().text


def test_the_cookie_is_guarded_and_good_for_one_test(settings):
    test, other = published(), published()
    settings.SESSION_COOKIE_SECURE = True
    pupil = started(test)
    cookie = pupil.client.cookies["examinee"]
    assert (cookie["path"], cookie["httponly"], cookie["secure"], cookie["samesite"]) == (pupil.here, True, True, "Lax")
    form, pupil.here = pupil.form("answer"), f"/t/{other.slug}/"
    assert "Your name" in pupil.send((pupil.here + "answer", form[1]), option=0).text
    pupil.client.cookies["examinee"] = cookie.value.replace(".", ".1", 1)
    assert "Your name" in pupil.send(form, option=0).text
    assert not Answer.objects.exists()


def test_an_id_given_out_again_after_a_restore_is_not_theirs():
    test = published()
    pupil = started(test)
    newcomer = people.enrol(test, [Person("Newcomer")])[0]
    Attempt.objects.update(examinee=newcomer, started_at=timezone.now())
    Examinee.objects.exclude(pk=newcomer.pk).delete()
    assert "Your name" in pupil.choose().text and not Answer.objects.exists()


def test_a_deleted_person_is_shown_the_door():
    pupil = started(published())
    amending.delete_person(Examinee.objects.get(), classroom.author())
    assert "Your name" in pupil.choose().text


def test_before_opening_and_after_closing():
    test = published()
    done, waiting, late = started(test).finish(), Pupil(test).named("Waiting"), Pupil(test)
    Test.objects.update(opens_at=timezone.now() + timedelta(days=1))
    assert "has not opened yet" in Pupil(test).text and "has not opened yet" in late.named("Early").text
    releases.close(test, None)
    assert "This test is closed" in waiting.start().text
    assert "Final" in Pupil(test).coded(done.code).text
    assert (Examinee.objects.count(), Attempt.objects.count()) == (2, 1)


def test_without_a_script_times_are_in_the_tests_zone():
    test = published()
    Test.objects.update(opens_at=datetime(2099, 1, 5, 0, 30, tzinfo=UTC), zone="Asia/Tokyo")
    assert "Jan. 5, 2099, 9:30 a.m. JST" in Pupil(test).text


def test_a_simulated_test_takes_only_previews_which_say_so_on_every_page():
    test = published(mode="simulated")
    pupil, elsewhere = Pupil(test), Pupil(published())
    token = elsewhere.form("name")[1]
    for fields in ({"name": "Real"}, {"code": code_of(people.enrol(test, [Person("Simulated")])[0])}):
        assert "simulated examinees only" in elsewhere.send((pupil.here, token), **fields).text
    assert test.examinees.count() == 1
    sign_in(response := HttpResponse(), people.previewer(test, classroom.author()))
    pupil.client.cookies.update(response.cookies)
    texts = [pupil.visit().text, pupil.start().text, pupil.finish().text, pupil.visit("leave").text]
    assert all("Preview." in text for text in texts) and "Your result" in texts[2]


@pytest.mark.parametrize(("option", "level"), [("1", 1), ("2", 3)])
def test_the_entry_question_sets_the_first_stratum(option, level):
    test = published(options={"method": "stradaptive", "entry_question": "How long? | A year=1 | Longer=3"})
    pupil = Pupil(test).named("P")
    assert pupil.options == ["A year", "Longer"] and "At most 5 questions" in pupil.text
    assert "Choose one option" in pupil.start(entry="3").text and not Attempt.objects.exists()
    pupil.start(entry=option)
    assert Attempt.objects.get().steps.get().revision.item.level == level


def test_error_pages_are_in_plain_words(monkeypatch):
    pupil = Pupil(published())
    assert "There is no page here" in Client().get("/t/nothing/").text
    refused = pupil.client.post(pupil.here, {"name": "No token"})
    assert refused.status_code == 403 and "blocking cookies" in refused.text
    monkeypatch.setattr(joining, "_door", None)
    broken = Client(raise_request_exception=False).get(pupil.here)
    assert broken.status_code == 500 and "went wrong on our side" in broken.text
