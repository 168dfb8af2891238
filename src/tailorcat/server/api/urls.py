"""Where the API and its pages live."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, include, path, register_converter
from django.urls.converters import StringConverter
from django.views.decorators.csrf import csrf_exempt

from tailorcat.server.api import pages, reference
from tailorcat.server.api.errors import refusal
from tailorcat.server.api.root import PREFIX, api
from tailorcat.server.services.publishing import CALLER_ONLY


class _CallerOnly(StringConverter):
    regex = re.escape(CALLER_ONLY) + "[a-z0-9]+"


def _in_one_shape(view: Callable[..., Any]) -> Callable[..., Any]:
    """django-ninja refuses a method without asking the handlers of errors."""

    @wraps(view)
    def wrapped(request: HttpRequest, **parts: Any) -> Any:
        if (response := view(request, **parts)).status_code != 405:
            return response
        told = refusal("method_not_allowed", f"This address takes {response['Allow']}.")
        told["Allow"] = response["Allow"]
        return told

    return wrapped


@csrf_exempt
def _unknown(request: HttpRequest, rest: str) -> HttpResponse:
    return refusal("not_found", f"There is no such address. /{PREFIX}docs lists them, and none ends with a slash.")


register_converter(_CallerOnly, "caller_only")
_endpoints = [
    URLPattern(each.pattern, _in_one_shape(each.callback), name=each.name)
    for each in api.urls[0]
    if isinstance(each, URLPattern) and each.name != "api-root"
]

urlpatterns = [
    path(PREFIX, include((_endpoints, "api"))),
    path(f"{PREFIX}docs", reference.docs, name="api_docs"),
    path(f"{PREFIX}openapi.json", reference.openapi, name="api_schema"),
    path(f"{PREFIX}<path:rest>", _unknown),
    path("tokens/", pages.own_tokens, name="tokens"),
    path("tokens/<int:pk>/revoke/", pages.revoke, name="revoke_token"),
    path("t/<caller_only:slug>/", pages.elsewhere, name="join"),
]
