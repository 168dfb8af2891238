"""The page of tokens and the API's reference, in Chromium."""

import pytest
from browsing import axe_findings, overflows
from teacher import signed_in

from tailorcat.server.api.reference import schema

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_token_is_shown_once_and_revoked_at_once(tab, live_server, client):
    page = signed_in(tab, live_server, client)
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto("/")
    page.get_by_role("link", name="API tokens").click()
    page.get_by_label("What it is for").fill("<b>Harness</b>")
    page.get_by_role("button", name="Make a token").click()
    token = page.inner_text("#token")
    assert axe_findings(page) == [] and not overflows(page)
    bearer = {"Authorization": f"Bearer {token}"}
    assert page.request.get("/api/v1/tests", headers=bearer).status == 200
    assert token not in page.goto("/tokens/").text()
    page.get_by_role("button", name="Revoke <b>Harness</b>").click()
    page.get_by_text("The token is revoked").wait_for()
    assert page.request.get("/api/v1/tests", headers=bearer).status == 401


def test_the_reference_lists_every_endpoint_and_loads_nothing_from_elsewhere(tab, live_server):
    page, asked = tab(viewport={"width": 360, "height": 700}), []
    page.on("request", lambda request: asked.append(request.url))
    assert "unsafe" not in page.goto(f"{live_server.url}/api/v1/docs").headers["content-security-policy"]
    assert all(url.startswith(live_server.url) for url in asked)
    listed = page.locator("nav .endpoints code").all_inner_texts()
    assert set(listed) == {f"{verb.upper()} {path}" for path, verbs in schema()["paths"].items() for verb in verbs}
    assert page.evaluate("[...document.querySelectorAll('a[href^=\"#\"]')].every(a => document.querySelector(a.hash))")
    assert axe_findings(page) == [] and not overflows(page)
