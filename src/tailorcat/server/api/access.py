"""Who may call. Ownership is checked here from the path, so that no endpoint can forget it."""

from django.contrib.auth.models import User
from django.http import Http404, HttpRequest
from ninja.security import HttpBearer

from tailorcat.server.api import tokens
from tailorcat.server.models import Test


class AuthorToken(HttpBearer):
    def __call__(self, request: HttpRequest) -> int | None:
        """django-ninja's own would copy every header first."""
        scheme, _, token = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        return self.authenticate(request, token.strip()) if scheme.lower() == "bearer" else None

    def authenticate(self, request: HttpRequest, token: str) -> int | None:
        """Another author's things are not found, so that not even their existence shows."""
        assert request.resolver_match is not None
        [named] = request.resolver_match.kwargs.items() or [None]
        if (found := tokens.holder(token, *named or ())) is None:
            return None
        if named and not found[1]:
            raise Http404
        return found[0]


def author_of(request: HttpRequest) -> User:
    return User.objects.get(pk=request.auth)  # type: ignore[attr-defined]


def test_at(test_id: int) -> Test:
    return Test.objects.select_related("bank").get(pk=test_id)
