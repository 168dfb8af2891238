from urllib.parse import urlencode

import classroom
import pytest
from browsing import axe_findings, overflows
from django.urls import reverse
from lti_school import INSTRUCTOR, quietly, running_school
from playwright.sync_api import expect
from teacher import signed_in

from tailorcat.server.lti.models import Platform
from tailorcat.server.services import releases


def suits_everyone(page):
    page.wait_for_load_state()
    assert axe_findings(page) == [], page.url
    assert not overflows(page), page.url


def framed(page, school, *arguments, **options):
    page.goto(f"{school.url}/course?{urlencode({'src': school.start(*arguments, **options)})}")
    return page.frames[1]


@quietly
def test_the_whole_round_in_frames(tab, live_server, client, settings):
    """The tool is at localhost and the platform at 127.0.0.1, which a browser takes for different sites."""
    settings.PUBLIC_URL = live_server.url
    test, author = classroom.published(options={"length": 2}), signed_in(tab, live_server, client)
    with running_school() as school:
        author.set_viewport_size({"width": 360, "height": 800})
        author.goto(reverse("lti_platforms"))
        author.get_by_label("Name").fill("School")
        author.get_by_role("button", name="Get its addresses").click()
        for name, value in school.details().items():
            author.fill(f"[name={name}]", value)
        school.add_tool(*author.locator("section > dl code").all_inner_texts())
        author.get_by_role("button", name="Save").click()
        author.get_by_text("Steps for Canvas").click()
        suits_everyone(author)
        school.platform = Platform.objects.get()

        page = tab()
        frame = framed(page, school, "t", roles=INSTRUCTOR, deep=True)
        frame.get_by_label("A test").check()
        suits_everyone(frame)
        frame.get_by_role("button", name="Use this test").click()
        expect(frame.get_by_role("heading")).to_have_text("Added")
        custom = {"https://purl.imsglobal.org/spec/lti/claim/custom": school.items[0]["custom"]}

        # A browser that keeps no cookie for the frame.
        blocked = tab()
        blocked.goto(school.url + "/course?src=about:blank")
        check = page.request.get(school.start("1", claims=custom), max_redirects=0).headers["location"]
        blocked.frames[1].goto(check)
        suits_everyone(blocked.frames[1])
        with blocked.context.expect_page() as opened:
            blocked.frames[1].get_by_role("link", name="Go on in a new window").click()
        opened.value.get_by_role("button", name="Start").click()
        opened.value.get_by_role("radio").first.check()
        opened.value.locator("main form button").first.click()
        expect(opened.value.get_by_text("Question 2")).to_be_visible()

        frame = framed(page, school, "1", claims=custom)
        button = frame.get_by_role("button", name="Open the test")
        button.wait_for()
        suits_everyone(frame)
        with page.context.expect_page() as opened:
            button.click()
        opened.value.get_by_role("radio").first.check()
        with opened.value.expect_response("**/answer"):
            opened.value.locator("main form button").first.click()
        opened.value.close()

        releases.close(test, None)
        school.send()
        (percent,) = releases.standings_of(test).persons["percent"]
        assert school.grades() == {"1": pytest.approx(percent, abs=0.01)}
        frame = framed(page, school, "t", roles=INSTRUCTOR, claims=custom)
        expect(frame.get_by_role("row", name="Pupil 1")).to_contain_text("Sent")
        suits_everyone(frame)
        author.reload()
        author.get_by_role("link", name="A test").click()
        suits_everyone(author)
