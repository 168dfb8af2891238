from dataclasses import replace
from datetime import timedelta

import classroom
import pytest
from classroom import published
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone
from pupils import LEVELS, SCRIPT, started
from teacher import Teacher

from tailorcat.bank import Item
from tailorcat.server.author.giving.pasted import read_placed
from tailorcat.server.models import Act, Attempt, Examinee, Step, Test
from tailorcat.server.services import attempts, bank_files, banks, exposure, publishing, references, releases, uploads
from tailorcat.server.services.engines import engine_of

pytestmark = pytest.mark.django_db


def after_a_term(count=12, people=30):
    first = published(classroom.bank(count), {"length": 10})
    classroom.crowd(first, people)
    releases.close(first, None)
    return first


def add(bank, *numbers, **fields):
    return [banks.add(bank, Item(f"q{n}", classroom.question(n), **fields)) for n in numbers]


def next_term(bank, new_reference=False, **options):
    return publishing.publish(bank, "Next", {"length": 5} | options, levels=LEVELS, new_reference=new_reference)


def counted(test):
    bank = engine_of(test).bank
    return {name for name, member in zip(bank.ids, bank.reference, strict=True) if member}


def outcome(pupil):
    return pupil.page.xpath("normalize-space(//main//*[@class='card'])")


def test_a_frozen_result_is_final_whoever_else_sits():
    test = next_term(after_a_term().bank, frozen=True)
    pupil = started(test).choose().choose(False).finish()
    code, shown = pupil.code, outcome(pupil)
    assert "This result is final" in shown and "Your likeliest level is" in shown
    before = releases.standing_of(test.attempts.get())[0]
    classroom.crowd(test, 40, seed=5, miskeyed=Step.objects.filter(attempt__test=test)[0].place)
    releases.close(test, None)
    assert outcome(pupil.visit().coded(code)) == shown
    after = releases.standing_of(test.attempts.earliest("pk"))[0]
    assert [after.percent, after.low, *after.chances] == pytest.approx([before.percent, before.low, *before.chances])
    assert engine_of(next_term(test.bank)).bank.column("answers").sum() == 30 * 10 + 41 * 5


def test_the_reference_set_outlasts_changes_until_a_new_one_is_started():
    first = after_a_term()
    bank = first.bank
    add(bank, 50, 51)
    banks.retire(bank.revisions.get(position=0))
    second = next_term(bank, length=13)
    assert (counted(second), second.reference) == (counted(first), first.reference)
    assert 0 not in classroom.sit(second, "ana").attempt.steps.values_list("place", flat=True)
    teacher = Teacher().visit("new_test", bank.pk)
    assert "set of 12 questions" in teacher.text and "2 questions added" in teacher.text and "1 retired" in teacher.text
    teacher.press("Publish", new_reference="on")
    third = Test.objects.latest("pk")
    assert counted(third) == counted(first) - {"q0"} | {"q50", "q51"} and third.reference != first.reference


def test_pilots_are_asked_and_learned_but_move_no_result():
    bank = after_a_term().bank
    (pilot,) = add(bank, 50)
    teacher = Teacher().visit("question", bank.pk, pilot.position).press("Make it a pilot")
    assert "also gets 1 pilot question" in teacher.visit("new_test", bank.pk).text
    test = next_term(bank, frozen=True, method="fixed")
    turns = [classroom.sit(test, str(n), lambda place, n=n: n if place == 12 else place % 2) for n in (0, 1)]
    wrong, right = (releases.standing_of(turn.attempt)[0] for turn in turns)
    assert (wrong.percent, wrong.asked, turns[0].attempt.answers.count()) == (pytest.approx(right.percent), 5, 6)
    releases.close(test, None)
    assert "Tried out, with 2 answers" in teacher.visit("bank", bank.pk).text
    teacher.press("Promote all pilots")
    assert "q50" in engine_of(next_term(bank)).bank.ids
    assert "q50" not in engine_of(next_term(bank, frozen=True)).bank.ids, "It has too few answers to be scored frozen."


def test_a_pilot_cannot_shrink_the_reference_set():
    bank, teacher = after_a_term().bank, Teacher()
    address = reverse("pilot_question", args=[bank.pk, 0])
    token = {"csrfmiddlewaretoken": teacher.visit("question", bank.pk, 0).client.cookies["csrftoken"].value}
    assert b"cannot be a pilot" in teacher.client.post(address, token, follow=True).content
    other = Teacher("other").visit("home").client
    for each in address, reverse("promote_pilots", args=[bank.pk]):
        assert other.post(each, {"csrfmiddlewaretoken": other.cookies["csrftoken"].value}).status_code == 404
    assert not bank.revisions.filter(pilot=True).exists()


def test_a_pilot_made_before_anyone_sits_starts_another_reference_set():
    first = published()
    references.set_pilot(first.bank, first.bank.revisions.filter(position=0), True)
    classroom.sit(first, "ana")
    second = next_term(first.bank)
    assert counted(second) == counted(first) - {"q0"} and second.reference != first.reference


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_table_uploads_again_alike(suffix):
    bank = after_a_term().bank
    add(bank, 50)
    add(bank, 51, use="pilot")
    banks.retire(bank.revisions.get(position=0))
    old = bank.revisions.get(position=1)
    banks.revise(old, replace(old.item, question=classroom.question(60)))
    draft = uploads.begin(bank.owner, *bank_files.written(bank, suffix)[:2])
    uploads.accept(draft, "Copy", 0)
    tests = [next_term(each, frozen=True, seed=3, method="fixed") for each in (bank, draft)]
    own, copy = ([(item.id, item.use, item.in_reference) for item in engine_of(test).whole] for test in tests)
    assert own == copy and {("q0", "retired", True), ("q51", "pilot", False), ("q1 (earlier)", "retired", True)} < {
        *copy
    }
    turns = [classroom.sit(test, "ana", lambda place: place < 7) for test in tests]
    one, other = (releases.standing_of(turn.attempt)[0].percent for turn in turns)
    assert one == pytest.approx(other, abs=0.05)
    assert "Pilots" in [loss.where for loss in bank_files.written(bank, ".gift")[2]]


def test_a_file_with_retired_enemies_joins_as_pilots():
    bank = after_a_term().bank
    file = SimpleUploadedFile("more.csv", b"id,question,answer,use,enemies\nx,Six?,6,,y\ny,Seven?,7,retired,\n")
    Teacher().visit("bank_upload", bank.pk).press("Upload and preview", file=file).press(
        "Add to the bank", act="accept", pilots="on"
    )
    assert list(bank.revisions.filter(position__gt=11).values_list("pilot", "retired")) == [(1, 0), (0, 1)]


@pytest.mark.parametrize(
    ("count", "typed", "rate", "said", "again"),
    [
        (12, {}, 0.5, "Capped exposure", None),
        (10, {}, 1, "too few questions", None),
        (12, {"uncapped": "on"}, 1, "cap was turned off", 1),
    ],
)
def test_the_cap_of_a_long_test_is_recorded_and_not_inherited(count, typed, rate, said, again):
    teacher = Teacher().visit("new_test", banks.store(classroom.author(), classroom.bank(count)).pk)
    teacher.press("Publish", length="5", long_enough="", closes_at="2999-01-01T09:00", **typed)
    test = Test.objects.get()
    assert test.options["max_exposure"] == rate and said in teacher.visit("test_history", test.pk).text
    teacher.visit("test_again", test.pk).press("Publish")
    assert Test.objects.latest("pk").options["max_exposure"] == again


def test_a_cap_that_falls_due_later_comes_once_and_holds():
    test = published(classroom.bank(30), {"frozen": True})
    classroom.sit(test, "first")
    Test.objects.update(created=timezone.now() - timedelta(hours=25))
    for stale in [Test.objects.get(), Test.objects.get()]:
        exposure.cap_if_due(stale)
    test.refresh_from_db()
    for number in range(19):
        classroom.sit(test, str(number))
    places = list(Step.objects.values_list("place", flat=True))
    assert Act.objects.count() == 1 and max(map(places.count, places)) <= 11


def test_a_short_test_is_held_back_once_and_offered_a_fixed_form():
    teacher = Teacher().visit("new_test", banks.store(classroom.author(), classroom.bank()).pk)
    assert "too short" not in teacher.text and "Little is known yet of 100 in 100" in teacher.text
    teacher.press("Publish", length="4", levels="Fail, 0\nPass, 50", stop_at_level="on")
    assert "Not published yet" in teacher.text and not Test.objects.exists()
    assert "too short" not in teacher.press("Use a fixed form of 12").text
    assert "Levels may move until you close" in teacher.press("Publish").text
    assert (Test.objects.get().options["method"], Test.objects.get().options["length"]) == ("fixed", 12)


def test_a_frozen_fixed_form_leaves_out_questions_too_new_to_score():
    bank = after_a_term().bank
    add(bank, 50, 51)
    teacher = Teacher().visit("new_test", bank.pk).press("Work it out again", length="3", frozen="yes")
    assert "is published" in teacher.press("Use a fixed form of 12").press("Publish").text
    bank.revisions.filter(in_reference=True).update(retired=True)
    teacher.visit("new_test", bank.pk).press("Suggest from the questions’ labels", frozen="yes")
    assert "no questions that this test could score" in teacher.text


def test_the_length_that_would_do_is_one_click_away():
    teacher = Teacher().visit("new_test", banks.store(classroom.author(), classroom.bank(80)).pk)
    (offer,) = teacher.press("Work it out again", length="10").page.xpath("//button[@name='use_length']/text()")
    assert "too short" not in teacher.press(offer).text
    assert teacher.page.xpath("//input[@name='length']/@value") == [offer.split()[1]]


def test_cuts_come_from_people_of_known_level():
    first = after_a_term()
    ranked = sorted((releases.standing_of(each)[0].percent, each.examinee.name) for each in first.attempts.all())
    lines = [
        f"{name.upper()}\t{level}" for level, part in (("B1", ranked[-3:]), ("A2", ranked[:3])) for _, name in part
    ]
    teacher, ask = Teacher().visit("new_test", first.bank_id), "Suggest from these people"
    assert "no result for Nobody" in teacher.press(ask, placed="Nobody, A2").text
    assert "comes twice" in teacher.press(ask, placed="\n".join(lines * 2)).text
    teacher.press(ask, placed="\n".join(["Name\tLevel", *lines])).press("Use these cuts")
    assert "placed at the right level" in teacher.press("Check the levels above").text
    teacher.press("Publish", frozen="yes", stop_at_level="on")
    test = Test.objects.latest("pk")
    assert test.levels == [["A2", 0], ["B1", pytest.approx((ranked[1][0] + ranked[-2][0]) / 2, abs=0.051)]]
    teacher.visit("test_again", test.pk).press("Publish")
    again = Test.objects.latest("pk")
    assert again != test and again.frozen and again.options["stop_at_level"]


@pytest.mark.parametrize("text", ["Ünal, Ana, B1", '\ufeffName;Level\r\n\r\n"Ünal, Ana";"B1";\r\n', "Ünal, Ana\tB1\t"])
def test_known_levels_are_read_as_people_paste_them(text):
    assert read_placed(text) == [("Ünal, Ana", "B1")]


@pytest.mark.parametrize("shows", ["percent", "nothing"])
def test_finishing_signs_out_but_a_resent_last_answer_does_not(shows):
    pupil = started(published(options={"length": 1}, shows=shows))
    address, fields = pupil.form("answer")
    for _ in range(2):
        assert b"You have finished" in pupil.client.post(address, fields | {"option": 0}, headers=SCRIPT).content
    assert "You are signed out" in pupil.visit().text
    code = pupil.code
    assert "Your name" in pupil.visit().text and "Pupil" not in pupil.text
    assert "You have finished" in pupil.coded(code).text and "Your name" in pupil.visit().text


def test_an_overridden_level_is_the_one_shown():
    pupil = started(published(levels=LEVELS, shows="level")).finish()
    code = pupil.code
    Attempt.objects.update(set_level="Beginning")
    assert outcome(pupil.visit().coded(code)).endswith(
        "Beginning Your level was decided by the person who set the test."
    )


@pytest.mark.parametrize("ended", [{}, {"code_digest": "ended"}])
def test_a_voided_attempt_takes_no_more_answers(ended):
    pupil = started(published(minutes=5)).choose()
    Attempt.objects.update(voided=True)
    Examinee.objects.update(name="Pupil", **ended)
    assert "has voided it" in pupil.choose().text and "personal code" not in pupil.text
    assert "Your name" in pupil.visit().text
    attempt = Attempt.objects.get()
    assert attempts.end(attempt.pk).attempt.stop and attempt.answers.count() == 1
