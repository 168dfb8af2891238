"""One person's result and path, and what an author can decide about them."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.http import require_POST

from tailorcat.server.author.giving import charts, meters, words
from tailorcat.server.author.giving.findings import Finding, findings
from tailorcat.server.author.giving.frame import of_test, refusals_on, sent, show
from tailorcat.server.author.giving.results import figures
from tailorcat.server.author.owned import author_of
from tailorcat.server.models import Attempt, Test
from tailorcat.server.services import amending, gradebook, learners, people, releases


class ExtraTimeForm(forms.Form):
    extra_time = forms.IntegerField(
        label=gettext_lazy("Extra time in percent"),
        help_text=gettext_lazy("100 is double time. It applies at once, but not past the test’s closing time."),
    )


@of_test
def person(request: HttpRequest, test: Test, person: int) -> HttpResponse:
    examinee = get_object_or_404(gradebook.examinees(test), pk=person)
    if "chart" in request.GET:
        return charts.of_person(get_object_or_404(test.attempts, examinee=examinee), request.GET["chart"])
    form = ExtraTimeForm(sent(request), initial={"extra_time": examinee.extra_time})
    if form.is_valid():
        with refusals_on(form, "extra_time"):
            people.set_extra_time(examinee, form.cleaned_data["extra_time"])
            messages.success(request, gettext("Their extra time is saved."))
            return redirect("test_person", test.pk, person)
    standings = releases.standings_of(test)
    [line] = gradebook.lines(test, standings, gradebook.seats(gradebook.examinees(test).filter(pk=person)))
    attempt = Attempt.objects.filter(examinee=examinee).first()
    steps = _steps(attempt, findings(test, standings)) if attempt else []
    standing = standings.of_attempt(attempt.pk) if attempt else None
    return show(
        request,
        test,
        "person",
        line=line,
        seat=line.seat,
        figures=figures(line.score),
        cuts=meters.cuts(test.levels),
        final=standings.final,
        attempt=attempt,
        code=people.code_of(examinee),
        topics=standing.topics if standing and standings.summary["topics"] != [""] else (),
        steps=steps,
        remark=gradebook.remarks(test, [line.seat]).get(person),
        others=learners.sittings(examinee).exclude(pk=person),
        drawn=line.seat.state != gradebook.State.VOIDED
        and any(step["answer"] and step["finding"].scored for step in steps),
        form=form,
    )


def _steps(attempt: Attempt, by_place: list[Finding]) -> list[dict[str, Any]]:
    """Each question as it was shown, with the key that it had then, and the key now if that differs."""
    answers = {answer.number: answer for answer in attempt.answers.all()}
    rows = []
    for step in attempt.steps.select_related("revision").order_by("number"):
        shown = words.plain(words.question_of(step.revision))
        answer, finding = answers.get(step.number), by_place[step.place]
        key, now = words.key(shown), words.key(words.question_of(finding.revision))
        rows.append(
            {
                "number": step.number + 1,
                "text": shown.text.source,
                "finding": finding,
                "answer": answer,
                "given": words.given(shown, answer.response) if answer else "",
                "key": key,
                "key_now": now if now != key else "",
            }
        )
    return rows


@of_test
@require_POST
def accept(request: HttpRequest, test: Test, person: int) -> HttpResponse:
    attempt = get_object_or_404(test.attempts, examinee_id=person, preview=False, voided=False)
    accepted = "undo" not in request.POST
    if attempt.incomplete and attempt.accepted != accepted:
        people.accept(attempt, author_of(request), accepted)
    return redirect("test_person", test.pk, person)


@of_test
def delete(request: HttpRequest, test: Test, person: int) -> HttpResponse:
    examinee = get_object_or_404(gradebook.examinees(test), pk=person)
    if request.method == "POST":
        amending.delete_person(examinee, author_of(request), everywhere="everywhere" in request.POST)
        messages.success(request, gettext("The person’s name, answers and results are deleted."))
        return redirect("test_people", test.pk)
    others = learners.sittings(examinee).exclude(test=test)
    return show(request, test, "delete", examinee=examinee, others=others)
