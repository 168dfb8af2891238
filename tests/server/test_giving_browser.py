import classroom
import pupils
import pytest
from browsing import axe_findings, overflows
from django.urls import reverse
from playwright.sync_api import expect
from teacher import signed_in

from tailorcat.server.models import Test
from tailorcat.server.services import amending, banks, people, releases


@pytest.fixture
def page(tab, live_server, client):
    return signed_in(tab, live_server, client)


def test_from_the_form_to_the_results(page):
    page.goto(reverse("new_test", args=[banks.store(classroom.author(), classroom.bank(4)).pk]))
    page.get_by_label("A roster, with personal codes").check()
    page.get_by_label("Names").fill("ana\nbo")
    page.get_by_text("Advanced").click()
    page.get_by_label("Maximum exposure").fill("0.5")
    page.get_by_label("Method", exact=True).select_option("fixed")
    expect(page.get_by_label("Maximum exposure")).to_be_hidden()
    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_text("The test is published.")).to_be_visible()
    test = Test.objects.get()
    assert (test.zone, test.options["method"]) == ("Asia/Tokyo", "fixed")
    ana = pupils.Pupil(test).coded(people.code_of(test.examinees.get(name="ana"))).start()
    ana.choose(right=False).finish()
    expect(page.locator("#live")).to_contain_text("Finished · 4 answers", timeout=20_000)
    page.get_by_role("link", name="Close the test").click()
    page.get_by_role("button", name="Close it and score everyone").click()
    expect(page.get_by_role("row", name="ana")).to_contain_text("75%")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download for Excel").click()
    assert download.value.suggested_filename == "made-up-results-final.xlsx"


def test_every_page_suits_a_screen_reader_and_a_phone(page):
    test = classroom.published(options={"length": 12}, levels=pupils.LEVELS, minutes=20)
    done = classroom.crowd(test, 4)[0].examinee_id
    unfinished = classroom.sit(test, "a" * 80, answers=2).attempt.examinee_id

    def check(name, *more):
        assert page.goto(reverse(name, args=[test.pk, *more])).ok
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        for width, scheme in (1200, "light"), (360, "dark"):
            page.set_viewport_size({"width": width, "height": 800})
            page.emulate_media(color_scheme=scheme)
            assert (axe_findings(page), overflows(page)) == ([], False), (name, width)

    for name in "test_again", "test", "test_times", "test_people", "test_slips", "test_close":
        check(name)
    releases.close(test, classroom.author())
    amending.withdraw(test, 1, classroom.author())
    for name in "test_results", "test_questions", "test_history":
        check(name)
    for name, which in ("test_person", unfinished), ("test_question", 0), ("test_delete_person", done):
        check(name, which)
