"""A test's people and their codes."""

import unicodedata
from collections.abc import Iterable

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import ngettext

from tailorcat.server.author.giving.fields import roster_field
from tailorcat.server.author.giving.frame import of_test, page_of, refusals_on, sent, show
from tailorcat.server.author.giving.watching import qr_code
from tailorcat.server.author.owned import author_of
from tailorcat.server.models import Examinee, Test
from tailorcat.server.services import gradebook, people, publishing
from tailorcat.server.services.gradebook import Seat, State

SLIPS_A_PAGE = 200


class AddForm(forms.Form):
    roster = roster_field(required=True)


def folded(name: str) -> str:
    """For searching and sorting: without case or accents."""
    if name.isascii():
        return name.lower()
    letters = unicodedata.normalize("NFKD", name).casefold().replace("ı", "i")
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def sought(request: HttpRequest, seats: Iterable[Seat]) -> list[Seat]:
    """Those whose name has every word searched for."""
    words = set(folded(request.GET.get("q", "")).split())
    return [seat for seat in seats if not words or all(map(folded(seat.name).__contains__, words))]


@of_test
def roster(request: HttpRequest, test: Test) -> HttpResponse:
    form = AddForm(sent(request))
    if form.is_valid():
        with refusals_on(form, "roster"):
            count = len(people.extend_roster(test, form.cleaned_data["roster"], author_of(request)))
            messages.success(request, ngettext("%d person was added.", "%d people were added.", count) % count)
            return redirect("test_people", test.pk)
    page = page_of(request, sought(request, gradebook.seats(gradebook.examinees(test))))
    return show(request, test, "people", page=page, coded=_coded(page), form=form)


@of_test
def slips(request: HttpRequest, test: Test) -> HttpResponse:
    seats = gradebook.seats(gradebook.examinees(test).exclude(attempt__voided=True))
    page = page_of(request, sought(request, seats), SLIPS_A_PAGE)
    link = publishing.join_link(test)
    return show(request, test, "slips", page=page, coded=_coded(page), link=link, qr=qr_code(link))


def _coded(seats: Iterable[Seat]) -> list[tuple[Seat, str]]:
    examinees = Examinee.objects.in_bulk([seat.pk for seat in seats])
    present = (seat for seat in seats if seat.pk in examinees)
    return [(seat, "" if seat.state == State.VOIDED else people.code_of(examinees[seat.pk])) for seat in present]
