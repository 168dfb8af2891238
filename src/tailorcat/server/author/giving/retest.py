"""Giving a test to the same people again."""

import uuid

from django import forms
from django.contrib import messages
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext, gettext_lazy

from tailorcat.server.author.giving.fields import TimesForm
from tailorcat.server.author.giving.frame import of_test, refusals_on, sent, show
from tailorcat.server.models import Test
from tailorcat.server.services import retests


class RetestForm(TimesForm):
    ticket = forms.UUIDField(widget=forms.HiddenInput, initial=uuid.uuid4)
    title = forms.CharField(label=gettext_lazy("Title"), max_length=200)
    length = forms.IntegerField(label=gettext_lazy("Questions for each person"), min_value=1, required=False)


@of_test
def retest(request: HttpRequest, test: Test) -> HttpResponse:
    if test.mode == Test.Mode.SIMULATED:
        return redirect("test_again", test.pk)
    title = gettext("%s, again") % test.title[:180]
    length = request.GET.get("length", test.options["length"])
    form = RetestForm(sent(request), initial={"title": title, "length": length, "zone": test.zone})
    if form.is_valid():
        with refusals_on(form):
            try:
                made = retests.publish(test, **form.cleaned_data)
                messages.success(request, gettext("The test is published."))
            except IntegrityError:
                made = get_object_or_404(test.bank.tests, ticket=form.cleaned_data["ticket"])
            return redirect("test", made.pk)
    return show(request, test, "retest", form=form)
