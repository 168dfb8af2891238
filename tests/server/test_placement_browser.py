"""A language centre's two terms, in a real browser."""

import os
from pathlib import Path

import classroom
from browsing import axe_findings, overflows
from django.urls import reverse
from playwright.sync_api import expect

from tailorcat.server.models import QuestionBank, Test
from tailorcat.server.services import releases


def table(levels, first=0):
    rows = (f"q{n},Question number {n}?,right,wrong,worse,A,{level}" for n, level in enumerate(levels, first))
    text = "\n".join(["id,question,A,B,C,answer,difficulty", *rows])
    return {"name": "English.csv", "mimeType": "text/csv", "buffer": text.encode()}


def press(page, name):
    page.get_by_role("button", name=name).click()


def inspect(page, name):
    """SCREENSHOTS names a folder to keep pictures in."""
    page.wait_for_load_state()
    for width in 360, 1000:
        page.set_viewport_size({"width": width, "height": 800})
        assert not overflows(page), name
    assert axe_findings(page) == [], name
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"placement-{name}.png"), full_page=True)


def test_two_terms(tab, live_server, client):
    client.force_login(classroom.author())
    page = tab(base_url=live_server.url)
    page.context.add_cookies(
        [{"name": "sessionid", "value": client.cookies["sessionid"].value, "url": live_server.url}]
    )
    page.goto(reverse("new_bank"))
    page.get_by_label("File of questions").set_input_files(table(["A2"] * 8 + ["B1"] * 8 + ["B2"] * 8))
    press(page, "Upload")
    press(page, "Accept and make a test")
    press(page, "Publish")
    page.get_by_role("link", name="Close the test").click()
    first, bank = Test.objects.get(), QuestionBank.objects.get()
    classroom.crowd(first, 60)
    press(page, "Close it and score everyone")

    for file, pilots in (table(["B2"] * 3, 24), False), (table(["B2"] * 3, 27), True):
        page.goto(reverse("bank_upload", args=[bank.pk]))
        page.get_by_label("File of questions").set_input_files(file)
        press(page, "Upload")
        page.get_by_label("Add them as pilots").set_checked(pilots)
        press(page, "Add to the bank")
    for position in 0, 1:
        page.goto(reverse("question", args=[bank.pk, position]))
        press(page, "Retire this question")
    page.goto(reverse("bank", args=[bank.pk]))
    inspect(page, "bank")

    page.get_by_role("link", name="Make a test").click()
    page.get_by_label("Questions for each person").fill("6")
    page.get_by_label("Are final on finishing").check()
    page.get_by_text("Levels, and what examinees see").click()
    press(page, "Suggest from the questions’ labels")
    expect(page.locator("#cuts")).to_contain_text("of 24")
    expect(page.locator("form.publish")).to_contain_text("1 pilot question, which does not count, out of 6")
    expect(page.get_by_text("This is too short to grade on.")).to_be_visible()
    inspect(page, "form")
    press(page, "Use these cuts")
    press(page, "Publish")
    expect(page.get_by_text("The test is published.")).to_be_visible()
    second = Test.objects.latest("pk")
    assert second.frozen and second.reference == first.reference
    assert [name for name, _ in second.levels] == ["A2", "B1", "B2"]

    desk = tab(base_url=live_server.url)
    desk.goto(f"/t/{second.slug}/")
    desk.get_by_label("Your name").fill("Student 1")
    press(desk, "Continue")
    expect(desk.get_by_text("Some questions do not count.")).to_be_visible()
    code = desk.locator("p.code").inner_text()
    press(desk, "Start")
    for number in range(1, 8):
        expect(desk.get_by_role("heading", name=f"Question {number} of 7")).to_be_visible()
        desk.get_by_role("radio", name="right").check()
        press(desk, "Send answer")
    expect(desk.get_by_text("You are signed out.")).to_be_visible(timeout=20_000)
    expect(desk.locator(".card")).to_contain_text("Your likeliest level is B2")
    expect(desk.locator(".card")).to_contain_text("This result is final.")
    shown = desk.locator(".card").inner_text()
    inspect(desk, "result")
    for leave in desk.reload, desk.go_back:
        leave()
        expect(desk.get_by_label("Your name")).to_be_visible()

    classroom.crowd(second, 20, seed=2)
    releases.close(second, None)
    desk.reload()
    desk.get_by_label("Your personal code").fill(code)
    press(desk, "Use this code")
    expect(desk.locator(".card")).to_have_text(shown, use_inner_text=True)
