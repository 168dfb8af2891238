"""Every page, and what each kind of visitor gets there. access_table_programs.py has the API and LTI.

An outcome is a status, or the name of the page that a redirect leads to. A "+" after it says that something stored
changes. Without one, nothing may.
"""

from dataclasses import dataclass, field

import bank_uploads
from django.core.files.uploadedfile import SimpleUploadedFile

from tailorcat.server.services import accounts, people

VISITORS = "nobody", "examinee", "other examinee", "other author", "other token", "owner", "owner token"


@dataclass(frozen=True)
class Case:
    route: str
    method: str
    outcomes: dict
    values: dict = field(default_factory=dict)
    """For the route's blanks, and for what is sent. A page's own form supplies the other fields."""
    admitted: tuple = ("owner",)
    """Who may see the owner's words."""
    json: bool = False


def outcomes_of(rest, **named):
    return {who: str(named.get(who.replace(" ", "_"), rest)) for who in VISITORS}


def owned(route, get=200, post=None, **values):
    """Another author is told that it does not exist. A token opens no page."""
    for method, outcome in ("GET", get), ("POST", post):
        if outcome:
            yield Case(route, method, outcomes_of("login", other_author=404, owner=outcome), values)


def any_author(route, method, outcome, **values):
    yield Case(route, method, outcomes_of("login", other_author=outcome, owner=outcome), values)


def anyone(route, method, rest, values=None, **named):
    yield Case(route, method, outcomes_of(rest, **named), values or {})


def accounts_pages(w):
    yield from any_author("", "GET", 200)
    yield from anyone("login/", "GET", 200, owner="home", other_author="home")
    signing_in = {"username": "rival", "password": "a long password"}
    yield from anyone("login/", "POST", "home+", signing_in, owner="home", other_author="home")
    yield from anyone("logout/", "POST", "login", owner="login+", other_author="login+")
    chosen = dict.fromkeys(("new_password1", "new_password2"), "four other words here")
    yield from any_author("password/", "GET", 200)
    yield from any_author("password/", "POST", "home+", old_password="a long password", **chosen)
    # A one-time link admits whoever holds it, and to that one account.
    link = {"token": accounts.SETUP_TOKENS.make_token(w.invited), "username": "invited", **chosen}
    for method, outcome in ("GET", 200), ("POST", "home+"):
        yield from anyone("setup/<int:pk>/<token>/", method, outcome, link | {"pk": w.invited.pk})
        yield from anyone("setup/<int:pk>/<token>/", method, 410, link | {"pk": w.owner.pk})
    yield from anyone("demo/<token>/", "GET", "home+", {"token": accounts.demo_link().split("/")[-2]})
    yield from anyone("demo/<token>/", "GET", 410, link)
    for probe, status in ("healthz", 200), ("readyz", 200), ("metrics", 401):
        yield from anyone(probe, "GET", status)


def bank_pages(w):
    def of_bank(below, get=200, post=None, pk=w.bank.pk, **values):
        return owned(f"banks/<int:pk>/{below}", get, post, pk=pk, **{"position": 0} | values)

    def file():
        return SimpleUploadedFile("quiz.zip", bank_uploads.mixed_zip())

    yield from any_author("banks/new/", "GET", 200)
    yield from any_author("banks/new/", "POST", "bank_preview+", file=file)
    yield from any_author("banks/empty/", "POST", "bank+")
    for below in "", "remarks/", "download/":
        yield from of_bank(below)
    yield from of_bank("preview/", post="bank+", pk=w.draft.pk, act="accept")
    yield from of_bank("upload/", post="bank_preview+", file=file)
    yield from of_bank("media/<name>", name="dot.png")
    yield from of_bank("name/", post="bank+", name="Renamed")
    yield from of_bank("delete/", post="home+", pk=w.unused.pk)
    yield from of_bank("download/<slug:suffix>/", suffix="csv", anyway="")
    written = {"text": "Is it?", "option0": "yes", "option1": "no", "right0": "on"}
    yield from of_bank("questions/new/", post="question+", **written)
    yield from of_bank("questions/<int:position>/", post="question+", text="Reworded?")
    yield from of_bank("questions/<int:position>/retire/", None, "question+")
    yield from of_bank("questions/<int:position>/pilot/", None, "question+", position=6, promote="")
    yield from of_bank("promote/", None, "bank+")
    yield from of_bank("publish/", post="test+", length=3, long_enough="")


def giving_pages(w):
    usual = {"pk": w.closed.pk, "person": w.graded.pk, "place": 0, "suffix": "csv", "release": w.release.pk}

    def of_test(below, get=200, post=None, **values):
        yield from owned(f"tests/<int:pk>/{below}", get, post, **usual | values)
        if "person" in below or "release" in below:  # Another author's own test is no way to them.
            sent = usual | values | {"pk": w.rivals_test.pk}
            yield from owned(f"tests/<int:pk>/{below}", get and 404, post and 404, **sent)

    for below in (
        *("", "live/", "people/slips/", "people/<int:person>/", "people/<int:person>/sheet/", "sheets/", "results/"),
        *("results.<slug:suffix>", "answers.<slug:suffix>", "releases/<int:release>.<slug:suffix>", "questions/"),
        *("length/", "growth/", "history/"),
    ):
        yield from of_test(below)
    yield from of_test("growth.<slug:suffix>")
    yield from of_test("again/", post="test+", long_enough="", access="open")
    yield from of_test("retest/", post="test+")
    yield from of_test("preview/", None, "join+", pk=w.test.pk)
    yield from of_test("times/", post="test+", pk=w.test.pk, closes_at="2999-01-01T09:00")
    yield from of_test("close/", post="test_results+", pk=w.test.pk)
    yield from of_test("people/", post="test_people+", pk=w.test.pk, roster="Pupil Four")
    yield from of_test("people/<int:person>/accept/", None, "test_person+", person=w.quitter.pk)
    yield from of_test("people/<int:person>/delete/", post="test_people+")
    yield from of_test("people/<int:person>/void/", post="test_person+", reason="Ill")
    yield from of_test("people/<int:person>/level/", post="test_person+", reason="Ill", level="High")
    yield from of_test("people/<int:person>/link/", post="test_link+", unlink="")
    yield from of_test("questions/<int:place>/", post="test_question+", key=1)
    yield from of_test("questions/<int:place>/withdraw/", None, "test_question+")
    yield from of_test("questions/<int:place>/accept/", None, "test_question+", place=5, answer="maybe")


def examinee_pages(w):
    """What is sent names the first examinee's attempt. The other is in the same test, and on its first question."""
    sent = {"slug": w.test.slug, "attempt": w.turn.attempt.pk, "step": 1, "option": 0, "number": 1, "token": w.picture}

    def page(below, method, rest, own, other=None, **values):
        outcomes = outcomes_of(rest, examinee=own, other_examinee=other or rest)
        return Case(f"t/<slug:slug>/{below}", method, outcomes, sent | values, ("examinee",))

    yield page("", "GET", 200, 200)
    yield page("", "POST", 200, 200, name="Not on the roster")
    yield page("", "POST", "join", "join", code=people.code_of(w.pupil))
    yield page("", "POST", "200+", "200+", code=people.code_of(w.graded))  # Another test's code counts as a guess.
    yield page("start", "POST", "join", "join")
    yield page("answer", "POST", "join", "feedback+")
    yield page("answer", "POST", "join", "join", slug=w.rivals_test.slug)
    yield page("leave", "GET", "join", 200, 200)
    yield page("leave", "POST", "join", "join")
    yield page("clock", "GET", "join", 200, 200)
    yield page("clock", "POST", "join", "200+")
    yield page("time-up", "POST", "join", "200+")
    yield page("feedback/<int:number>", "GET", "join", 200, 404)
    yield page("feedback/<int:number>", "GET", "join", 404, 404, number=2)
    yield page("media/<slug:token>", "GET", 404, 200, 200)  # Their own question has the same picture.
    yield page("media/<slug:token>", "GET", 404, 404, slug=w.closed.slug)
