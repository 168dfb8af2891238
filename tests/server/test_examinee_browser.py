import os
from datetime import timedelta
from pathlib import Path

import pytest
from browsing import axe_findings, overflows
from classroom import published
from django.db.models import F
from django.utils import timezone
from playwright.sync_api import expect
from pupils import LEVELS, only, varied

from tailorcat.server.models import Answer, Attempt, Step, Test
from tailorcat.server.services import releases

pytestmark = pytest.mark.django_db(transaction=True)

PHONE, DESK = {"width": 360, "height": 740}, {"width": 1100, "height": 720}
IN_ORDER = {"method": "fixed", "length": 6}
KEYS = {
    "triangle": ["Right-angled"],
    "prime": ["2", "7"],
    "نجم": ["True"],
    "hear": "silence",
    "rope": "5",
    "ferry": ["The bridge is closed"],
}


@pytest.fixture
def door(tab, live_server):
    def opened(test, **options):
        page = tab(**options)
        page.goto(f"{live_server.url}/t/{test.slug}/")
        return page

    return opened


def press(page, name):
    page.get_by_role("button", name=name).click()


def heading(page, words):
    expect(page.locator("h1")).to_contain_text(words, timeout=20_000)


def start(page):
    page.get_by_label("Your name").fill("Pupil")
    press(page, "Continue")
    press(page, "Start")
    heading(page, "Question 1")
    page.wait_for_load_state()
    return page


def option(page, text):
    return page.locator("label.option", has=page.get_by_text(text, exact=True)).locator("input")


def key_of(page):
    stem = page.locator("#stem").inner_text()
    return next((word, key) for word, key in KEYS.items() if word in stem)


def fill_in(page, key):
    if isinstance(key, str):
        page.get_by_role("textbox", name="Your answer").fill(key)
    else:
        for text in key:
            option(page, text).check()


def until(page, condition):
    for _ in range(200):
        if condition():
            return
        page.wait_for_timeout(50)
    pytest.fail("It never happened")


def inspect(page, name):
    """Light on a desk, dark on a phone. SCREENSHOTS names a folder to keep pictures in."""
    for scheme, size in (("dark", PHONE), ("light", DESK)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size(size)
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{scheme}-{name}.png"), full_page=True)
        assert (name, scheme, axe_findings(page), overflows(page)) == (name, scheme, [], False)


def test_every_kind_of_question_is_shown_and_accessible(door):
    test = published(varied(), IN_ORDER, minutes=20, levels=LEVELS)
    Test.objects.update(title="End-of-term review")
    page = door(test)
    inspect(page, "door")
    start(page)
    for number in range(1, 7):
        heading(page, f"Question {number} of 6")
        word, key = key_of(page)
        fill_in(page, key)
        inspect(page, f"question-{list(KEYS).index(word)}")
        stem = page.locator("#stem")
        if word == "triangle":
            assert page.get_by_alt_text("A triangle").evaluate("picture => picture.naturalWidth") == 220
        elif word == "hear":
            assert page.locator("audio[controls]").evaluate("sound => sound.play().then(() => sound.duration)") == 1
        elif word == "rope":
            assert stem.locator("msqrt").bounding_box()["width"] > 20 and "$" not in stem.inner_text()
        elif word == "نجم":
            expect(stem).to_have_css("direction", "rtl")
            expect(page.locator("fieldset")).to_have_css("direction", "rtl")
        elif word == "ferry":
            passage, question = page.locator(".passage").bounding_box(), page.locator("#answer").bounding_box()
            assert passage["y"] == question["y"] and passage["x"] + passage["width"] < question["x"]
        press(page, "Send answer")
    expect(page.locator(".outcome")).to_contain_text("100%", timeout=20_000)
    inspect(page, "result")
    page.get_by_role("link", name="Clear the screen").click()
    expect(page.get_by_label("Your name")).to_be_visible()


def test_the_entry_question_and_the_pages_around_a_test(door):
    options = {"method": "stradaptive", "entry_question": "How long have you studied this? | A year=1 | Longer=3"}
    test = published(options=options, minutes=20, closes_at=timezone.now() + timedelta(minutes=10))
    page = door(test)
    here = page.url
    page.get_by_label("Your personal code").fill("wrong")
    press(page, "Use this code")
    heading(page, "A test")
    inspect(page, "wrong-code")
    page.get_by_label("Your name").fill("A pupil with a rather long name, as some have")
    press(page, "Continue")
    option(page, "Longer").check()
    inspect(page, "briefing")
    press(page, "Start")
    heading(page, "Question 1")
    assert Step.objects.get().revision.item.level == 3
    releases.close(test, None)
    for name, below in (("incomplete", ""), ("leave", "leave"), ("missing", "nothing")):
        page.goto(here + below)
        inspect(page, name)
    page.context.clear_cookies()
    page.goto(here)
    inspect(page, "closed")
    Test.objects.update(closed_at=None, opens_at=timezone.now() + timedelta(minutes=5))
    page.reload()
    inspect(page, "early")


def test_row_8_practice_asks_again_then_explains(door):
    page = start(door(published(only("picture"), {"length": 1}, mode="practice")))
    press(page, "Send answer")
    expect(page.get_by_role("alert")).to_be_focused()
    inspect(page, "ask-again")
    option(page, "Obtuse").check()
    press(page, "Send answer")
    expect(page.get_by_role("heading", name="That is not right")).to_be_focused()
    page.reload()
    expect(page.locator(".option.right")).to_contain_text("Right-angled")
    inspect(page, "feedback")
    page.get_by_role("link", name="Finish").click()
    heading(page, "You have finished")


def test_without_javascript_on_a_phone(door):
    page = start(door(published(varied(), IN_ORDER, minutes=20), java_script_enabled=False, viewport=PHONE))
    assert "when this page loaded" in page.get_by_role("timer").inner_text()
    for number in range(1, 7):
        heading(page, f"Question {number}")
        fill_in(page, key_of(page)[1])
        press(page, "Send answer")
    expect(page.locator(".outcome")).to_contain_text("100%")


def test_by_keyboard_alone(door):
    page = door(published(varied(), IN_ORDER))

    def reach(target, key="Tab"):
        for _ in range(20):
            if target.evaluate("element => element === document.activeElement"):
                return
            page.keyboard.press(key)
        pytest.fail(f"{key} never reaches {target}")

    reach(page.get_by_label("Your name"))
    page.keyboard.type("Pupil\n")
    reach(page.get_by_role("button", name="Start"))
    with page.expect_navigation():
        page.keyboard.press("Enter")
    for number in range(1, 7):
        heading(page, f"Question {number}")
        if number > 1:
            expect(page.locator("h1")).to_be_focused()
        _, key = key_of(page)
        reach(page.locator("fieldset input").first)
        if isinstance(key, str):
            page.keyboard.type(key)
        else:
            for text in key:
                reach(option(page, text), "ArrowDown" if len(key) == 1 else "Tab")
                page.keyboard.press("Space")
        page.keyboard.press("Enter")
    heading(page, "You have finished")
    assert list(Answer.objects.values_list("mark", flat=True)) == [1] * 6


def test_rows_11_and_12_another_browser_a_double_click_and_a_stale_tab(door):
    test = published()
    first, second = start(door(test)), door(test)
    second.get_by_label("Your personal code").fill(first.locator(".reminder .code").text_content())
    press(second, "Use this code")
    heading(second, "Question 1")
    first.get_by_role("radio").first.check()
    first.get_by_role("button", name="Send answer").dblclick(delay=60)
    heading(first, "Question 2")
    assert not first.locator("#problem").count()
    shown, stored = first.locator("fieldset").inner_text(), Answer.objects.get().response
    for _ in range(5):
        first.reload()
        assert first.locator("fieldset").inner_text() == shown
    second.get_by_role("radio").nth((Step.objects.get(number=0).order.index(stored[0]) + 1) % 4).check()
    press(second, "Send answer")
    expect(second.get_by_text("the first one stands")).to_be_visible()
    assert second.locator("fieldset").inner_text() == shown
    assert (Attempt.objects.count(), Answer.objects.get().response) == (1, stored)


def test_an_answer_is_kept_through_a_minute_without_a_connection(door):
    page = door(published(minutes=20))
    page.clock.install()
    start(page).context.set_offline(True)
    page.get_by_role("radio").nth(2).check()
    press(page, "Send answer")
    expect(page.locator("#trouble")).to_contain_text("Your answer is kept here")
    for _ in range(12):
        page.clock.fast_forward(5000)
    expect(page.get_by_role("radio").nth(2)).to_be_checked()
    inspect(page, "offline")
    assert not Answer.objects.exists()
    page.context.set_offline(False)
    heading(page, "Question 2")
    expect(page.locator("#trouble")).to_be_empty()
    assert Answer.objects.get().response == [Step.objects.get(number=0).order[2]]


def test_an_answer_whose_reply_was_lost_is_stored_once_and_without_remark(door):
    page = start(door(published()))
    page.route("**/answer", lambda route: (route.fetch(), route.abort()), times=1)
    page.get_by_role("radio").first.check()
    press(page, "Send answer")
    heading(page, "Question 2")
    assert Answer.objects.count() == 1 and not page.locator(".notice").count()


def test_row_13_the_selection_counts_when_time_runs_out(door):
    page = door(published(minutes=1))
    page.clock.install()
    start(page).route("**/clock", lambda route: route.abort())  # So that no draft is there to fall back on.
    page.get_by_role("radio").nth(Step.objects.get().order.index(0)).check()
    Attempt.objects.update(deadline=timezone.now())
    page.clock.fast_forward(60_000)
    heading(page, "Time is up")
    assert Answer.objects.get().mark == 1


def test_row_14_a_tab_closed_past_the_deadline_keeps_its_selection(door):
    page = start(door(published(minutes=10)))
    page.get_by_role("radio").nth(Step.objects.get().order.index(0)).check()
    until(page, lambda: Step.objects.get().draft)
    here, later = page.url, page.context.new_page()
    page.close()
    Attempt.objects.update(deadline=F("deadline") - timedelta(minutes=11))
    later.goto(here)
    heading(later, "Time is up")
    assert Answer.objects.get().mark == 1


def test_row_15_the_clock_speaks_only_at_its_marks(door):
    page = door(published(minutes=5.5))
    page.clock.install()
    start(page).evaluate("""() => {
        window.said = [];
        const live = "[aria-live]:not([aria-live=off]), [role=status], [role=alert], [role=log]";
        const note = ({ target }) => target.closest(live) && said.push(target.textContent);
        new MutationObserver((all) => all.forEach(note)).observe(document.body, { subtree: true, childList: true });
    }""")
    for _ in range(28):
        page.clock.fast_forward(10_000)
    expect(page.get_by_role("timer")).to_contain_text("0:")
    assert page.evaluate("said") == ["Five minutes left.", "One minute left."]
