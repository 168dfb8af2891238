"""A test's own page: sharing it, watching it and closing it."""

from typing import Any
from urllib.parse import urlsplit

import segno
from django.contrib import messages
from django.db.models import Case, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from tailorcat.server.author.giving import method_fields
from tailorcat.server.author.giving.fields import TimesForm
from tailorcat.server.author.giving.frame import of_test, page_of, refusals_on, sent, show
from tailorcat.server.author.owned import author_of
from tailorcat.server.examinee.identity import sign_in
from tailorcat.server.models import Test
from tailorcat.server.services import exposure, gradebook, people, publishing, releases
from tailorcat.server.services.gradebook import State


def qr_code(link: str) -> SafeString:
    """Black on white in any colour scheme, as cameras expect. The link is drawn, and appears nowhere as text."""
    code = segno.make_qr(link, error="m")
    return mark_safe(code.svg_inline(omitsize=True, light="#fff", svgclass=None, lineclass=None))


@of_test
def overview(request: HttpRequest, test: Test) -> HttpResponse:
    link = publishing.join_link(test)
    changed = method_fields.changed(exposure.as_chosen(test))
    return show(
        request,
        test,
        "overview",
        link=link,
        qr=qr_code(link),
        only_here=urlsplit(link).hostname in ("localhost", "127.0.0.1", "::1"),
        stock=test.entries.filter(withdrawn=False, use="").count(),
        pilots=test.entries.filter(withdrawn=False, use="pilot").count(),
        settings=[(method_fields.label_of(name), value) for name, value in changed.items() if name != "method"],
        **_class(request, test),
    )


@of_test
def live(request: HttpRequest, test: Test) -> HttpResponse:
    """The part of the overview that its script refreshes."""
    return show(request, test, "live", **_class(request, test))


def _class(request: HttpRequest, test: Test) -> dict[str, Any]:
    everyone = gradebook.examinees(test)
    page = page_of(request, everyone, 100)
    if page.has_other_pages():
        # A class keeps its places. In a crowd, those still sitting come first.
        everyone = everyone.order_by(Case(When(attempt__stop="", then=0), default=1), "pk")
    seats = gradebook.seats(everyone[max(page.start_index() - 1, 0) : page.end_index()])
    answered = gradebook.answer_counts(test, seats)
    return {
        "page": page,
        "seats": [(seat, answered.get(seat.attempt or 0, 0)) for seat in seats],
        "counts": gradebook.in_order(gradebook.head_count(test)),
        "median": None,
    }


@of_test
@require_POST
def preview(request: HttpRequest, test: Test) -> HttpResponse:
    if test.closed_at or publishing.caller_only(test):
        return redirect("test", test.pk)
    response = redirect("join", test.slug)
    sign_in(response, people.previewer(test, author_of(request)))
    return response


@of_test
def times(request: HttpRequest, test: Test) -> HttpResponse:
    form = TimesForm(sent(request), initial={name: getattr(test, name) for name in TimesForm.base_fields})
    if form.is_valid():
        with refusals_on(form):
            publishing.reschedule(test, author_of(request), **form.cleaned_data)
            messages.success(request, _("The times are changed."))
            return redirect("test", test.pk)
    return show(request, test, "times", form=form)


@of_test
def close(request: HttpRequest, test: Test) -> HttpResponse:
    if request.method == "POST":
        releases.close(test, author_of(request))
    if test.closed_at:
        return redirect("test_results", test.pk)
    counts = gradebook.head_count(test)
    return show(request, test, "close", sitting=counts[State.SITTING], absent=counts[State.ABSENT])
