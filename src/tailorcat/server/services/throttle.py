"""Slowing down guessing. A class shares one address, so only failures count."""

from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from tailorcat.server.models import Failure
from tailorcat.server.services.writing import writing

KEPT = timedelta(hours=1)


def address_of(request: HttpRequest) -> str:
    """Behind the TLS proxy, the address that the proxy itself added last; anything before it could be forged."""
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.SECURE_PROXY_SSL_HEADER else ""
    return forwarded.rpartition(",")[2].strip() or str(request.META.get("REMOTE_ADDR", ""))


@dataclass(frozen=True)
class Throttle:
    """At most this many failures within the window, for each key."""

    name: str
    most: int
    window: timedelta

    def blocks(self, *key: object) -> bool:
        return Failure.objects.filter(key=self._digest(key), at__gt=timezone.now() - self.window).count() >= self.most

    def fail(self, *key: object) -> None:
        with writing("failures"):
            Failure.objects.filter(at__lt=timezone.now() - KEPT).delete()
            Failure.objects.create(key=self._digest(key))

    def _digest(self, key: tuple[object, ...]) -> str:
        return salted_hmac(f"tailorcat.throttle.{self.name}", repr(key), algorithm="sha256").hexdigest()
