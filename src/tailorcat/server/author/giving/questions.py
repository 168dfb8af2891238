"""How each question did, and amending one."""

from dataclasses import replace
from typing import TYPE_CHECKING

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from tailorcat.errors import UserError, listed
from tailorcat.results import plain
from tailorcat.server.author.giving import charts, words
from tailorcat.server.author.giving.findings import FEW_ANSWERS, Finding, findings
from tailorcat.server.author.giving.frame import of_test, page_of, refusals_on, sent, show
from tailorcat.server.author.giving.key_form import KeyForm
from tailorcat.server.author.giving.tally import tally
from tailorcat.server.author.owned import author_of
from tailorcat.server.models import Revision, Test
from tailorcat.server.rendering import html
from tailorcat.server.services import amending, insight, releases
from tailorcat.server.services.standings import Standings

if TYPE_CHECKING:
    from tailorcat.lab.analysis.analyze import Analysis


def _analysis(request: HttpRequest, test: Test, standings: Standings) -> "Analysis | None":
    """That of a large class takes some seconds, so it waits to be asked for."""
    wanted = standings.rows and ("analyse" in request.GET or insight.is_quick(test, standings))
    return insight.analysis(test, standings) if wanted else None


def _flagged(finding: Finding, analysis: "Analysis | None") -> Finding:
    if analysis is None or finding.use:
        return finding
    from tailorcat.lab.analysis.items import TOO_FEW

    flags = analysis.flags[finding.revision.item.id]
    return replace(finding, flags={name: said for name, said in flags.items() if name != TOO_FEW})


@of_test
def questions(request: HttpRequest, test: Test) -> HttpResponse:
    if "chart" in request.GET:
        return charts.of_questions(test, request.GET["chart"])
    standings = releases.standings_of(test)
    analysis = _analysis(request, test, standings)
    found = sorted(
        (_flagged(each, analysis) for each in findings(test, standings)),
        key=lambda each: (not each.suspect, not each.flags, not each.withdrawn, not each.answers, each.expected or 0),
    )
    return show(
        request,
        test,
        "questions",
        page=page_of(request, found),
        final=standings.final,
        answered=bool(standings.rows),
        whole=analysis and analysis.per_test,
        reliability=analysis and plain(analysis.reliability),
    )


@of_test
def question(request: HttpRequest, test: Test, place: int) -> HttpResponse:
    revision = get_object_or_404(test.entries, place=place).revision
    asked, bare = words.question_of(revision), revision.item.question is None
    if "chart" in request.GET:
        return charts.of_questions(test, request.GET["chart"], place)
    form = KeyForm(asked, None if bare else sent(request))
    if form.is_valid():
        with refusals_on(form, "key"):
            amending.correct_key(test, place, form.corrected(), author_of(request))
            messages.success(request, _("The key is corrected, and everyone is scored again."))
            _name_other_tests(request, revision)
            return redirect("test_question", test.pk, place)

    def media(name: str) -> str:
        return reverse("bank_media", args=[test.bank_id, name])

    standings = releases.standings_of(test)
    analysis = _analysis(request, test, standings)
    finding = _flagged(findings(test, standings)[place], analysis)
    return show(
        request,
        test,
        "question",
        finding=finding,
        drawn=_chart_names(finding, analysis),
        lettered=bool(asked.options),
        final=standings.final,
        passage=html(asked.passage, media),
        text=html(asked.text, media),
        form=form,
        marked_elsewhere=bare,
        **tally(test, place, asked, media),
    )


def _name_other_tests(request: HttpRequest, old: Revision) -> None:
    """Each test is rescored by an act of its own, so another class would keep the wrong key unnoticed."""
    others = Test.objects.filter(entries__revision__lineage=old.lineage, entries__withdrawn=False)
    if titles := list(others.exclude(mode=Test.Mode.SIMULATED).order_by("-pk").values_list("title", flat=True)):
        messages.warning(request, _("These tests still have the old key: %s. Correct it there too.") % listed(titles))


def _chart_names(finding: Finding, analysis: "Analysis | None") -> list[str]:
    if analysis is None or finding.use or not finding.answers:
        return []
    options = analysis.per_item.options(analysis.place_of(finding.revision.item.id))
    return ["curve", "options"] if options and finding.answers >= FEW_ANSWERS else ["curve"]


@of_test
@require_POST
def accept_answer(request: HttpRequest, test: Test, place: int) -> HttpResponse:
    old = get_object_or_404(test.entries, place=place).revision
    try:
        if old.item.question is None:
            raise UserError(_("Another program marks answers to this question, so its key cannot be changed here."))
        amending.accept_answer(test, place, request.POST.get("answer", "").replace("\0", ""), author_of(request))
    except UserError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, _("The answer is accepted, and everyone is scored again."))
        _name_other_tests(request, old)
    return redirect("test_question", test.pk, place)


@of_test
@require_POST
def withdraw(request: HttpRequest, test: Test, place: int) -> HttpResponse:
    get_object_or_404(test.entries, place=place)
    withdrawn = "reinstate" not in request.POST
    try:
        amending.withdraw(test, place, author_of(request), withdrawn)
    except UserError as error:
        messages.error(request, _("The question was not withdrawn, because the test needs it. %s") % error)
    else:
        done = _("The question is withdrawn.") if withdrawn else _("The question is back in the test.")
        messages.success(request, done + " " + _("Everyone is scored again."))
    return redirect("test_question", test.pk, place)
