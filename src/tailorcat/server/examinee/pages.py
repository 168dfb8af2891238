"""What an examinee's views share: the frame around a page, and what happens when one cannot be served."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.middleware.csrf import get_token
from django.shortcuts import render
from django.template.loader import render_to_string

from tailorcat.server.examinee import stencils
from tailorcat.server.examinee.identity import Stranger, address
from tailorcat.server.models import Attempt, Examinee, Test
from tailorcat.server.services import people

View = Callable[..., HttpResponse]
FRAME, FRAGMENT = "tailorcat/examinee/frame.html", "tailorcat/examinee/fragment.html"
BUSY = "door", "briefing", "question"
"""The pages that a whole class asks for at once."""


def go_to(slug: str, below: str = "") -> HttpResponse:
    return HttpResponseRedirect(address(slug) + below, status=303)


def by_script(request: HttpRequest) -> bool:
    """Whether sitting.js asks. It wants the content alone, and no redirect."""
    return request.META.get("HTTP_X_REQUESTED_WITH") == "fetch"


def page(request: HttpRequest, name: str, who: Test | Examinee | Attempt, /, **context: Any) -> HttpResponse:
    """No context processor runs, and for the script an attempt's examinee is not even looked up."""
    test = who if isinstance(who, Test) else who.test
    template = f"tailorcat/examinee/{name}.html"
    context |= {"title": test.title, "here": address(test.slug), "preview": not isinstance(who, Test) and who.preview}
    if not by_script(request):
        context["csrf_token"] = get_token(request)
        if not isinstance(who, Test):
            examinee = who.examinee if isinstance(who, Attempt) else who
            context |= {"who": examinee.name, "code": people.code_of(examinee)}
    frame = FRAGMENT if by_script(request) else FRAME
    if name in BUSY:
        return HttpResponse(stencils.filled(template, frame, context))
    return HttpResponse(render_to_string(template, context | {"frame": frame}))


def guarded(view: View) -> View:
    """Send a stranger to the door, and if the database fails, offer to send the same form again."""

    @wraps(view)
    def wrapped(request: HttpRequest, slug: str, **parts: Any) -> HttpResponse:
        try:
            return view(request, slug, **parts)
        except (Stranger, Attempt.DoesNotExist):
            return go_to(slug)
        except OperationalError as error:
            logging.getLogger(__name__).error("The database failed: %s", error)
            sent = [(name, value) for name, values in request.POST.lists() for value in values]
            response = render(request, "tailorcat/examinee/unsaved.html", {"sent": sent}, status=503)
            response["Retry-After"] = "5"
            return response

    return wrapped
