"""The API's and LTI's part of the table in access_table.py."""

import classroom
import pytest
from access_table import Case, any_author, anyone, outcomes_of, owned
from django.core import signing
from django.core.files.uploadedfile import SimpleUploadedFile

from tailorcat.bank import Bank, Item
from tailorcat.server.api.models import Token
from tailorcat.server.lti.settings import INSTALLED as HAS_LTI
from tailorcat.server.services import banks, publishing


def api_endpoints(w):
    """Only a token opens these: not even the owner's session does."""
    things = {"bank_id": w.bank.pk, "test_id": w.test.pk, "attempt_id": w.turn.attempt.pk}
    things["media_id"] = w.bank.media.get().pk

    def endpoint(method, below, own, other=404, json=False, **values):
        named = {name: pk for name, pk in things.items() if name in below}
        outcomes = outcomes_of(401, owner_token=own, other_token=other)
        return Case(f"api/v1/{below}", method, outcomes, named | values, ("owner token",), json)

    def file():
        return SimpleUploadedFile("quiz.csv", b"question,A,B,answer\nIs it?,yes,no,A\nIs that?,yes,no,B\n")

    for below in "banks", "tests":
        yield endpoint("GET", below, 200, 200)
        yield endpoint("POST", below, "200+", "200+", bank=file)
    yield endpoint("POST", "tests", "200+", 422, bank_id=w.bank.pk, length=3)
    for below in "", "/items":
        yield endpoint("GET", f"banks/<int:bank_id>{below}", 200)
    yield endpoint("DELETE", "banks/<int:bank_id>", "200+", bank_id=w.unused.pk)
    for below in "", "/roster", "/attempts", "/results":
        yield endpoint("GET", f"tests/<int:test_id>{below}", 200)
    yield endpoint("POST", "tests/<int:test_id>/close", "200+")
    yield endpoint("POST", "tests/<int:test_id>/roster", "200+", json=True, people=["Pupil Four"])
    yield endpoint("POST", "tests/<int:test_id>/attempts", "200+", json=True, examinee="Pupil Three")
    yield endpoint("GET", "attempts/<int:attempt_id>", 200)
    yield endpoint("POST", "attempts/<int:attempt_id>/answers", "200+", json=True, step=1, correct=True)
    yield endpoint("GET", "media/<int:media_id>", 200)


def api_pages(w):
    for below in "docs", "openapi.json":
        yield from anyone(f"api/v1/{below}", "GET", 200)
    yield from anyone("api/v1/<path:rest>", "GET", 404, {"rest": "nothing"})
    yield from any_author("tokens/", "GET", 200)
    yield from any_author("tokens/", "POST", "200+", name="Another")
    yield from owned("tokens/<int:pk>/revoke/", None, "tokens+", pk=Token.objects.get(owner=w.owner).pk)
    ids = banks.store(classroom.author(), Bank((Item("one"), Item("two"))))
    bare = publishing.publish(ids, "Bare ids", {"length": 2}, bare_ids=True)
    yield from anyone("t/<caller_only:slug>/", "GET", 200, {"slug": bare.slug})


def lti_pages(w):
    """No session or token stands in for a platform's signature. Signed launches are in LTI's own tests."""
    if not HAS_LTI:
        pytest.skip("the lti extra is not installed")
    from tailorcat.server.lti import registering
    from tailorcat.server.lti.framing import address

    platform, site = registering.begin(w.owner, "Private platform"), "https://localhost"
    details = dict.fromkeys(("issuer", "keyset_url", "token_url", "auth_url"), site)
    form = registering.DetailsForm(platform, details | {"client_id": "ours", "deployments": "1"})
    assert form.is_valid() and form.save()
    link = platform.links.create(deployment="1", resource="quiz", test=classroom.published())
    learner = {"subject": "5", "name": "Learner", "teaches": False, "learns": True, "pretends": False, "deep": None}
    activity = {"deployment": "1", "resource": "quiz", "course": "", "slug": "", "column": ""}
    launch = platform.launches.create(nonce="accepted", message=learner | activity)
    ticket = signing.dumps(launch.nonce, salt=address("lti_visit", platform))

    yield from any_author("lti/", "GET", 200)
    yield from any_author("lti/", "POST", "lti_platform+", name="Another")
    yield from owned("lti/platforms/<int:pk>/", post="lti_platform+", pk=platform.pk, deployments="1\n2")
    yield from owned("lti/platforms/<int:pk>/remove/", post="lti_platforms+", pk=platform.pk)
    yield from owned("lti/links/<int:pk>/", post="lti_link+", pk=link.pk, shut="")

    def framed(below, method, outcome, **values):
        return anyone(f"lti/<uuid:uuid>/{below}", method, outcome, {"uuid": platform.registration.uuid, **values})

    yield from framed("keys", "GET", 200)
    for method in "GET", "POST":
        yield from framed("login", method, "lti_login", iss=site, login_hint="5")
    yield from framed("launch", "POST", 400, id_token="unsigned", state="made up")
    yield from framed("visit", "POST", 400, ticket=launch.nonce)
    yield from framed("visit", "POST", "join+", ticket=ticket)
