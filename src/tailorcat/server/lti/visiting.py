"""What someone sees after a launch. The forms carry a ticket, so nothing more depends on a frame's cookies."""

import secrets
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from tailorcat.errors import UserError
from tailorcat.server.examinee.identity import sign_in, sign_out
from tailorcat.server.examinee.pages import go_to
from tailorcat.server.lti import outbox, places, statuses
from tailorcat.server.lti.framing import address, allow, framed, page
from tailorcat.server.lti.messages import DEEP, Message
from tailorcat.server.lti.models import Link, Platform
from tailorcat.server.models import Test

LASTS = timedelta(hours=1)


@dataclass(frozen=True)
class Visit:
    platform: Platform
    message: Message
    nonce: str

    def page(self, name: str, **context: Any) -> HttpResponse:
        action = address("lti_visit", self.platform)
        return page(name, **context, message=self.message, action=action, ticket=signing.dumps(self.nonce, salt=action))


def arrive(request: HttpRequest, visit: Visit) -> HttpResponse:
    message = visit.message
    link = None if message.deep else places.link_of(visit.platform, message)
    if message.teaches:
        return visit.page("results", **statuses.results(link)) if link else _choice(visit)
    link = _for_learner(message, link)
    if request.headers.get("Sec-Fetch-Dest") == "document":
        return _admit(visit, link)
    return visit.page("open", test=link.test)


@framed
def go_on(request: HttpRequest, platform: Platform) -> HttpResponse:
    visit = _resumed(request, platform)
    message = visit.message
    if not message.teaches:
        link = _for_learner(message, None if message.deep else places.known_link(platform, message))
        return _admit(visit, link, request.POST.get("code"))
    if not (test := places.offered(platform, request.POST.get("test", ""))):
        return _choice(visit, _("Choose a test."))
    if message.deep:
        return _hand_back(visit, message.deep, test)
    places.link_of(platform, message, test)
    return arrive(request, visit)


def _resumed(request: HttpRequest, platform: Platform) -> Visit:
    # Otherwise another site could post its own ticket, and have this browser sit the test in its name.
    if request.headers.get("Origin", settings.PUBLIC_URL).lower() != settings.PUBLIC_URL.lower():
        raise UserError(_("This form came from another site."))
    try:
        nonce = signing.loads(request.POST.get("ticket", ""), salt=address("lti_visit", platform))
    except signing.BadSignature:
        nonce = ""
    if not (launch := platform.launches.filter(nonce=nonce, at__gt=timezone.now() - LASTS).first()):
        raise UserError(_("This launch has expired."))
    return Visit(platform, Message(**launch.message), nonce)


def _for_learner(message: Message, link: Link | None) -> Link:
    if message.deep:
        raise UserError(_("Only an instructor of this course can choose a test."))
    if not message.learns:
        raise UserError(_("Only the course’s students and instructors can open this test."))
    if link is None:
        raise UserError(_("Your instructor has not chosen a test for this activity yet."))
    return link


def _admit(visit: Visit, link: Link, code: str | None = None) -> HttpResponse:
    try:
        examinee = places.admit(link, visit.message, code)
    except places.NeedsCode:
        return visit.page("code", test=link.test, wrong=code is not None)
    response = go_to(link.test.slug)
    if examinee:
        sign_in(response, examinee)
    else:
        sign_out(response, link.test.slug)  # The door says when it opens, or that it is closed.
    return response


def _choice(visit: Visit, problem: str = "") -> HttpResponse:
    now = timezone.now()
    tests = [(test, test.is_over(now)) for test in places.tests_of(visit.platform)]
    return visit.page("choose", tests=sorted(tests, key=lambda each: each[1]), problem=problem)


def _hand_back(visit: Visit, asked: Any, test: Test) -> HttpResponse:
    """The response message of Deep Linking 4.5."""
    from pylti1p3.deep_link import DeepLink

    platform, back = visit.platform, asked["deep_link_return_url"]
    item: dict[str, Any] = {"type": "ltiResourceLink", "title": test.title, "custom": {"test": test.slug}}
    item["url"] = address("lti_launch", platform)
    if test.mode == Test.Mode.EXAM and asked.get("accept_lineitem") is not False:
        item["lineItem"] = {"scoreMaximum": outbox.MAXIMUM, "label": test.title, "resourceId": test.slug}
    reply = DeepLink(platform.registration.to_registration(), visit.message.deployment, asked)
    # The library's nonce would give away this machine's network address.
    claims = reply.get_message_jwt([]) | {DEEP + "content_items": [item], "nonce": secrets.token_hex(16)}
    token = reply.encode_jwt({name: value for name, value in claims.items() if value is not None})  # type: ignore[no-untyped-call]
    return allow(page("chosen", test=test, back=back, token=token), platform, posting_to=back)
