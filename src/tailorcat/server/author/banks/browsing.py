"""A bank's own page, and what is done to it as a whole."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_safe

from tailorcat.errors import UserError
from tailorcat.formats.writing import BANK_WRITERS
from tailorcat.server.author.banks import shown
from tailorcat.server.author.banks.receiving import NameForm
from tailorcat.server.author.giving.frame import page_of, sent
from tailorcat.server.author.owned import owned_bank
from tailorcat.server.media_files import media_response
from tailorcat.server.models import Revision
from tailorcat.server.services import banks, references

_WHOLE = gettext_lazy("Holds everything: what has been learned of each question, the pilots and the reference set.")
_MOODLE = gettext_lazy("For Moodle. It has no place for difficulties.")
FORMATS = {
    ".xlsx": (gettext_lazy("Excel workbook"), _WHOLE),
    ".csv": ("CSV", _WHOLE),
    ".xml": ("Moodle XML", _MOODLE),
    ".gift": ("GIFT", _MOODLE),
    ".zip": (gettext_lazy("QTI package"), gettext_lazy("For other testing systems.")),
}


@login_required
def overview(request: HttpRequest, pk: int) -> HttpResponse:
    bank = owned_bank(request, pk, draft=None)
    if bank.draft:
        return redirect("bank_preview", pk)
    query, retired = request.GET.get("q", "")[:200].replace("\0", "").strip(), "retired" in request.GET
    current = bank.revisions.filter(current=True).order_by("position")
    # Ids first, so that a search runs once, and the sort does not carry every question's text.
    page = page_of(request, list(banks.search(current.filter(retired=retired), query).values_list("pk", flat=True)), 25)
    now = timezone.now()
    context = {
        "bank": bank,
        "page": page,
        "rows": shown.rows(bank, list(Revision.objects.filter(pk__in=list(page)).order_by("position"))),
        "query": query,
        "showing_retired": retired,
        "in_use": banks.in_use(bank).count(),
        "retired": current.filter(retired=True).count(),
        "pilots": banks.in_use(bank).filter(pilot=True).count(),
        "reference": references.present(bank),
        "tests": [(test, test.is_open(now), test.is_over(now)) for test in bank.tests.order_by("-created")],
    }
    return render(request, "tailorcat/author/banks/bank.html", context)


@login_required
def remarks(request: HttpRequest, pk: int) -> HttpResponse:
    bank = owned_bank(request, pk, draft=None)
    page = page_of(request, bank.remarks, 100)
    context = {"bank": bank, "page": page, "remarks": shown.remarks(list(page))}
    return render(request, "tailorcat/author/banks/remarks.html", context)


@require_safe
@login_required
def media(request: HttpRequest, pk: int, name: str) -> HttpResponse:
    return media_response(request, get_object_or_404(banks.media_of(owned_bank(request, pk, draft=None)), name=name))


@login_required
def manage(request: HttpRequest, pk: int) -> HttpResponse:
    bank = owned_bank(request, pk)
    form = NameForm(sent(request), initial={"name": bank.name})
    if form.is_valid():
        banks.rename(bank, form.cleaned_data["name"])
        messages.success(request, _("The bank is renamed."))
        return redirect("bank", pk)
    return render(request, "tailorcat/author/banks/manage.html", {"bank": bank, "form": form})


@login_required
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    bank = owned_bank(request, pk)
    if request.method != "POST":
        return render(request, "tailorcat/author/banks/delete.html", {"bank": bank})
    try:
        banks.delete(bank)
    except UserError as error:
        messages.error(request, str(error))
        return redirect("bank", pk)
    messages.success(request, _("“%s” is deleted.") % bank.name)
    return redirect("home")


@login_required
def formats(request: HttpRequest, pk: int) -> HttpResponse:
    suffixes = [suffix for suffix in FORMATS | BANK_WRITERS if suffix in BANK_WRITERS]
    offered = [(suffix[1:], *FORMATS.get(suffix, (suffix[1:].upper(), ""))) for suffix in suffixes]
    context = {"bank": owned_bank(request, pk), "formats": offered}
    return render(request, "tailorcat/author/banks/formats.html", context)


@login_required
def download(request: HttpRequest, pk: int, suffix: str) -> HttpResponse:
    """The file at once, unless there is something to be said of it first."""
    from tailorcat.server.services import bank_files  # It loads every file reader.

    bank = owned_bank(request, pk)
    if f".{suffix}" not in BANK_WRITERS:
        raise Http404
    try:
        name, data, losses = bank_files.written(bank, f".{suffix}")
    except UserError as error:
        messages.error(request, str(error))
        return redirect("bank_formats", pk)
    if losses and "anyway" not in request.GET:
        return render(request, "tailorcat/author/banks/losses.html", {"bank": bank, "name": name, "losses": losses})
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(data, content_type="application/octet-stream", headers=headers)
