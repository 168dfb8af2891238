"""The API's pages for people."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.http import require_POST

from tailorcat.server.api import tokens
from tailorcat.server.api.models import Token
from tailorcat.server.author.giving.frame import sent
from tailorcat.server.author.owned import author_of
from tailorcat.server.models import Test


class TokenForm(forms.Form):
    name = forms.CharField(
        label=gettext_lazy("What it is for"),
        help_text=gettext_lazy("Give each program its own token, so that you can revoke one and keep the others."),
        max_length=100,
    )


@login_required
def own_tokens(request: HttpRequest) -> HttpResponse:
    """A new token is shown in the reply itself. After a redirect it would have had to be stored."""
    author, form, new = author_of(request), TokenForm(sent(request)), ""
    if form.is_valid():
        new, form = tokens.issue(author, form.cleaned_data["name"]), TokenForm()
    context = {"form": form, "new": new, "tokens": Token.objects.filter(owner=author).order_by("-pk")}
    return render(request, "tailorcat/api/tokens.html", context)


@login_required
@require_POST
def revoke(request: HttpRequest, pk: int) -> HttpResponse:
    if not tokens.revoke(author_of(request), pk):
        raise Http404
    messages.success(request, gettext("The token is revoked. It no longer works."))
    return redirect("tokens")


def elsewhere(request: HttpRequest, slug: str) -> HttpResponse:
    """The door of a test with bare ids. It is served as an examinee's page is, with no session."""
    test = get_object_or_404(Test, slug=slug)
    return HttpResponse(render_to_string("tailorcat/api/elsewhere.html", {"title": test.title}))
