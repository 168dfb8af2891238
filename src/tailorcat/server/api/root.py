"""The endpoints, put together."""

from django.http import Http404
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError

from tailorcat import __version__
from tailorcat.server.api import banks, errors, giving, results, sitting
from tailorcat.server.api.access import AuthorToken

PREFIX = "api/v1/"
DESCRIPTION = (
    "Publish a test, start an attempt for each examinee, send answers until `item` is null, and read the results. "
    "Get a token from `tailorcat token` or from the author's pages. It opens all of that author's tests, so keep it "
    "on your server and never give it to an examinee."
)

api = NinjaAPI(
    title="tailorcat",
    version=__version__,
    description=DESCRIPTION,
    urls_namespace="api",
    auth=AuthorToken(),
    openapi_url=None,
)
for kind in Exception, Http404, HttpError, ValidationError, AuthenticationError:
    api.add_exception_handler(kind, errors.handle)
for module in sitting, giving, results, banks:  # The busiest addresses are tried first.
    api.add_router("", module.router)
