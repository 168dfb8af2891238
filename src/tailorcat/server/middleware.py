"""What every request and response goes through."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

MOST_BYTES = 20_000_000
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


class Guard:
    """A strict Content-Security-Policy, and no page left in the cache of a shared computer."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    def process_view(self, request: HttpRequest, view: object, *_arguments: object) -> HttpResponse | None:
        """The CSRF check would store a stranger's files, however large. A view exempt from it sets its own limit."""
        length = str(request.META.get("CONTENT_LENGTH", ""))
        if length.isdecimal() and float(length) > MOST_BYTES and not getattr(view, "csrf_exempt", False):
            return HttpResponse(_("That is too much to send. Send a smaller file."), "text/plain; charset=utf-8", 413)
        return None
