"""Taking answers and drafts. `answer` is the server's busiest view, and looks up nothing that it can do without."""

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext, gettext_noop
from django.views.decorators.http import require_POST

from tailorcat.questions.marking import AskAgain
from tailorcat.server.examinee.identity import Stranger, attempt_of, identity_of
from tailorcat.server.examinee.pages import by_script, go_to, guarded
from tailorcat.server.examinee.turns import feedback_page, seconds_left, turn_page
from tailorcat.server.models import Test
from tailorcat.server.services import attempts

MARKING_SAYS = (
    gettext_noop("Choose one option."),
    gettext_noop("Choose at least one option."),
    gettext_noop("Type an answer."),
    gettext_noop("Type a number such as 12, 0.5 or 1/2."),
)
"""Marking knows nothing of Django, so its fixed messages are listed here for translators."""


@guarded
def answer(request: HttpRequest, slug: str) -> HttpResponse:
    if request.method != "POST":
        return go_to(slug)
    identity = identity_of(request, slug)
    number, response = _sent(request, identity.attempt)
    try:
        turn = attempts.answer(identity.attempt, number, response, identity.check)
    except AskAgain as error:
        turn = attempts.current(identity.attempt)
        if turn.step and turn.step.number == number:
            return turn_page(request, turn, response=response, problem=gettext(str(error)))
    attempt = turn.attempt
    if attempt.test.mode == Test.Mode.PRACTICE and (given := attempt.answers.filter(number=number).first()):
        return feedback_page(request, attempt, given) if by_script(request) else go_to(slug, f"feedback/{number + 1}")
    repeated = not turn.stored and attempts.contradicts(attempt, number, response)
    if by_script(request):
        return turn_page(request, turn, repeated=repeated)
    return go_to(slug, "?repeated" if repeated else "")


@guarded
def feedback(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    """`number` counts from 1, as the page does."""
    attempt = attempt_of(request, slug)
    given = attempt.answers.filter(number=number - 1).first()
    if attempt.test.mode != Test.Mode.PRACTICE or given is None:
        raise Http404
    return feedback_page(request, attempt, given)


@guarded
def clock(request: HttpRequest, slug: str) -> HttpResponse:
    """The seconds left. A POST also keeps the selection as a draft."""
    attempt = attempt_of(request, slug)
    if request.method == "POST":
        attempts.save_draft(attempt.pk, *_sent(request, attempt.pk))
    return JsonResponse({"seconds": seconds_left(attempt) or 0})


@require_POST
@guarded
def time_up(request: HttpRequest, slug: str) -> HttpResponse:
    """The selection comes as a draft, not an answer, so that it is not fixed if they have been given more time."""
    attempt = attempt_of(request, slug)
    attempts.save_draft(attempt.pk, *_sent(request, attempt.pk))
    return turn_page(request, attempts.run_out(attempt.pk))


def _sent(request: HttpRequest, attempt_id: int) -> tuple[int, attempts.Response]:
    """The step and the response. A tab left open by the last person at this browser must not answer for the next."""
    form = request.POST
    if form.get("attempt", str(attempt_id)) != str(attempt_id):
        raise Stranger
    response = form.get("typed") if "typed" in form else [_number(each) for each in form.getlist("option")]
    return _number(form.get("step", "")), "" if response is None else response


def _number(text: str) -> int:
    """Anything else gives -1, which is no step and no option."""
    return int(text) if text.isdecimal() and len(text) < 8 else -1
