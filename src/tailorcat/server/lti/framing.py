"""The pages that a platform may frame. They use no session, so a launch neither gives nor ends an author's."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt

from tailorcat.errors import UserError
from tailorcat.server.lti.models import Platform
from tailorcat.server.lti.origins import origin_of
from tailorcat.server.middleware import POLICY

MOST_BYTES = 200_000


def address(name: str, platform: Platform) -> str:
    return f"{settings.PUBLIC_URL}{reverse(name, args=[platform.registration.uuid])}"


def platform_at(uuid: UUID) -> Platform:
    return get_object_or_404(Platform.objects.select_related("registration"), registration__uuid=uuid)


def page(name: str, status: int = 200, **context: Any) -> HttpResponse:
    return HttpResponse(render_to_string(f"tailorcat/lti/{name}.html", context), status=status)


def allow(response: HttpResponse, platform: Platform, *, posting_to: str = "") -> HttpResponse:
    registration = platform.registration
    sites = (platform.site, registration.issuer, registration.auth_url) if registration.is_active else ()
    origins = " ".join(sorted({origin_of(site) for site in sites} - {""}))
    policy = POLICY.replace("frame-ancestors 'none'", f"frame-ancestors {origins}") if origins else POLICY
    if posting_to:
        policy = policy.replace("form-action 'self'", f"form-action {origin_of(posting_to)} {origins}")
    response.headers.setdefault("Content-Security-Policy", policy)
    return response


def framed(view: Callable[[HttpRequest, Platform], HttpResponse]) -> Callable[..., HttpResponse]:
    """A view of one registration. In place of a CSRF token, each has the login's state or the launch's ticket."""

    @csrf_exempt
    @xframe_options_exempt
    @wraps(view)
    def wrapped(request: HttpRequest, uuid: UUID) -> HttpResponse:
        platform = platform_at(uuid)
        try:
            length = str(request.META.get("CONTENT_LENGTH", ""))
            if length.isdecimal() and float(length) > MOST_BYTES:
                raise UserError(_("The platform sent too much."))
            if not platform.registration.is_active:
                raise UserError(_("The test’s author has not finished registering this platform."))
            response = view(request, platform)
        except UserError as error:
            response = page("refused", 400, problem=str(error))
        return allow(response, platform)

    return wrapped
