"""Adding, editing, piloting and retiring a question."""

from typing import Any, cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from tailorcat.bank import Item
from tailorcat.content import Kind, Question
from tailorcat.errors import UserError
from tailorcat.server.author.banks import shown
from tailorcat.server.author.banks.question_form import QuestionForm, blank
from tailorcat.server.author.banks.receiving import takes_files
from tailorcat.server.author.giving.frame import refusals_on, sent
from tailorcat.server.author.owned import owned_bank
from tailorcat.server.models import Revision
from tailorcat.server.services import banks, references
from tailorcat.server.services.writing import writing


@takes_files
def add(request: HttpRequest, pk: int) -> HttpResponse:
    bank = owned_bank(request, pk)
    form = QuestionForm(bank, -1, Item(""), _blank(request), sent(request), request.FILES or None)
    if _ready(request, form):
        with refusals_on(form):
            with writing():
                banks.add_media(bank, form.new_media)
                revision = banks.add(bank, form.item)
            _say(request, form, _("Question %s is added.") % revision.item.id)
            if "another" in request.POST:
                return redirect(f"{reverse('new_question', args=(pk,))}?kind={form.question.kind}")
            return redirect("question", pk, revision.position)
    return _page(request, form)


@takes_files
def edit(request: HttpRequest, pk: int, position: int) -> HttpResponse:
    bank = owned_bank(request, pk)
    # A form is read against the revision that it was made from, so a stale one cannot undo a later edit.
    edited = request.POST.get("revision", "")
    which: dict[str, Any] = {"pk": edited[:18]} if edited.isdecimal() else {"current": True}
    old = get_object_or_404(bank.revisions, position=position, **which)
    question = old.item.question or _blank(request)
    form = QuestionForm(bank, position, old.item, question, sent(request), request.FILES or None)
    if _ready(request, form):
        with refusals_on(form):
            _say(request, form, _save(old, form))
            return redirect("question", pk, position)
    return _page(request, form, revision=old, card=shown.cards(bank, [old])[0], row=shown.rows(bank, [old])[0])


@require_POST
@login_required
def retire(request: HttpRequest, pk: int, position: int) -> HttpResponse:
    revision = get_object_or_404(owned_bank(request, pk).revisions, position=position, current=True)
    retired = "back" not in request.POST
    try:
        banks.retire(revision, retired)
    except UserError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, _("The question is retired.") if retired else _("The question is back in use."))
    return redirect("question", pk, position)


@require_POST
@login_required
def pilot(request: HttpRequest, pk: int, position: int) -> HttpResponse:
    bank, wanted = owned_bank(request, pk), "promote" not in request.POST
    try:
        if not references.set_pilot(bank, bank.revisions.filter(position=position, current=True), wanted):
            raise Http404
    except UserError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, _("It is a pilot in new tests.") if wanted else _("It counts in new tests."))
    return redirect("question", pk, position)


@require_POST
@login_required
def promote_all(request: HttpRequest, pk: int) -> HttpResponse:
    bank = owned_bank(request, pk)
    count = references.set_pilot(bank, banks.in_use(bank).filter(pilot=True), False)
    messages.success(request, ngettext("%d pilot is promoted.", "%d pilots are promoted.", count) % count)
    return redirect("bank", pk)


def _save(old: Revision, form: QuestionForm) -> str:
    if form.item == old.item:
        return _("Nothing was changed.")
    with writing():
        banks.add_media(form.bank, form.new_media)
        new = banks.revise(old, form.item)
    if new.lineage == old.lineage:
        return _("Saved. Tests that are already published stay as they were.")
    return _("Saved as a new item, whose difficulty will be learned afresh. Published tests stay as they were.")


def _blank(request: HttpRequest) -> Question:
    if (kind := request.GET.get("kind", "single_choice")) not in shown.KINDS:
        raise Http404
    return blank(cast(Kind, kind))


def _ready(request: HttpRequest, form: QuestionForm) -> bool:
    if "more" in request.POST:  # Only more rows are wanted, so what is still missing is no fault.
        form.errors.clear()
        return False
    return form.is_valid()


def _say(request: HttpRequest, form: QuestionForm, done: str) -> None:
    messages.success(request, done)
    for note in form.notes[:5]:
        messages.warning(request, note.reason)


def _page(request: HttpRequest, form: QuestionForm, **more: Any) -> HttpResponse:
    context = {"bank": form.bank, "form": form, "kinds": shown.KINDS, "file_lost": bool(request.FILES)}
    return render(request, "tailorcat/author/banks/question.html", context | more)
