"""Who is at this browser: a signed cookie for each test, so that answering needs no session."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from tailorcat.server.models import Attempt, Examinee
from tailorcat.server.services import hot_queries

COOKIE = "examinee"
LASTS = timedelta(days=90)


class Stranger(Exception):
    """The browser holds nobody who can be on this page."""


@dataclass(frozen=True)
class Identity:
    code_digest: str
    attempt: int
    """0 if they had not started when the cookie was set."""
    started: str

    def check(self, attempt: Attempt) -> None:
        """An id alone will not do: after a backup is restored, ids are given out again to other people."""
        if self.started != _stamp(attempt):
            raise Stranger


@lru_cache(maxsize=256)
def address(slug: str) -> str:
    """The test's own address. The others are below it, and so is the cookie."""
    return reverse("join", args=[slug])


def _stamp(attempt: Attempt) -> str:
    return str(round(attempt.started_at.timestamp() * 1e6))


def sign_in(response: HttpResponse, examinee: Examinee, attempt: Attempt | None = None) -> None:
    """The cookie ends with the browser's session, because school computers are shared."""
    slug = examinee.test.slug
    response.set_signed_cookie(
        COOKIE,
        f"{examinee.code_digest}.{attempt.pk}.{_stamp(attempt)}" if attempt else f"{examinee.code_digest}.0.",
        salt=slug,
        path=address(slug),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def sign_out(response: HttpResponse, slug: str) -> None:
    response.delete_cookie(COOKIE, path=address(slug), samesite="Lax")


def identity_of(request: HttpRequest, slug: str) -> Identity:
    """From the cookie alone. The slug salts the signature, so one test's cookie is worth nothing at another."""
    value = request.get_signed_cookie(COOKIE, None, salt=slug, max_age=LASTS)
    if value is None:
        raise Stranger
    digest, attempt, started = value.split(".")
    return Identity(digest, int(attempt), started)


def examinee_of(request: HttpRequest, slug: str) -> Examinee:
    """With their test and, if they have started, their attempt."""
    if examinee := hot_queries.examinee_with(slug, identity_of(request, slug).code_digest):
        return examinee
    raise Stranger


def attempt_of(request: HttpRequest, slug: str) -> Attempt:
    examinee = examinee_of(request, slug)
    if not hasattr(examinee, "attempt"):
        raise Stranger
    return examinee.attempt


def voided_attempt_of(request: HttpRequest, slug: str) -> Attempt | None:
    """Voiding ends the code, so only the cookie's attempt is left to tell them by."""
    with suppress(Stranger, Attempt.DoesNotExist):
        identity = identity_of(request, slug)
        attempt = Attempt.objects.select_related("test", "examinee").get(pk=identity.attempt, voided=True)
        identity.check(attempt)
        return attempt
    return None
