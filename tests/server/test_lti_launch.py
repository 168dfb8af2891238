import os
import subprocess
import sys
import time
from datetime import timedelta

import classroom
import jwt
from caller import Caller
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.urls import reverse
from django.utils import timezone
from lti_school import INSTRUCTOR, LEARNER, ROLE, Visitor, key, quietly, school  # noqa: F401
from teacher import Teacher

from tailorcat.server.lti import launching, places, working
from tailorcat.server.lti.messages import CLAIM, DEEP, TEST_USER
from tailorcat.server.lti.models import Grade, Launch, Link, Place, Platform
from tailorcat.server.models import Examinee, Test
from tailorcat.server.services import amending, people, releases, rulings
from tailorcat.server.services.writing import writing

# ruff: noqa: F811
pytestmark = quietly


def test_a_user_is_one_examinee_in_a_test_and_one_learner_across_tests(school):
    first, second = classroom.published(), classroom.published()
    attempt = school.sit("1", first, answers=2)
    assert school.seat("1", first, name="Renamed").attempt == attempt
    assert school.seat("1", first, link="another course").attempt == attempt
    namesake = school.seat("2", first, name="Pupil 1")
    assert namesake != attempt.examinee and namesake.learner_id != attempt.examinee.learner_id
    assert school.seat("1", second, link="b").learner_id == attempt.examinee.learner_id is not None
    assert school.asked.count("/keys") == 1


def test_a_name_does_not_open_a_place_on_the_roster_or_make_a_second(school):
    test = classroom.published(access="roster", roster=[people.Person("Pupil 1")])
    listed, other = test.examinees.get(), school.seat("2", test)
    visitor = school.launch("1", test).press()
    assert "personal code" in visitor.text
    assert "cannot be used" in visitor.press(code=people.code_of(other)).text
    assert visitor.press(code=people.code_of(listed)).examinee() == listed == school.seat("1", test)
    assert test.examinees.count() == 2


def test_voiding_ends_a_place_and_reissuing_moves_it(school):
    test = classroom.published()
    again = rulings.void(school.sit("1", test), classroom.author(), "ill", reissue=True)
    assert school.seat("1", test) == again
    rulings.void(classroom.take(again).attempt, classroom.author(), "copied", reissue=False)
    assert "has been voided" in school.launch("1", test).press().text
    assert test.examinees.count() == 2


def test_a_closed_test_enrols_nobody_and_student_view_is_a_preview(school):
    test = classroom.published()
    assert school.seat("1", test, roles=[*LEARNER, TEST_USER]).preview
    releases.close(test, None)
    assert school.launch("2", test).press().response["Location"] == reverse("join", args=[test.slug])
    assert not test.examinees.filter(preview=False).exists() and not Place.objects.exists()


def test_a_launch_works_once_in_its_own_browser_and_not_for_long(school, monkeypatch):
    test = classroom.published()
    visitor, thief = Visitor(school).log_in("1", test), Visitor(school).log_in("2", test)
    assert "does not match" in thief.launch(id_token=visitor.signed["id_token"]).text
    assert "blocked a cookie" in thief.launch(**visitor.signed).text
    visitor.launch()
    ready = visitor.page
    assert "another site" in visitor.press({"Origin": school.url}).text
    assert "used already" in visitor.launch().text
    Launch.objects.update(at=timezone.now() - timedelta(hours=2))
    visitor.page = ready
    assert "expired" in visitor.press().text
    monkeypatch.setattr(launching, "LOGIN_LASTS", timedelta(0))
    assert "expired" in thief.launch().text
    assert not Examinee.objects.exists()


def test_launches_outside_the_specification_are_refused(school):
    test, now = classroom.published(), int(time.time())
    for claims in (
        {"iss": "https://other.example"},
        {"aud": "other"},
        {"aud": ["tool", "other"]},
        {"azp": "other"},
        {"iat": now - 900, "exp": now - 600},
        {"iat": now + 600, "exp": now + 900},
        {"iat": now},
        {"sub": ""},
        {CLAIM + "version": "1.1"},
        {CLAIM + "message_type": "LtiSubmissionReviewRequest"},
        {CLAIM + "deployment_id": "two"},
        {CLAIM + "resource_link": "a"},
        {CLAIM + "roles": 5},
    ):
        assert school.launch("1", test, claims=claims).response.status_code == 401, claims
    visitor = Visitor(school).log_in("1", test)
    claims, kid = (
        jwt.decode(visitor.signed["id_token"], options={"verify_signature": False}),
        key("school").thumbprint(),
    )
    for secret, algorithm in (None, "none"), ("s" * 32, "HS256"), (key("tool").get_op_key("sign"), "RS256"):
        assert visitor.launch(id_token=jwt.encode(claims, secret, algorithm, {"kid": kid})).response.status_code == 401
    assert visitor.launch(id_token="nonsense").response.status_code == 401
    assert not Launch.objects.exists()
    assert visitor.launch().response.status_code == 200


def test_a_rotated_key_is_fetched_but_not_at_every_launch(school):
    test = classroom.published()
    school.launch("1", test)
    school.sign_with("tool")
    assert "not signed" in school.launch("1", test).text
    Platform.objects.update(keys_at=timezone.now() - timedelta(seconds=11))
    assert school.launch("1", test).response.status_code == 200


def test_blocked_cookies_get_a_way_on_before_the_platform_is_asked(school):
    check = Client().get(school.start("1", classroom.published()))["Location"]
    visitor = Visitor(school).show(Client().get(check))
    (way_on,) = visitor.page.xpath("//a[@target='_blank']/@href")
    assert visitor.client.get(visitor.client.get(way_on)["Location"])["Location"].startswith(school.url + "/auth?")


def test_an_instructor_chooses_a_test_and_sees_only_their_course(school):
    test, foreign = classroom.published(), classroom.published(owner="other")
    assert "has not chosen" in school.launch("1").text
    visitor = school.launch("t", roles=INSTRUCTOR)
    assert visitor.page.xpath("//input[@name='test']/@value") == [test.slug]
    assert "Choose a test." in visitor.press(test=foreign.slug).text
    assert "No student" in visitor.press(test=test.slug).text
    assert "not available" in school.launch("1", foreign, link="c").text
    school.sit("1", None)
    school.sit("2", test, link="b")
    visitor = school.launch("t", roles=INSTRUCTOR)
    assert "Pupil 1" in visitor.text and "Pupil 2" not in visitor.text
    assert visitor.client.get(reverse("test", args=[test.pk])).status_code == 302
    for roles in [ROLE + "Mentor"], [], ["http://purl.imsglobal.org/vocab/lis/v2/institution/person#Instructor"]:
        assert "Only the course’s" in school.launch("3", roles=roles).text


def test_deep_linking_answers_as_the_specification_says(school):
    exam, practice = classroom.published(), classroom.published(mode="practice")
    assert "Only an instructor" in school.launch("1", deep=True).text
    for test in exam, practice:
        (form,) = school.launch("t", roles=INSTRUCTOR, deep=True).press(test=test.slug).page.forms
        (item,) = school.validate_deeplinking_resp(dict(form.form_values()))
        assert item["custom"] == {"test": test.slug} and ("lineItem" in item) == (test is exam)
    claims = school.tool_validate_and_decode(form.fields["JWT"])
    expected = {"iss": "tool", "aud": [school.url], DEEP + "data": "opaque", CLAIM + "deployment_id": "one"}
    assert {name: claims[name] for name in expected} == expected


def test_only_launch_pages_may_be_framed_and_only_by_their_platform(school):
    test = classroom.published()
    response = school.launch("1", test).response
    assert response["Content-Security-Policy"].endswith(f"frame-ancestors {school.url}")
    assert "X-Frame-Options" not in response and "unsafe" not in response["Content-Security-Policy"]
    for address in reverse("lti_platforms"), reverse("join", args=[test.slug]):
        assert Teacher().client.get(address)["Content-Security-Policy"].endswith("frame-ancestors 'none'")


def test_a_registration_is_its_authors_alone(school):
    test = classroom.published()
    school.seat("1", test)
    other, link, pk = Client(), Link.objects.get().pk, school.platform.pk
    other.force_login(classroom.author("other"))
    for name, number in ("lti_platform", pk), ("lti_remove", pk), ("lti_link", link):
        assert other.post(reverse(name, args=[number])).status_code == 404
        assert Client().get(reverse(name, args=[number])).status_code == 302
    rival = Teacher("other").visit("lti_platforms").press("Get its addresses", name="Mine")
    assert "registered already" in rival.press("Save", **school.details()).text
    assert "starts with https://" in rival.press("Save", **school.details() | {"site": "https://a.example; x"}).text
    Teacher().visit("lti_platform", pk).press("Save", issuer="https://other.example")
    assert Platform.objects.get(pk=pk).registration.issuer == school.url
    assert Test.objects.get().access == "roster"
    Test.objects.update(access="open")  # As it stays when people had joined by name before the course came.
    Teacher().visit("lti_link", link).press("Stop joining by name")
    assert Test.objects.get().access == "roster" and school.seat("2", test)
    Teacher().visit("lti_remove", pk).press("Remove for good")
    assert not Place.objects.exists() and test.examinees.count() == 2


def test_people_can_be_deleted_with_the_extra_and_without_it(school):
    test = classroom.published()
    first, second, kept = (school.seat(user, test) for user in "123")
    amending.delete_person(first, User.objects.get())
    assert Place.objects.count() == Grade.objects.count() == 2
    with connection.cursor() as cursor:  # Without the extra, Django knows of nothing to cascade to.
        cursor.execute(f"DELETE FROM {Examinee._meta.db_table} WHERE id = %s", [second.pk])
    connection.check_constraints()
    working.sweep()
    assert Grade.objects.get().place == Place.objects.get(examinee=kept) and Place.objects.count() == 1


def loaded_at_the_start(folder, first=""):
    module = "tailorcat.server.urls, tailorcat.server.services.refitting"
    script = f"import sys, django\n{first}\ndjango.setup(); import {module}; print(*sys.modules)"
    settings = {"DJANGO_SETTINGS_MODULE": "tailorcat.server.settings", "TAILORCAT_DATA": str(folder)}
    done = subprocess.run([sys.executable, "-c", script], env=os.environ | settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stdout.split())


def test_without_the_extra_nothing_of_it_is_imported(tmp_path):
    loaded = loaded_at_the_start(tmp_path, "sys.modules['lti_tool'] = None")
    assert {name for name in loaded if "server.lti." in name or "pylti1p3." in name} == {
        "tailorcat.server.lti.settings"
    }


def test_a_learners_launch_does_not_stop_other_writers(school):
    test = classroom.published()
    first = school.seat("1", test)
    with writing("someone else"):  # Within a key, taking the lock that stops everyone is an error.
        assert school.seat("1", test) == first != school.seat("2", test)


def test_a_test_that_only_a_program_can_give_is_not_offered(school):
    shown, bare = classroom.published(), Test.objects.get(pk=Caller().upload()["id"])
    assert list(places.tests_of(school.platform)) == [shown]
    assert school.launch("1", bare).response.status_code == 400
