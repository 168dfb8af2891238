"""From a file to a bank: upload, look it over, and accept or discard."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from tailorcat.bank import Bank
from tailorcat.server.author.banks import shown
from tailorcat.server.author.banks.reading_form import ReadingForm, for_pages
from tailorcat.server.author.banks.receiving import NameForm, UploadForm, takes_files
from tailorcat.server.author.giving.frame import page_of, refusals_on, sent
from tailorcat.server.author.owned import author_of, owned_bank
from tailorcat.server.models import QuestionBank
from tailorcat.server.services import banks, uploads


class AcceptForm(NameForm):
    reading = forms.IntegerField(widget=forms.HiddenInput)


@takes_files
def upload(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    """For a new bank, or to join the one named."""
    bank = None if pk is None else owned_bank(request, pk)
    form = UploadForm(sent(request), request.FILES or None)
    if form.is_valid():
        file = form.cleaned_data["file"]
        return redirect("bank_preview", uploads.begin(author_of(request), file.name, file.read(), bank).pk)
    return render(request, "tailorcat/author/banks/upload.html", {"form": form, "bank": bank})


@require_POST
@login_required
def start_empty(request: HttpRequest) -> HttpResponse:
    return redirect("bank", banks.store(author_of(request), Bank(()), name=_("My questions")).pk)


@login_required
def preview(request: HttpRequest, pk: int) -> HttpResponse:
    draft = owned_bank(request, pk, draft=None)
    if not draft.draft:  # The button was pressed twice, or the browser went back.
        return redirect("bank", pk)
    found, act = uploads.upload_of(draft), request.POST.get("act")
    into = author_of(request).banks.filter(pk=found.into or 0).first()
    reading = ReadingForm(found, request.POST if act == "read" else None)
    form = AcceptForm(request.POST if act in ("accept", "publish") else None, initial={"name": draft.name})
    if act == "discard":
        uploads.discard(draft)
        messages.success(request, _("The upload is discarded."))
        return redirect("bank", into.pk) if into else redirect("home")
    if reading.is_valid():
        with refusals_on(reading):
            uploads.read_again(draft, reading.reader_options(), reading.cleaned_data)
            return redirect("bank_preview", pk)
    if form.is_valid():
        with refusals_on(form):
            if into:
                _say(request, uploads.join(draft, into, form.cleaned_data["reading"], pilots="pilots" in request.POST))
                return redirect("bank", into.pk)
            uploads.accept(draft, **form.cleaned_data)
            return redirect("new_test" if act == "publish" else "bank", pk)
    context = {"bank": draft, "upload": found, "into": into, "form": form, "reading": reading}
    context["problem"] = for_pages(found.problem)
    context["unmapped"] = found.layout.header and "text" not in found.layout.found and not found.chosen.get("text")
    return render(request, "tailorcat/author/banks/preview.html", context | _contents(request, draft))


def _contents(request: HttpRequest, draft: QuestionBank) -> dict[str, Any]:
    page = page_of(request, banks.in_use(draft), 10)
    skipped = sum(remark["skipped"] for remark in draft.remarks)
    return {
        "page": page,
        "cards": shown.cards(draft, list(page)),
        "skipped": skipped,
        "flagged": len(draft.remarks) - skipped,
        "remarks": shown.remarks(draft.remarks[:8]),
        "media": banks.media_of(draft).count(),
    }


def _say(request: HttpRequest, joined: uploads.Joined) -> None:
    added, repeated, renamed = joined.added, joined.repeated, joined.renamed
    said = [ngettext("%d question was added.", "%d questions were added.", added) % added]
    if repeated:
        said.append(ngettext("%d was in the bank already.", "%d were in the bank already.", repeated) % repeated)
    if renamed:
        words = ngettext("%d got a new id, as its own was taken.", "%d got new ids, as theirs were taken.", renamed)
        said.append(words % renamed)
    messages.success(request, " ".join(said))
