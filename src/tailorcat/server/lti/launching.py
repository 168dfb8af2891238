"""The OpenID Connect round of a launch (Security Framework 5.1.1): login, a check of cookies, and the launch."""

import secrets
from dataclasses import asdict
from datetime import timedelta
from urllib.parse import urlencode
from uuid import UUID

from django.core import signing
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.utils.translation import gettext as _

from tailorcat.errors import UserError
from tailorcat.server.lti import visiting
from tailorcat.server.lti.framing import address, framed, page, platform_at
from tailorcat.server.lti.models import Launch, Platform
from tailorcat.server.services.writing import writing

LOGIN_LASTS = timedelta(minutes=10)
"""Less than a launch is kept, so a nonce is remembered for as long as it could be accepted."""
HINTS = "login_hint", "lti_message_hint"


def keys(request: HttpRequest, uuid: UUID) -> HttpResponse:
    return JsonResponse({"keys": platform_at(uuid).registration.to_registration().get_jwks()})


@framed
def login(request: HttpRequest, platform: Platform) -> HttpResponse:
    """The cookie is tried before the platform is asked, because a platform may answer each login only once."""
    registration, given = platform.registration, request.POST if request.method == "POST" else request.GET
    client, here = registration.client_id, address("lti_login", platform)
    if given.get("iss") != registration.issuer or given.get("client_id", client) != client:
        raise UserError(_("The platform’s issuer or client ID is not the one that the test’s author registered."))
    hints = {name: given[name] for name in HINTS if name in given}
    if not hints.get("login_hint") or len(urlencode(hints)) > 8000:
        raise UserError(_("The platform did not say who is coming."))
    again = f"{here}?{urlencode({'iss': registration.issuer, **hints})}"
    if "state" not in given:
        nonce = secrets.token_hex(16)
        state = signing.dumps(nonce, salt=here)
        return _with_cookie(HttpResponseRedirect(f"{again}&{urlencode({'state': state})}"), request, nonce)
    nonce = _nonce_of(given["state"], platform)
    if not _has_cookie(request, nonce):
        return page("cookies", again=again)
    query = {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": client,
        "redirect_uri": address("lti_launch", platform),
        "state": given["state"],
        "nonce": nonce,
    }
    joiner = "&" if "?" in registration.auth_url else "?"
    return HttpResponseRedirect(registration.auth_url + joiner + urlencode(query | hints))


@framed
def launch(request: HttpRequest, platform: Platform) -> HttpResponse:
    from tailorcat.server.lti.verifying import verified  # Its libraries would slow every server's start.

    if "id_token" not in request.POST:
        raise UserError(_("The platform did not sign you in."))
    nonce = _nonce_of(request.POST.get("state", ""), platform)
    if not _has_cookie(request, nonce):
        return page("cookies", 400)
    try:
        message = verified(platform, request.POST["id_token"], nonce)
    except UserError as error:
        return page("refused", 401, problem=str(error))
    with writing(f"launch {nonce}"):
        fields = {"platform": platform, "message": asdict(message)}
        accepted, new = Launch.objects.get_or_create(nonce=nonce, defaults=fields)
    if not new:
        raise UserError(_("This launch has been used already."))
    return visiting.arrive(request, visiting.Visit(platform, message, accepted.nonce))


def _nonce_of(state: str, platform: Platform) -> str:
    try:
        return str(signing.loads(state, salt=address("lti_login", platform), max_age=LOGIN_LASTS))
    except signing.BadSignature:
        raise UserError(_("This launch has expired.")) from None


def _with_cookie(response: HttpResponse, request: HttpRequest, nonce: str) -> HttpResponse:
    """It ties the launch to this browser. Each has its own, so that two tabs can launch at once."""
    name, folder = f"lti-{nonce}", request.path.rpartition("/")[0]
    response.set_signed_cookie(name, "1", max_age=LOGIN_LASTS, path=folder, secure=True, httponly=True)
    # Most browsers that block a frame's cookies allow partitioned ones, for which Django has no keyword.
    response.cookies[name]["samesite"] = "None; Partitioned"
    return response


def _has_cookie(request: HttpRequest, nonce: str) -> bool:
    return request.get_signed_cookie(f"lti-{nonce}", None) is not None
