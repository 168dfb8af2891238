"""Making a test."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from tailorcat.server.author.giving.frame import of_test, refusals_on, sent
from tailorcat.server.author.giving.publish_form import PublishForm
from tailorcat.server.author.owned import owned_bank
from tailorcat.server.models import QuestionBank, Test
from tailorcat.server.services import banks, publishing


@login_required
def new_test(request: HttpRequest, pk: int) -> HttpResponse:
    return _make(request, owned_bank(request, pk), None)


@of_test
def again(request: HttpRequest, test: Test) -> HttpResponse:
    return _make(request, test.bank, test)


def _make(request: HttpRequest, bank: QuestionBank, like: Test | None) -> HttpResponse:
    form = PublishForm(bank, sent(request), like)
    if form.is_valid() and "estimate" not in request.POST:
        with refusals_on(form):
            try:
                test = form.publish()
                messages.success(request, _("The test is published."))
            except IntegrityError:
                test = bank.tests.get(ticket=form.ticket_number())
            return redirect("test", test.pk)
    context = {
        "bank": bank,
        "form": form,
        "folds": form.folds(),
        "earlier": publishing.earlier_exams(bank),
        "still_open": bank.tests.filter(mode=Test.Mode.EXAM, closed_at=None, attempts__preview=False).distinct(),
    }
    return render(request, "tailorcat/author/giving/new.html", context | _precision(bank, *form.sizes()))


def _precision(bank: QuestionBank, length: int, class_size: int) -> dict[str, Any]:
    from tailorcat.lab.precision import expected_precision, sample_of

    pks = list(banks.in_use(bank).values_list("pk", flat=True))
    items = banks.as_learned(bank, list(banks.in_use(bank).filter(pk__in=[pks[each] for each in sample_of(len(pks))])))
    return {
        "precision": expected_precision(items, length, class_size) if len(items) else [],
        "length": min(length, len(pks)),
        "class_size": class_size,
        "measured": items.has("b") and all(item.answers != 0 for item in items),
    }
