"""The page after the last question. Showing it signs the examinee out, because computers are shared."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from tailorcat.server.examinee.identity import sign_out
from tailorcat.server.examinee.pages import page
from tailorcat.server.models import Attempt, Test
from tailorcat.server.services import releases
from tailorcat.server.services.standings import Standing, level_of, whole


def result_page(request: HttpRequest, attempt: Attempt, *, at_once: bool) -> HttpResponse:
    """The reply to the last answer does not wait for a fit: it says that one is coming, and the page asks again.

    Nor does that reply sign them out, since it may be lost and the answer sent again. The next request does.
    """
    test = attempt.test
    found: dict[str, Any] = {"stop": attempt.stop, "incomplete": not attempt.graded, "voided": attempt.voided}
    if attempt.graded and test.shows != Test.Shows.NOTHING:
        standing, found["waiting"] = releases.standing_of(attempt) if at_once else (None, True)
        if standing:
            found |= _shown_of(attempt, standing)
    leaves = not attempt.preview and not found.get("waiting")
    signed_out = leaves and request.method == "GET"
    response = page(request, "result", attempt, **found, leaves=leaves, signed_out=signed_out)
    if signed_out:
        sign_out(response, test.slug)
    return response


def _shown_of(attempt: Attempt, standing: Standing) -> dict[str, Any]:
    test = attempt.test
    found: dict[str, Any] = {"provisional": test.closed_at is None and not test.frozen, "set_level": attempt.set_level}
    level = level_of(test.levels, standing.percent, standing.low, standing.high, standing.chances)
    if level and not attempt.set_level:
        likeliest = [{"name": name, "chance": _in_words(chance)} for name, chance in level.likeliest]
        found |= {"level": level, "likeliest": likeliest[0], "runner_up": likeliest[1]}
    if test.shows == Test.Shows.PERCENT:
        percent, low, high = whole(standing.percent), whole(standing.low), whole(standing.high)
        cuts = [(name, f"{cut:g}") for name, cut in test.levels]
        found["score"] = {"percent": percent, "low": low, "high": high, "width": high - low, "cuts": cuts}
    return found


def _in_words(chance: float) -> str:
    """A short test is never certain, so rounding must not say that it is."""
    if chance > 0.99:
        return _("more than 99 in 100")
    return _("less than 1 in 100") if chance < 0.01 else _("about %d in 100") % round(100 * chance)
