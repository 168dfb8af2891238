"""Voiding an attempt, overriding a level, and saying who is who."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from tailorcat.errors import UserError
from tailorcat.server.author.giving.frame import of_test, page_of, refusals_on, sent, show
from tailorcat.server.author.giving.roster import folded, sought
from tailorcat.server.author.owned import author_of
from tailorcat.server.models import Attempt, Examinee, Test
from tailorcat.server.services import gradebook, learners, rulings


class ReasonForm(forms.Form):
    reason = forms.CharField(label=gettext_lazy("Reason"), max_length=300)


class LevelForm(ReasonForm):
    def __init__(self, attempt: Attempt, data: Any) -> None:
        super().__init__(data, initial={"level": attempt.set_level})
        choices = [("", _("The one that the answers give")), *((name, name) for name, _cut in attempt.test.levels)]
        self.fields = {"level": forms.ChoiceField(label=_("Level"), choices=choices, required=False)} | self.fields


@of_test
def void(request: HttpRequest, test: Test, person: int) -> HttpResponse:
    attempt = get_object_or_404(test.attempts, examinee_id=person, preview=False)
    form = ReasonForm(sent(request))
    if form.is_valid():
        with refusals_on(form):
            reason, reissue = form.cleaned_data["reason"], "reissue" in request.POST
            again = rulings.void(attempt, author_of(request), reason, reissue=reissue)
            done = _("The attempt is voided. Their new code is below.") if again else _("The attempt is voided.")
            messages.success(request, done)
            return redirect("test_person", test.pk, again.pk if again else person)
    return show(request, test, "void", examinee=attempt.examinee, form=form)


@of_test
def set_level(request: HttpRequest, test: Test, person: int) -> HttpResponse:
    attempt = get_object_or_404(test.attempts, examinee_id=person, preview=False)
    form = LevelForm(attempt, sent(request))
    if form.is_valid():
        with refusals_on(form):
            rulings.set_level(attempt, author_of(request), **form.cleaned_data)
            messages.success(request, _("The level is set."))
            return redirect("test_person", test.pk, person)
    return show(request, test, "set_level", examinee=attempt.examinee, form=form)


@of_test
def link(request: HttpRequest, test: Test, person: int) -> HttpResponse:
    examinee = get_object_or_404(gradebook.examinees(test), pk=person)
    if test.mode == Test.Mode.SIMULATED:
        raise Http404
    if request.method == "POST":
        try:
            _relink(request, test, examinee)
        except UserError as error:
            messages.error(request, str(error))
        return redirect("test_link", test.pk, person)
    others = learners.sittings(examinee).exclude(test=test)
    seats = gradebook.seats(learners.candidates(test).exclude(pk__in=others))
    if request.GET.get("q"):
        seats = sought(request, seats)
    else:
        words = set(folded(examinee.name).split())
        shared = {seat.pk: len(words.intersection(folded(seat.name).split())) for seat in seats}
        seats = sorted((seat for seat in seats if shared[seat.pk]), key=lambda seat: -shared[seat.pk])
    page = page_of(request, [seat.pk for seat in seats], 20)
    found = Examinee.objects.select_related("test").in_bulk(list(page))
    return show(request, test, "link", examinee=examinee, others=others, page=page, found=[found[pk] for pk in page])


def _relink(request: HttpRequest, test: Test, examinee: Examinee) -> None:
    if "unlink" in request.POST:
        learners.unlink(examinee, author_of(request))
        messages.success(request, _("They are now two people."))
        return
    chosen = request.POST.get("other", "")
    other = get_object_or_404(learners.candidates(test), pk=chosen if chosen.isdecimal() and len(chosen) < 19 else 0)
    learners.link(examinee, other, author_of(request))
    messages.success(request, _("They are now one person."))
