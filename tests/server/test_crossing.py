"""Features that meet: each grade must be the same wherever it is read."""

import re
from dataclasses import replace
from datetime import timedelta

import classroom
import pytest
from caller import Caller
from classroom import crowd, published, sit
from django.utils import timezone
from teacher import Teacher

from tailorcat.content import Text
from tailorcat.server.services import amending, banks, comparing, publishing, releases, retests
from tailorcat.server.services.engines import engine_of

pytestmark = pytest.mark.django_db


def rekeyed(test, place):
    """The second option becomes the key."""
    question = engine_of(test).revisions[place].item.question
    return replace(question, options=tuple(replace(each, correct=n == 1) for n, each in enumerate(question.options)))


def reword(bank, position):
    old = banks.in_use(bank).get(position=position)
    banks.revise(old, replace(old.item, question=replace(old.item.question, text=Text("Reworded?"))))


def closed(count=12):
    test = published(classroom.bank(count), {"length": 10})
    crowd(test, 30)
    releases.close(test, None)
    return test


def test_a_corrected_key_marks_responses_again_and_leaves_a_callers_marks():
    test = published(options={"length": 12})
    Caller().sit(test.pk, "program")
    sit(test, "pupil")
    Teacher().visit("test_question", test.pk, 0).press("Correct and rescore", key=1)
    marks = dict(test.answers.filter(place=0).values_list("attempt__examinee__name", "counted"))
    assert marks == {"program": 1, "pupil": 0}
    assert test.acts.last().detail["answers_changed"] == 1


def test_rewording_a_question_between_terms_leaves_them_comparable():
    before = closed()
    reword(before.bank, 3)
    assert comparing.shared_reference(before, retests.publish(before, "Spring", 5)) == 12


def test_the_present_wording_keeps_its_id_when_an_earlier_one_gets_a_new_key():
    test = closed()
    reword(test.bank, 3)
    amending.correct_key(test, 3, rekeyed(test, 3), classroom.author())
    later = engine_of(publishing.publish(test.bank, "Spring", {"length": 5})).bank
    assert {item.id: item.use for item in later if "q3" in item.id} == {"q3": "", "q3 (earlier)": "retired"}


def test_a_frozen_result_that_is_rescored_while_open_keeps_the_percent_before():
    test, teacher = publishing.publish(closed().bank, "Frozen", {"length": 5, "frozen": True}), Teacher()
    attempt = sit(test, "ana").attempt
    [before] = teacher.table("test_results_file", test.pk)
    place = attempt.answers.first().place
    amending.correct_key(test, place, rekeyed(test, place), classroom.author())
    [after] = teacher.table("test_results_file", test.pk)
    said = re.search(r"went from (\d+)% to (\d+)%", teacher.visit("test_sheets", test.pk).text)
    assert said.groups() == (before["percent"], after["percent"])
    amending.delete_person(attempt.examinee, classroom.author())
    assert test.acts.get(kind="correct_key").detail["percents"] == {}


def test_the_overview_lists_only_the_settings_that_were_chosen():
    test = published(options={"target_se": 0.3}, closes_at=timezone.now() + timedelta(days=3))
    assert test.options["max_exposure"] == 0.5
    text = Teacher().visit("test", test.pk).text
    assert "Target standard error" in text and "Maximum exposure" not in text


def test_a_key_corrected_in_two_classes_teaches_the_bank_from_both():
    first = published(options={"length": 12})
    second = publishing.publish(first.bank, "The other class", {"length": 12})
    for test, size in (first, 7), (second, 9):
        crowd(test, size)
        releases.close(test, None)
        said = Teacher().visit("test_question", test.pk, 3).press("Correct and rescore", key=1).text
        assert bool(re.search("the old key: .?The other class", said)) == (test == first)
    assert engine_of(publishing.publish(first.bank, "Spring", {"length": 5})).bank.items[3].answers == 16
