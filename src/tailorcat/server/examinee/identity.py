"""Who is at this browser: a signed cookie for each test, so that answering needs no session."""

from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from tailorcat.server.models import Examinee

COOKIE = "examinee"
LASTS = timedelta(days=90)


@dataclass(frozen=True)
class Identity:
    examinee: int
    attempt: int | None
    """None if they had not started when the cookie was set."""


def sign_in(response: HttpResponse, examinee: Examinee, attempt: int | None = None) -> None:
    """The cookie ends with the browser's session, because school computers are shared."""
    slug = examinee.test.slug
    response.set_signed_cookie(
        COOKIE,
        f"{examinee.pk}.{attempt or ''}",
        salt=slug,
        path=reverse("join", args=[slug]),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def sign_out(response: HttpResponse, slug: str) -> None:
    response.delete_cookie(COOKIE, path=reverse("join", args=[slug]), samesite="Lax")


def identity_of(request: HttpRequest, slug: str) -> Identity | None:
    """The slug salts the signature, so one test's cookie is worth nothing at another."""
    value = request.get_signed_cookie(COOKIE, None, salt=slug, max_age=LASTS)
    if value is None:
        return None
    examinee, attempt = value.split(".")
    return Identity(int(examinee), int(attempt) if attempt else None)
