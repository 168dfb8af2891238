"""The only way out to a platform. Authors and platforms supply the addresses, so none is trusted."""

import time
from concurrent.futures import Future
from threading import Thread
from typing import Any

import requests
import urllib3
from django.utils.translation import gettext as _

from tailorcat.errors import UserError
from tailorcat.server.lti.origins import is_loopback, origin_of

SECONDS = 8.0
MOST_BYTES = 256_000


class Unreachable(UserError):
    """The message is ours, and never holds anything that was fetched."""


class Guarded(requests.Session):
    """It follows no redirect, and gives up on a reply that is slow or long."""

    def get_redirect_target(self, resp: requests.Response) -> None:
        """Merely declining redirects would still read the whole of a redirect's body."""

    def request(self, method: Any, url: Any, *arguments: Any, **options: Any) -> requests.Response:
        if not origin_of(url):
            raise Unreachable(_("The platform’s address must start with https://."))
        self.trust_env = not is_loopback(url)
        self.auth = lambda request: request  # Or the passwords in the server's .netrc would go along.
        self.headers["Accept-Encoding"] = "identity"
        # A socket's timeout starts again with each byte. Only another thread can limit the whole exchange.
        reply = Future[requests.Response]()
        Thread(target=self._exchange, args=(reply, method, url, options), daemon=True).start()
        try:
            response = reply.result(SECONDS)
        except Unreachable:
            raise
        except (TimeoutError, requests.Timeout, urllib3.exceptions.TimeoutError):
            raise Unreachable(_("The platform did not answer in time.")) from None
        except requests.exceptions.SSLError:
            raise Unreachable(_("The platform’s certificate could not be verified.")) from None
        except (OSError, ValueError, urllib3.exceptions.HTTPError):
            raise Unreachable(_("The platform could not be reached.")) from None
        if 300 <= response.status_code < 400:
            raise Unreachable(_("The platform redirected the request. Register the address that it really uses."))
        return response

    def _exchange(self, reply: Future[requests.Response], method: str, url: str, options: dict[str, Any]) -> None:
        give_up, body = time.monotonic() + SECONDS, bytearray()
        options.update(timeout=SECONDS, stream=True)
        try:
            with super().request(method, url, **options) as response:
                while part := response.raw.read1(16_384, decode_content=False):
                    body += part
                    if len(body) > MOST_BYTES:
                        raise Unreachable(_("The platform’s reply was too long."))
                    if time.monotonic() > give_up:
                        raise TimeoutError
            response._content = bytes(body)
            reply.set_result(response)
        except Exception as error:
            reply.set_exception(error)
