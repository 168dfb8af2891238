"""What every page of a published test shares."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tailorcat.errors import UserError
from tailorcat.server.author.owned import owned_test
from tailorcat.server.models import Test
from tailorcat.server.services.publishing import caller_only

View = Callable[..., HttpResponse]

TABS = {
    "test": _("Overview"),
    "test_people": _("People"),
    "test_results": _("Results"),
    "test_questions": _("Questions"),
    "test_growth": _("Growth"),
    "test_history": _("History"),
}
_TAB_OF = {
    **dict.fromkeys(("slips", "delete", "link"), "people"),
    **dict.fromkeys(("person", "void", "set_level", "sheets", "length"), "results"),
    "question": "questions",
}


def of_test(view: View) -> View:
    """Hand a view the author's own test in place of its id, and show times in that test's zone."""

    def found(request: HttpRequest, pk: int, **more: Any) -> HttpResponse:
        test = owned_test(request, pk)
        with timezone.override(test.zone):
            return view(request, test, **more)

    return login_required(found)


def show(request: HttpRequest, test: Test, template: str, **context: Any) -> HttpResponse:
    now, tab = timezone.now(), f"test_{_TAB_OF.get(template, template)}"
    common = {
        "test": test,
        "simulated": test.mode == Test.Mode.SIMULATED,
        "caller_only": caller_only(test),
        "open": test.is_open(now),
        "over": test.is_over(now),
        "tabs": TABS.items(),
        "tab": tab if tab in TABS else "test",
    }
    return render(request, f"tailorcat/author/giving/{template}.html", common | context)


def page_of(request: HttpRequest, rows: Sequence[Any] | QuerySet[Any], size: int = 50) -> "Page[Any]":
    return Paginator(rows, size).get_page(request.GET.get("page"))


def sent(request: HttpRequest) -> Any:
    """A form's data, or None for a form not yet sent."""
    return request.POST if request.method == "POST" else None


@contextmanager
def refusals_on(form: BaseForm, field: str | None = None) -> Iterator[None]:
    """Show a service's refusal on the form, which keeps what was typed."""
    try:
        yield
    except UserError as error:
        form.add_error(field, str(error))
