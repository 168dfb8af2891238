"""Pictures and sounds, for the questions that this attempt has been asked and no others."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from tailorcat.server.examinee import shown
from tailorcat.server.examinee.identity import Stranger, attempt_of
from tailorcat.server.media_files import media_response
from tailorcat.server.models import Attempt, Media, Test
from tailorcat.server.services.engines import engine_of


@require_safe
def media(request: HttpRequest, slug: str, token: str) -> HttpResponse:
    try:
        attempt = attempt_of(request, slug)
    except Stranger:
        raise Http404 from None
    file = get_object_or_404(Media, bank_id=attempt.test.bank_id, name=_name_of(attempt, token))
    return media_response(request, file)


def _name_of(attempt: Attempt, token: str) -> str:
    test = attempt.test
    revisions = engine_of(test).revisions
    for place in attempt.steps.order_by("-number").values_list("place", flat=True):
        if name := shown.asked(test.slug, revisions[place]).media.get(token):
            return name
    if test.mode == Test.Mode.PRACTICE:
        for place in attempt.answers.order_by("-number").values_list("place", flat=True):
            if name := shown.explained(test.slug, revisions[place]).media.get(token):
                return name
    raise Http404
