"""Slowing down the guessing of codes, without locking out a class that shares the guesser's address.

A browser's own failures are counted first, and once it is blocked it adds to no other count. Cookies can be thrown
away, so an address has a limit too. That one is kept apart for each ten seconds in which the page was opened: a flood
of guesses does not touch those who already had the page, nor those who come after it.
"""

import time
from datetime import timedelta

from django.core.signing import BadSignature, Signer
from django.http import HttpRequest
from django.utils.translation import gettext as _

from tailorcat.server.models import Test
from tailorcat.server.services.throttle import Throttle, address_of

PERIOD = timedelta(seconds=10)
BY_BROWSER = Throttle("code by browser", 10, timedelta(minutes=2))
BY_ADDRESS = Throttle("code by address", 50, timedelta(minutes=30))
"""A stamp is good for no longer than the window, so an address averages five guesses a second at most."""


def _period() -> int:
    return int(time.time() // PERIOD.total_seconds())


def stamp(period: int | None = None) -> str:
    """For the form to carry: when it was opened."""
    return Signer(salt=__name__).sign(str(_period() if period is None else period))


def _opened(request: HttpRequest) -> int:
    now = _period()
    try:
        period = int(Signer(salt=__name__).unsign(request.POST.get("opened", "")))
    except BadSignature:
        return now
    return period if now - period < BY_ADDRESS.window // PERIOD else now


class Guesser:
    """Whoever is trying a code."""

    def __init__(self, request: HttpRequest, test: Test) -> None:
        self.period = _opened(request)
        self._browser = test.pk, request.META.get("CSRF_COOKIE")
        self._address = test.pk, address_of(request)

    def refusal(self) -> str:
        """Why their code is not to be looked at, or nothing."""
        if BY_BROWSER.blocks(*self._browser):
            return _("Too many wrong codes. Wait two minutes, then try again.")
        if BY_ADDRESS.blocks(*self._address, self.period):
            self.period = _period()
            if BY_ADDRESS.blocks(*self._address, self.period):
                return _("Too many wrong codes have come from your network. Wait ten seconds, then try again.")
        return ""

    def fail(self) -> None:
        BY_BROWSER.fail(*self._browser)
        BY_ADDRESS.fail(*self._address, self.period)
