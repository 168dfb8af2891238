"""Making a test."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from tailorcat.errors import UserError
from tailorcat.server.author.giving import foresight
from tailorcat.server.author.giving.frame import of_test, refusals_on, sent
from tailorcat.server.author.giving.method_fields import PREFIX, groups
from tailorcat.server.author.giving.publish_form import PublishForm
from tailorcat.server.author.owned import owned_bank
from tailorcat.server.models import QuestionBank, Test
from tailorcat.server.services import publishing

ADVICE = "estimate", "use_length", "use_fixed", "use_cuts", *foresight.WAYS
"""The buttons that bring the form back, and publish nothing."""


@login_required
def new_test(request: HttpRequest, pk: int) -> HttpResponse:
    return _make(request, owned_bank(request, pk), None)


@of_test
def again(request: HttpRequest, test: Test) -> HttpResponse:
    return _make(request, test.bank, test)


def _make(request: HttpRequest, bank: QuestionBank, like: Test | None) -> HttpResponse:
    form, pressed = PublishForm(bank, _with_advice_taken(request), like), request.POST.keys() & ADVICE
    context: dict[str, Any] = {}
    if form.is_valid() and not pressed:
        # Someone who has shortened the test since the form called it long enough has not been told.
        advised = request.POST.get("long_enough", "")[:9]
        if advised.isdecimal() and form.sizes()[0] < int(advised):
            context = foresight.precision(form)
        if context.get("too_short"):
            context["held_back"] = True
        else:
            with refusals_on(form):
                return redirect("test", _publish(request, form).pk)
    if way := next((way for way in foresight.WAYS if way in pressed), None):
        try:
            context["cuts"] = foresight.cuts(form, way)
        except UserError as error:
            context["cuts_problem"] = str(error)
    context |= {
        "bank": bank,
        "form": form,
        "folds": form.folds(),
        "pilots": foresight.pilots(form),
        "earlier": publishing.earlier_exams(bank),
        "still_open": bank.tests.filter(mode=Test.Mode.EXAM, closed_at=None, attempts__preview=False).distinct(),
    }
    if "precision" not in context:
        context |= foresight.precision(form)
    return render(request, "tailorcat/author/giving/new.html", context)


def _with_advice_taken(request: HttpRequest) -> Any:
    """The form's data, with what a button offered to put in it."""
    if (data := sent(request)) is None:
        return None
    data = data.copy()
    for button, field in ("use_length", "length"), ("use_fixed", "length"), ("use_cuts", "levels"):
        if button in data:
            data[field] = data.get(f"{button}_value", "")
    if "use_fixed" in data:
        others = (each for methods, group in groups().items() if methods and "fixed" not in methods for each in group)
        for name in "stop_at_level", *(PREFIX + each.name for each in others):
            data.pop(name, None)
        data[PREFIX + "method"] = "fixed"
    return data


def _publish(request: HttpRequest, form: PublishForm) -> Test:
    try:
        test = form.publish()
    except IntegrityError:
        return form.bank.tests.get(ticket=form.ticket_number())
    messages.success(request, _("The test is published."))
    if test.levels and not test.frozen:
        messages.warning(request, _("Levels may move until you close the test, so do not act on them before then."))
    return test
