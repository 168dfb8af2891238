"""Every address is tried by every kind of visitor, as tests/access_table.py sets out."""

import copy
import re
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from access_table import VISITORS, Case, accounts_pages, bank_pages, examinee_pages, giving_pages
from access_table_programs import api_endpoints, api_pages, lti_pages
from access_world import SECRETS, World, stored
from django.db import connection, transaction
from django.urls import URLResolver, get_resolver, path, resolve
from lxml import html

pytestmark = pytest.mark.django_db
GROUPS = accounts_pages, bank_pages, giving_pages, examinee_pages, api_endpoints, api_pages, lti_pages
BLANK = re.compile(r"<(?:\w+:)?(\w+)>")


@pytest.fixture
def world(settings):
    settings.METRICS_TOKEN = "for the metrics alone"
    return World()


def routes(patterns, above=""):
    for each in patterns:
        route = above + str(each.pattern)
        yield from routes(each.url_patterns, route) if isinstance(each, URLResolver) else [route]


def test_the_table_has_every_address(world):
    patterns = get_resolver().url_patterns
    listed = {case.route for group in GROUPS for case in group(world)}
    assert set(routes(patterns)) - listed == set()
    assert set(routes([*patterns, path("new/", print)])) - listed == {"new/"}


def test_the_table_has_every_method_of_the_api(world):
    paths = world.clients["nobody"].get("/api/v1/openapi.json").json()["paths"]
    offered = {(url, method.upper()) for url, methods in paths.items() for method in methods}
    assert offered == {("/" + BLANK.sub(r"{\1}", case.route), case.method) for case in api_endpoints(world)}


@contextmanager
def undone(client):
    """Whatever a request does, to the database or the cookies, the next one starts from the same place."""
    cookies = copy.deepcopy(client.cookies)
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
    client.cookies = cookies


def filled(world, case):
    """The address, and what the owner's browser would send there."""
    url = "/" + BLANK.sub(lambda blank: str(case.values[blank[1]]), case.route)
    sent = {name: value for name, value in case.values.items() if name not in BLANK.findall(case.route)}
    if case.method != "POST" or "owner" not in case.admitted:
        return url, sent
    with undone(owner := world.clients["owner"]):
        page = html.fromstring(owner.get(url).content or "<p>")
    fields = {}
    for form in page.xpath("//main//form[@method='post'][not(@action) or @action=$url]", url=url):
        for name, value in form.form_values():
            fields.setdefault(name, []).append(value)
    return url, fields | sent


def outcome_of(client, case, url, sent, before):
    written, sent = [], {name: value() if callable(value) else value for name, value in sent.items()}
    kind = {"content_type": "application/json"} if case.json else {}

    def note(execute, sql, *rest):
        written.append(not sql.lstrip().startswith(("SELECT", "SAVEPOINT", "RELEASE")))
        return execute(sql, *rest)

    with undone(client):
        with connection.execute_wrapper(note):
            response = getattr(client, case.method.lower())(url, sent, **kind)
        changed = any(written) and stored() != before
    goes_to = response.get("Location") and resolve(urlsplit(response["Location"]).path).url_name
    return f"{goes_to or response.status_code}{'+' * changed}", response.getvalue().decode(errors="replace")


def with_other_methods(cases):
    """A method that the table does not give for an address is tried too. It must change nothing, and show nothing."""
    listed = {(case.route, case.method) for case in cases}
    for case in {case.route: case for case in reversed(cases)}.values():
        for method in "GET", "POST":
            if (case.route, method) not in listed:
                yield Case(case.route, method, {}, case.values, case.admitted)
    yield from cases


@pytest.mark.parametrize("group", GROUPS)
def test_each_visitor_gets_what_the_table_says(world, group):
    cases, wrong = list(group(world)), []
    before = stored()
    for case in with_other_methods(cases):
        url, sent = filled(world, case)
        for who in VISITORS:
            if not case.outcomes and who in case.admitted:
                continue
            outcome, text = outcome_of(world.clients[who], case, url, sent, before)
            if outcome != case.outcomes.get(who, outcome.rstrip("+")):
                wrong.append(f"{case.method} {url} as {who}: {outcome}, not {case.outcomes.get(who, 'unchanged')}")
            shown = {secret for secret in SECRETS if secret in text}
            if who == "other examinee" and url.startswith("/t/"):
                shown -= {"Which?"}  # They have a question of their own.
            if shown and who not in case.admitted:
                wrong.append(f"{case.method} {url} shows {shown} to {who}")
    assert not wrong, "\n".join(wrong)
    assert stored() == before
