import csv
from dataclasses import replace

import classroom
import numpy as np
import pupils
import pytest
from browsing import axe_findings, overflows
from django.urls import reverse
from playwright.sync_api import expect
from teacher import signed_in

from tailorcat.bank import Bank
from tailorcat.content import Question, Span, Text
from tailorcat.server.models import Test
from tailorcat.server.services import attempts, banks, people

SIZE, CLASS = 48, 28


@pytest.fixture
def page(tab, live_server, client):
    return signed_in(tab, live_server, client)


def suits_everyone(page):
    for width in 360, 1200:
        page.set_viewport_size({"width": width, "height": 800})
        assert not overflows(page), page.url
    assert axe_findings(page) == [], page.url


def follow(page, name):
    page.wait_for_load_state()  # A chart that arrives late would move the link from under the click.
    with page.expect_navigation():
        page.get_by_role("link", name=name).first.click()


def sums():
    """Question n is n + n. Difficulty rises with n."""
    return Bank(
        tuple(
            replace(item, question=Question("numeric", Text(f"What is {n} + {n}?"), spans=(Span(2 * n, 2 * n),)))
            for n, item in enumerate(classroom.bank(SIZE))
        ),
        "Sums",
    )


def sit_all(test, abilities, random):
    for examinee, ability in zip(test.examinees.order_by("pk"), abilities, strict=True):
        turn = attempts.begin(examinee)
        while step := turn.step:
            knows = random.logistic() < 1.5 * (ability - (4 * step.place / SIZE - 2))
            turn = attempts.answer(turn.attempt.pk, step.number, str(2 * step.place + (not knows)))


def close(page):
    follow(page, "Close the test")
    page.get_by_role("button", name="Close it and score everyone").click()
    expect(page.get_by_role("heading", name="Final results")).to_be_visible()


def test_a_teacher_defends_a_grade_in_autumn_and_finds_growth_in_spring(page):
    random, abilities = np.random.default_rng(1), np.linspace(-2, 1.2, CLASS)
    page.goto(reverse("new_test", args=[banks.store(classroom.author(), sums()).pk]))
    page.get_by_label("Title").fill("Autumn")
    page.get_by_label("Questions for each person").fill("8")
    page.get_by_label("A roster, with personal codes").check()
    page.get_by_label("Names").fill("\n".join(f"Pupil {n + 1:02}" for n in range(CLASS)))
    page.get_by_role("button", name="Publish").click()
    if not Test.objects.exists():  # The form has said that eight are too few.
        page.get_by_role("button", name="Publish").click()
    expect(page.get_by_text("The test is published.")).to_be_visible()
    autumn = Test.objects.get()
    sit_all(autumn, abilities, random)
    close(page)
    expect(page.get_by_text("Too short to grade on.")).to_be_visible()
    follow(page, "Find a length that would do")
    suits_everyone(page)
    page.get_by_role("button", name="a fixed form").click()
    expect(page.get_by_label("Questions for each person")).to_have_value(str(SIZE))

    wrong = autumn.answers.filter(counted=0).earliest("pk")
    page.goto(reverse("test_question", args=[autumn.pk, wrong.place]))
    suits_everyone(page)
    page.get_by_role("button", name=f"Accept {wrong.response} and rescore").click()
    expect(page.get_by_text("The answer is accepted")).to_be_visible()
    follow(page, "Results")
    follow(page, "Print a page for each")
    assert page.pdf(format="A4").count(b"/Type /Page\n") == CLASS
    expect(page.locator(".why").first).to_contain_text("easier than typical")
    expect(page.locator(".why").last).to_contain_text("harder than typical")
    follow(page, "Results")
    follow(page, "Pupil 01")
    follow(page, "Print their page")
    expect(page.locator(".rescorings")).to_contain_text("Their answer went from wrong to right.")
    expect(page.locator(".answers tbody tr")).to_have_count(8)
    suits_everyone(page)

    follow(page, "Overview")
    follow(page, "Retest the same people")
    suits_everyone(page)
    page.get_by_label("Title").fill("Spring")
    page.get_by_role("button", name="Publish the retest").click()
    expect(page.get_by_role("heading", name="Spring")).to_be_visible()
    spring = Test.objects.latest("pk")
    sit_all(spring, abilities + 1, random)
    old, new = (set(test.answers.values_list("attempt__examinee__learner", "place")) for test in (autumn, spring))
    assert not old & new
    close(page)
    follow(page, "Growth")
    expect(page.locator("#class")).to_contain_text("Grew")
    suits_everyone(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert len(rows) == CLASS + 1
    assert all((row["verdict"] == "grew") == (float(row["change_low"]) > 0) for row in rows)
    assert {row["verdict"] for row in rows} == {"grew", "no clear change"}
    follow(page, "Pupil 01")
    follow(page, "Link or unlink")
    suits_everyone(page)


def test_a_walk_in_is_added_voided_reissued_and_given_another_level(page):
    test = classroom.published(levels=pupils.LEVELS, access="roster", roster=[people.Person("ana")])
    page.goto(reverse("test_people", args=[test.pk]))
    page.get_by_label("Names").fill("bo")
    page.get_by_role("button", name="Add").click()
    code = page.get_by_role("row", name="bo").locator(".code").inner_text()
    pupils.Pupil(test).coded(code).start().choose()
    follow(page, "bo")
    follow(page, "Void this attempt")
    suits_everyone(page)
    page.get_by_label("Reason").fill("The computer failed")
    page.get_by_role("button", name="issue a new code").click()
    assert people.by_code(test, code) is None
    pupils.Pupil(test).coded(page.locator(".code").inner_text()).start().finish()
    page.reload()
    follow(page, "Override the level")
    suits_everyone(page)
    page.get_by_label("Level").select_option("Developing")
    page.get_by_label("Reason").fill("An interview")
    page.get_by_role("button", name="Set the level").click()
    follow(page, "Results")
    expect(page.get_by_role("row", name="Voided")).to_contain_text("Added later Reason: The computer failed")
    expect(page.get_by_role("row", name="Reissued")).to_contain_text("Developing set by the author")
    suits_everyone(page)
    follow(page, "History")
    expect(page.get_by_text("Set the level of bo to Developing. Reason: An interview")).to_be_visible()
