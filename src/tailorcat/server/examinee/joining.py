"""Getting in and out: a name or a code, what to expect, starting, and signing out."""

import math
import secrets
from datetime import datetime
from typing import Any, NamedTuple

from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from tailorcat.errors import UserError
from tailorcat.server.examinee.guessing import Guesser, stamp
from tailorcat.server.examinee.identity import Stranger, examinee_of, sign_in, sign_out, voided_attempt_of
from tailorcat.server.examinee.pages import by_script, go_to, guarded, page
from tailorcat.server.examinee.result import result_page
from tailorcat.server.examinee.shown import outline_of
from tailorcat.server.examinee.turns import turn_page
from tailorcat.server.models import Examinee, Test
from tailorcat.server.services import attempts, hot_queries, people


class Moment(NamedTuple):
    at: datetime
    zone: str


@guarded
def join(request: HttpRequest, slug: str) -> HttpResponse:
    if request.method == "POST":
        test = _test_at(slug)
        return _enter_by_code(request, test) if "code" in request.POST else _enter_by_name(request, test)
    try:
        examinee = examinee_of(request, slug)
    except Stranger:
        if voided := voided_attempt_of(request, slug):
            return result_page(request, voided, at_once=True)
        if by_script(request):
            return HttpResponse(status=403)
        return _door(request, _test_at(slug))
    if not hasattr(examinee, "attempt"):
        return _briefing(request, examinee)
    turn = attempts.current(examinee.attempt.pk)
    turn.attempt.examinee = examinee
    response = turn_page(request, turn, repeated="repeated" in request.GET)
    if turn.step:
        sign_in(response, examinee, turn.attempt)
    return response


@guarded
def start(request: HttpRequest, slug: str) -> HttpResponse:
    examinee, response = examinee_of(request, slug), go_to(slug)
    if request.method != "POST" or hasattr(examinee, "attempt"):
        return response
    prior = None
    if examinee.prior is None and (question := outline_of(examinee.test).entry_question):
        numbers = {str(number): number for number in range(1, len(question.options) + 1)}
        if (prior := numbers.get(request.POST.get("entry", ""))) is None:
            return _briefing(request, examinee, problem=_("Choose one option."))
    try:
        sign_in(response, examinee, attempts.begin(examinee, prior).attempt)
    except attempts.NotOpen:
        return _briefing(request, examinee)
    return response


@guarded
def leave(request: HttpRequest, slug: str) -> HttpResponse:
    if request.method != "POST":
        return page(request, "leave", examinee_of(request, slug))
    response = go_to(slug)
    sign_out(response, slug)
    return response


def _test_at(slug: str) -> Test:
    if test := hot_queries.test_where("slug", slug):
        return test
    raise Http404


def _state(test: Test) -> str:
    now = timezone.now()
    if test.mode == Test.Mode.SIMULATED:
        return "simulated"
    return "open" if test.is_open(now) else "closed" if test.is_over(now) else "early"


def _door(request: HttpRequest, test: Test, **notes: str) -> HttpResponse:
    fields = {"name": request.POST.get("name", ""), "entered": request.POST.get("code", ""), "opened": stamp()}
    return page(request, "door", test, **_facts(test), ticket=secrets.token_hex(16), **(fields | notes))


def _facts(test: Test) -> dict[str, Any]:
    found = {_state(test): True, "by_name": test.access == Test.Access.OPEN, "mode": str(test.get_mode_display())}
    return found | {"opens": test.opens_at and Moment(test.opens_at, test.zone)}


def _enter_by_name(request: HttpRequest, test: Test) -> HttpResponse:
    if test.access != Test.Access.OPEN or _state(test) != "open":
        return _door(request, test)
    if not (name := " ".join(request.POST.get("name", "").split())):
        return _door(request, test, name_problem=_("Type your name."))
    try:
        examinee = people.walk_in(test, name, request.POST.get("ticket") or secrets.token_hex(16))
        if hasattr(examinee, "attempt") and not _is_here(request, examinee):
            # The form was brought back from the browser's history after its first user had signed out.
            examinee = people.enrol(test, [people.Person(name)])[0]
    except UserError as error:
        return _door(request, test, name_problem=str(error))
    return _admit(examinee)


def _is_here(request: HttpRequest, examinee: Examinee) -> bool:
    try:
        return examinee_of(request, examinee.test.slug) == examinee
    except Stranger:
        return False


def _enter_by_code(request: HttpRequest, test: Test) -> HttpResponse:
    if test.mode == Test.Mode.SIMULATED:
        return _door(request, test)
    guesser = Guesser(request, test)
    if refusal := guesser.refusal():
        response = _door(request, test, code_problem=refusal)
        response.status_code = 429
        return response
    if examinee := people.by_code(test, request.POST.get("code", "")):
        return _admit(examinee)
    guesser.fail()
    problem = _("That is not a code for this test. Check it and try again.")
    return _door(request, test, code_problem=problem, opened=stamp(guesser.period))


def _admit(examinee: Examinee) -> HttpResponse:
    response = go_to(examinee.test.slug)
    sign_in(response, examinee)
    return response


def _briefing(request: HttpRequest, examinee: Examinee, problem: str = "") -> HttpResponse:
    test, now = examinee.test, timezone.now()
    if not examinee.preview and _state(test) != "open":
        return page(request, "door", examinee, **_facts(test))
    outline, deadline = outline_of(test), people.deadline_for(test, examinee.extra_time, now)
    found: dict[str, Any] = {"outline": outline, "problem": problem, "practice": test.mode == Test.Mode.PRACTICE}
    if deadline:
        found["minutes"], found["seconds"] = divmod(math.ceil((deadline - now).total_seconds()), 60)
        found |= {"timed": True, "extra": examinee.extra_time > 0}
    if test.closes_at and not examinee.preview and (not deadline or test.closes_at < deadline):
        found["closes"] = Moment(test.closes_at, test.zone)
    found["entry"] = outline.entry_question if examinee.prior is None else None
    return page(request, "briefing", examinee, **found)
