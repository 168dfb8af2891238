import os
from pathlib import Path

import classroom
import pytest
from bank_uploads import PNG, mixed_zip
from browsing import axe_findings, overflows
from playwright.sync_api import expect

from tailorcat.server.models import QuestionBank
from tailorcat.server.services import accounts, banks, publishing, releases


def file(name, data):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def sign_in(page, live_server):
    classroom.author()
    page.goto(live_server.url)
    page.get_by_label("User name").fill("author")
    page.get_by_label("Password").fill("a long password")
    press(page, "Sign in")


def look(page, name):
    """SCREENSHOTS names a folder to keep a picture of each page in."""
    page.wait_for_load_state()
    for width in 360, 1200:
        page.set_viewport_size({"width": width, "height": 800})
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{name}-{width}.png"), full_page=True)
        assert (axe_findings(page), overflows(page)) == ([], False), (name, width)


def test_three_clicks_to_the_publish_form_and_an_edit_without_javascript(tab, live_server):
    page = tab(java_script_enabled=False)
    sign_in(page, live_server)
    page.get_by_label("File of questions").set_input_files(file("quiz.zip", mixed_zip()))
    press(page, "Upload and preview")
    expect(page.get_by_alt_text("A single dot")).to_have_js_property("naturalWidth", 1)
    press(page, "Accept and make a test")
    bank = QuestionBank.objects.get()
    expect(page).to_have_url(f"{live_server.url}/banks/{bank.pk}/publish/")
    expect(page.get_by_role("button", name="Publish")).to_be_visible()

    page.goto(f"{live_server.url}/banks/{bank.pk}/questions/new/")
    page.get_by_label("Question", exact=True).fill("Which letter\nis last?")
    press(page, "More options")
    for number, letter in enumerate("uvwxyz", 1):
        page.get_by_label(f"Option {number}", exact=True).fill(letter)
    page.get_by_label("Option 6 is right").check()
    page.get_by_label("Add a picture or a sound").set_input_files(file("z.png", PNG))
    page.get_by_label("What it shows").fill("The alphabet")
    press(page, "Save")
    expect(page.get_by_alt_text("The alphabet")).to_have_js_property("naturalWidth", 1)
    press(page, "Save")
    expect(page.get_by_role("status")).to_have_text("Nothing was changed.")
    assert [option.correct for option in banks.in_use(bank).last().item.question.options] == [False] * 5 + [True]


def test_a_file_past_the_limit_is_refused_before_it_is_sent(tab, live_server):
    page = tab()
    sign_in(page, live_server)
    chooser = page.get_by_label("File of questions")
    page.wait_for_load_state()
    assert chooser.get_attribute("data-most") == "200000000"
    chooser.evaluate("input => input.dataset.most = 10")
    chooser.set_input_files(file("a.csv", b"x" * 11))
    assert "200 MB" in chooser.evaluate("input => input.validationMessage")


@pytest.mark.usefixtures("transactional_db")
def test_every_page_is_accessible_narrow_and_wide(tab, live_server, settings):
    page, settings.PUBLIC_URL = tab(), live_server.url
    page.goto(accounts.setup_link(accounts.invite("second")))
    look(page, "setup")
    page.goto(live_server.url)
    look(page, "login")
    sign_in(page, live_server)
    look(page, "first")
    page.get_by_label("File of questions").set_input_files(file("odd.csv", b"Soru,Bir,Iki,Cevap\nNe?,a,b,a\n"))
    press(page, "Upload and preview")
    look(page, "mapping")
    press(page, "Discard")
    page.get_by_label("File of questions").set_input_files(file("Year 7 quiz.zip", mixed_zip()))
    press(page, "Upload and preview")
    look(page, "preview")
    press(page, "Accept only")
    page.wait_for_load_state()
    url, bank = page.url, QuestionBank.objects.get()
    for position in 2, 3, 4, 5:
        banks.retire(bank.revisions.get(position=position))
    exam = publishing.publish(bank, "Autumn exam", {"length": 2})
    for number in range(4):
        classroom.sit(exam, f"Pupil {number}", lambda place, number=number: place < number)
    releases.close(exam, None)
    banks.retire(bank.revisions.get(position=4), False)
    rests = (
        "",
        "questions/0/",
        "questions/new/?kind=numeric",
        "name/",
        "delete/",
        "download/",
        "download/gift/",
        "../../",
    )
    for number, rest in enumerate(rests):
        page.goto(url + rest)
        look(page, f"bank{number}")
