"""An author's own things. Another author's are not found, so that not even their existence shows."""

from django.contrib.auth.models import User
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from tailorcat.server.models import QuestionBank, Test


def author_of(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise Http404
    return request.user


def owned_bank(request: HttpRequest, pk: int, *, draft: bool | None = False) -> QuestionBank:
    """An accepted bank, unless `draft` asks for one that is still in preview, or (None) for either."""
    banks = QuestionBank.objects.filter(owner=author_of(request))
    return get_object_or_404(banks if draft is None else banks.filter(draft=draft), pk=pk)


def owned_test(request: HttpRequest, pk: int) -> Test:
    return get_object_or_404(Test.objects.select_related("bank"), pk=pk, bank__owner=author_of(request))
