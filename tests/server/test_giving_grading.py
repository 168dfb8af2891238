import io
import zipfile
from dataclasses import replace
from pathlib import Path

import classroom
import numpy as np
import pupils
import pytest
from classroom import crowd, published, sit
from django.db import connection
from django.test import Client
from django.urls import reverse
from python_calamine import CalamineWorkbook
from teacher import Teacher

from tailorcat.bank import Bank
from tailorcat.methods.plan import METHODS
from tailorcat.server.author import test_urls
from tailorcat.server.services import attempts, people, releases

pytestmark = pytest.mark.django_db


def addresses(test, person):
    """Of every page, taken from the URL patterns so that a new one is not forgotten."""
    values = {"person": person, "place": 0, "suffix": "csv", "release": test.releases.latest("pk").pk}
    *patterns, included = test_urls.urlpatterns
    for each in *patterns, *included.url_patterns:
        more = {name: values[name] for name in each.pattern.converters if name != "pk"}
        yield reverse(each.name, kwargs={"pk": test.bank_id if each.name == "new_test" else test.pk, **more})


def test_only_its_author_finds_any_page_of_a_test(client):
    test = published()
    person = sit(test, "ana").attempt.examinee_id
    releases.close(test, None)
    other = Client()
    client.force_login(classroom.author())
    other.force_login(classroom.author("other"))
    for address in addresses(test, person):
        assert (other.get(address).status_code, other.post(address).status_code) == (404, 404), address
        assert Client().post(address).url.startswith(reverse("login")), address
        assert client.get(address).status_code in (200, 302, 405), address
    assert list(test.acts.values_list("kind", flat=True)) == ["close"]
    own = published(owner="other")
    for name in (
        "test_person",
        "test_accept",
        "test_delete_person",
        "test_void",
        "test_set_level",
        "test_link",
        "test_sheet",
    ):
        assert other.post(reverse(name, args=[own.pk, person])).status_code == 404
    assert other.get(reverse("test_release_file", args=[own.pk, test.releases.get().pk, "csv"])).status_code == 404


def test_a_test_that_nobody_took_has_every_page():
    test, teacher = published(), Teacher()
    for name in "test", "test_people", "test_slips", "test_sheets", "test_growth", "test_questions", "test_history":
        teacher.visit(name, test.pk)
    assert "No results yet" in teacher.visit("test_length", test.pk).text
    assert "Nobody took" in teacher.visit("test_close", test.pk).press("Close it and score everyone").text
    assert "Nobody has answered it" in teacher.visit("test_question", test.pk, 0).text
    assert teacher.table("test_results_file", test.pk) == []


def test_results_are_provisional_until_closing_and_say_what_is_borderline():
    test = published(classroom.bank(40), {"length": 8}, levels=pupils.LEVELS)
    crowd(test, 20)
    teacher = Teacher().visit("test_results", test.pk)
    assert "Provisional" in teacher.text
    teacher.visit("test_close", test.pk).press("Close it and score everyone")
    assert "Provisional" not in teacher.text
    rows, names = teacher.table("test_results_file", test.pk), [name for name, _cut in pupils.LEVELS]
    assert any(row["borderline_with"] for row in rows)
    for row in rows:
        own, low, high = (min(int(row[name]) // 20, 4) for name in ("percent", "percent_low", "percent_high"))
        others = [name for name in names[low : high + 1] if name != names[own]]
        assert (row["level"], row["borderline_with"]) == (names[own], "; ".join(others))
        shown = f"{row['percent']}% {row['percent_low']}–{row['percent_high']} {names[own]}"
        assert shown + (f" borderline with {', '.join(others)}" if others else "") in teacher.row(row["name"])
        assert int(row["even: asked"]) + int(row["odd: asked"]) == 8


def test_an_incomplete_attempt_has_no_grade_anywhere_until_it_is_accepted():
    test = published(levels=[["Fail", 0], ["Pass", 10]])
    person = sit(test, "ana", answers=2).attempt.examinee_id
    teacher = Teacher().visit("test_close", test.pk)
    assert "1 person is still sitting" in teacher.text
    teacher.press("Close it and score everyone")

    def graded():
        (row,) = teacher.table("test_results_file", test.pk)
        shown = teacher.visit("test_results", test.pk).row("ana")
        found = [row[name] for name in ("percent", "percent_unrounded", "score", "level")]
        return {*map(bool, found), "%" in shown, "Pass" in shown}

    assert graded() == {False}
    teacher.visit("test_person", test.pk, person).press("Accept and grade it")
    assert graded() == {True}
    teacher.visit("test_person", test.pk, person).press("Take the grade away")
    assert graded() == {False}
    assert "Accepted the incomplete attempt of ana" in teacher.visit("test_history", test.pk).text


def test_a_preview_is_in_no_list_or_file_and_a_simulation_says_so_in_each():
    test, teacher = published(), Teacher()
    teacher.visit("test", test.pk).press("Preview")
    turn = attempts.begin(test.examinees.get(preview=True))
    attempts.answer(turn.attempt.pk, 0, [0])
    assert "Nobody has joined" in teacher.visit("test", test.pk).text
    assert teacher.table("test_results_file", test.pk) == teacher.table("test_answers_file", test.pk) == []
    made_up = published(mode="simulated")
    crowd(made_up, 2)
    for name in "test", "test_results", "test_questions":
        assert "A computer made up" in teacher.visit(name, made_up.pk).text
    for name in "test_results_file", "test_answers_file":
        assert {row["data"] for row in teacher.table(name, made_up.pk)} == {"simulated"}


def test_names_stay_text_in_pages_and_files():
    test, teacher = published(), Teacher()
    names = ["=1+1", "<u>ana</u>", "007", "İstanbul;ğüş;0,5"]
    ids = [sit(test, name, answers=1).attempt.examinee_id for name in names]
    releases.close(test, None)
    people.accept(test.attempts.get(examinee=ids[1]), classroom.author())
    pages = [(name,) for name in ("test", "test_people", "test_slips", "test_results", "test_history")]
    for name, *more in *pages, ("test_person", ids[1]), ("test_delete_person", ids[1]):
        assert "<u>ana</u>" in teacher.visit(name, test.pk, *more).text
    for name in "test_results_file", "test_answers_file":
        assert [row["name"] for row in teacher.table(name, test.pk)] == ["'=1+1", *names[1:]]
        book = teacher.file(name, test.pk, "xlsx")
        rows = (
            CalamineWorkbook.from_filelike(io.BytesIO(book)).get_sheet_by_index(0, load_merged_cells=False).to_python()
        )
        assert [row[1] for row in rows[1:]] == names
        assert b"<f>" not in zipfile.ZipFile(io.BytesIO(book)).read("xl/worksheets/sheet1.xml")


def test_a_second_try_under_the_same_name_is_pointed_out():
    test = published()
    for name in "ana lee", "Ana  Lee", "bo":
        sit(test, name)
    teacher = Teacher().visit("test_results", test.pk)
    assert ["Name used twice" in teacher.row(name) for name in ("ana lee", "bo")] == [True, False]


def test_results_sort_search_and_page_in_a_fixed_number_of_queries(django_assert_max_num_queries):
    test, teacher = published(), Teacher()
    crowd(test, 60)
    releases.close(test, None)
    teacher.visit("test_results", test.pk)
    with django_assert_max_num_queries(8):
        teacher.visit("test_results", test.pk, sort="-percent")
    percents = [int(text[:-1]) for text in teacher.page.xpath("//table[@class='grades']//strong/text()")]
    assert percents == sorted(int(row["percent"]) for row in teacher.table("test_results_file", test.pk))[:9:-1]
    assert teacher.visit("test_results", test.pk, page=2).row("Pupil 60")
    assert (
        len(teacher.visit("test_results", test.pk, q="PÚPIL 07").page.xpath("//table[@class='grades']/tbody/tr")) == 1
    )


def test_in_a_crowd_those_still_sitting_are_watched_first():
    test = published()
    crowd(test, 101)
    sit(test, "slow", answers=2)
    assert "Finished 101 Still sitting 1 slow Still sitting · 2 answers" in " ".join(
        Teacher().visit("test_live", test.pk).page.xpath("//dt/text() | //dd/text() | //li[1]/*/text()")
    )


def test_a_wrong_key_is_pointed_out_and_correcting_it_keeps_the_earlier_release():
    test, teacher = published(options={"length": 12}), Teacher()
    crowd(test, 80, miskeyed=6)
    releases.close(test, None)
    before = teacher.table("test_release_file", test.pk, test.releases.get().pk)
    assert teacher.visit("test_results", test.pk).page.xpath("//*[contains(@class, 'to-check')]//li/a/text()") == [
        "Question number 6?"
    ]
    assert "the key already" in teacher.visit("test_question", test.pk, 6).press("Correct and rescore").text
    teacher.press("Correct and rescore", key="1")
    assert "A key may be wrong" not in teacher.visit("test_results", test.pk).text
    assert "from “option 6a” to “option 6b”. 80 marks changed" in teacher.visit("test_history", test.pk).text
    assert teacher.table("test_release_file", test.pk, test.releases.earliest("pk").pk) == before
    chose = dict(test.answers.filter(place=6).values_list("attempt__examinee_id", "option"))
    for old, new in zip(before, teacher.table("test_results_file", test.pk), strict=True):
        assert int(new["right"]) - int(old["right"]) == (1 if chose[int(old["person"])] else -1)
    assert "corrected from option 6a" in teacher.visit("test_person", test.pk, next(iter(chose))).text


@pytest.mark.parametrize(
    ("name", "response", "key"), [("words", "Quiet", "silence\nquiet"), ("number", "5.2", "5 ± 0.25")]
)
def test_a_typed_key_can_be_widened(name, response, key):
    test = published(pupils.only(name), {"length": 1})
    attempts.answer(attempts.begin(people.enrol(test, [people.Person("ana")])[0]).attempt.pk, 0, response)
    teacher = Teacher().visit("test_question", test.pk, 0)
    assert response in teacher.text
    assert "at least one right answer" in teacher.press("Correct and rescore", key="").text
    teacher.press("Correct and rescore", key=key)
    assert test.answers.values_list("mark", "counted").get() == (0, 1)


@pytest.mark.parametrize("method", METHODS)
def test_under_every_method_a_key_is_corrected_and_a_question_withdrawn(method):
    items = Bank(tuple(replace(item, level=None, difficulty="") for item in classroom.bank(30)))
    test = published(items.with_columns(b=np.linspace(-2, 2, 30)), {"method": method, "length": 6})
    attempt = sit(test, "ana").attempt
    releases.close(test, None)
    first, second = attempt.answers.values_list("place", flat=True)[:2]
    teacher = Teacher().visit("test_question", test.pk, first)
    assert "The key is corrected" in teacher.press("Correct and rescore", key="1").text
    teacher.visit("test_question", test.pk, second).press("Withdraw and rescore")
    asked = attempt.answers.count()
    assert f"{asked - 2} of {asked - 1}" in teacher.visit("test_results", test.pk).row("ana")
    assert "Withdrawn" in teacher.visit("test_person", test.pk, attempt.examinee_id).text
    teacher.visit("test_question", test.pk, second).press("Put it back and rescore")
    assert f"{asked - 1} of {asked}" in teacher.visit("test_results", test.pk).row("ana")


def test_a_question_that_the_shares_need_can_be_withdrawn_once_the_test_is_closed():
    test = published(options={"length": 8, "topics": "even=3, odd=1"})
    pupil, late = pupils.started(test, "ana").finish(), pupils.Pupil(test).named("bo")
    attempts.begin(people.previewer(test, classroom.author()))
    teacher = Teacher().visit("test_question", test.pk, 0)
    assert "not withdrawn" in teacher.press("Withdraw and rescore").text
    releases.close(test, None)
    assert "The question is withdrawn" in teacher.press("Withdraw and rescore").text
    assert "7 of 7" in teacher.visit("test_results", test.pk).row("ana")
    assert pupil.visit().status == late.visit().status == 200
    assert not test.examinees.filter(preview=True).exists()


@pytest.mark.sqlite_only
@pytest.mark.django_db(transaction=True)
def test_a_deleted_name_is_gone_from_the_disk():
    test, teacher = published(), Teacher()
    person = sit(test, "name to be forgotten").attempt.examinee_id
    sit(test, "bo")
    releases.close(test, None)

    def on_disk():
        database = Path(connection.settings_dict["NAME"])
        files = (path for path in (database, Path(f"{database}-wal")) if path.exists())
        return any(b"to be forgotten" in path.read_bytes() for path in files)

    assert on_disk()
    teacher.visit("test_delete_person", test.pk, person).press("Delete for good")
    assert not on_disk()
    assert [row["name"] for row in teacher.table("test_release_file", test.pk, test.releases.get().pk)] == ["bo"]
