"""How each question did, and amending one."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from string import ascii_uppercase
from typing import TYPE_CHECKING, Any

from django.contrib import messages
from django.db.models import Count, QuerySet, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from tailorcat.content import Question
from tailorcat.errors import UserError
from tailorcat.methods.selfcal.report import SUSPECT
from tailorcat.questions.render import as_plain
from tailorcat.results import plain
from tailorcat.server.author.giving import charts, meters, words
from tailorcat.server.author.giving.frame import of_test, page_of, refusals_on, sent, show
from tailorcat.server.author.giving.key_form import KeyForm
from tailorcat.server.author.owned import author_of
from tailorcat.server.models import Answer, Revision, Test
from tailorcat.server.rendering import html
from tailorcat.server.services import amending, insight, releases
from tailorcat.server.services.engines import Engine, engine_of
from tailorcat.server.services.standings import Standings

if TYPE_CHECKING:
    from tailorcat.lab.analysis.analyze import Analysis

FEW_ANSWERS = 10
MOST_TYPED = 50
"""Of the different answers typed, this many of the commonest are listed."""


@dataclass(frozen=True)
class Finding:
    """What a class's answers say of one question. `expected` is None for one that is in nobody's result."""

    place: int
    revision: Revision
    answers: int = 0
    right: int = 0
    expected: float | None = None
    reversed_key: float = 0
    use: str = ""
    """Empty, "pilot", "retired" (in the reference set, but not asked) or "withdrawn"."""
    flags: Mapping[str, str] = field(default_factory=dict)
    """The faults that the analysis found, in plain words."""

    @property
    def text(self) -> str:
        return as_plain(words.question_of(self.revision).text) or self.revision.item.id

    @property
    def withdrawn(self) -> bool:
        return self.use == "withdrawn"

    @property
    def scored(self) -> bool:
        return self.expected is not None

    @property
    def suspect(self) -> bool:
        return self.reversed_key > SUSPECT or "suspect_key" in self.flags

    @property
    def rough(self) -> bool:
        return self.answers < FEW_ANSWERS

    @property
    def difficulty(self) -> str:
        return "" if self.expected is None else words.difficulty(self.expected)

    @property
    def percent(self) -> int:
        return round(100 * (self.expected or 0))

    @property
    def width(self) -> str:
        return meters.across(self.percent)


def findings(test: Test, standings: Standings) -> list[Finding]:
    """By place."""
    columns = (standings.items[name].tolist() for name in ("place", "answers", "right", "expected", "reversed_key"))
    rows = {place: rest for place, *rest in zip(*columns, strict=True)}
    engine = engine_of(test)
    if engine.pilot_places:
        piloted = _standing(test).filter(place__in=engine.pilot_places).values_list("place")
        rows |= {place: rest for place, *rest in piloted.annotate(Count("pk"), Sum("counted"))}
    found = (Finding(place, revision, *rows.get(place, ())) for place, revision in engine.revisions.items())
    return [replace(each, use=use_of(engine, each.place)) for each in found]


def use_of(engine: Engine, place: int) -> str:
    if place in engine.indexes:
        return engine.bank.items[engine.indexes[place]].use
    return "pilot" if place in engine.pilot_indexes else "withdrawn"


def _standing(test: Test) -> QuerySet[Answer]:
    return test.answers.filter(attempt__preview=False, attempt__voided=False)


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
    asked = words.question_of(get_object_or_404(test.entries, place=place).revision)
    if "chart" in request.GET:
        return charts.of_questions(test, request.GET["chart"], place)
    marked_elsewhere = _marked_elsewhere(test, place)
    form = KeyForm(asked, None if marked_elsewhere else sent(request))
    if form.is_valid():
        with refusals_on(form, "key"):
            amending.correct_key(test, place, form.corrected(), author_of(request))
            messages.success(request, _("The key is corrected, and everyone is scored again."))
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
        marked_elsewhere=marked_elsewhere,
        **_tally(test, place, asked, media),
    )


def _marked_elsewhere(test: Test, place: int) -> bool:
    """Whether a program marks this item itself. No response came with its marks, so no key can change them."""
    responses = test.answers.filter(place=place).values_list("response", flat=True).distinct()
    return engine_of(test).revisions[place].item.question is None or any(isinstance(each, dict) for each in responses)


def _chart_names(finding: Finding, analysis: "Analysis | None") -> list[str]:
    if analysis is None or finding.use or not finding.answers:
        return []
    options = analysis.per_item.options(analysis.place_of(finding.revision.item.id))
    return ["curve", "options"] if options and finding.answers >= FEW_ANSWERS else ["curve"]


def _tally(test: Test, place: int, asked: Question, media: Callable[[str], str]) -> dict[str, Any]:
    """How often each option was chosen, or each answer typed."""
    answers = _standing(test).filter(place=place)
    groups = list(answers.values_list("response", "counted").annotate(count=Count("pk")).order_by("-count"))
    groups = [group for group in groups if not isinstance(group[0], dict)]
    spellings: dict[str, str] = {}

    def commonest(typed: str) -> str:
        """Spellings that are marked alike are counted together."""
        typed = " ".join(typed.split())
        exact = asked.case_sensitive or asked.kind == "numeric"
        return spellings.setdefault(typed if exact else typed.casefold(), typed)

    counts: Counter[Any] = Counter()
    for response, counted, count in groups:
        for each in response if asked.options else [(commonest(response), bool(counted))]:
            counts[each] += count
    rows: list[tuple[str, bool, int]]
    if asked.options:
        rows = [(html(option.text, media), option.correct, counts[n]) for n, option in enumerate(asked.options)]
    else:
        rows = [(typed, right, count) for (typed, right), count in counts.most_common(MOST_TYPED)]
    total = sum(count for _response, _counted, count in groups)
    return {
        "tally": [(_letter(n), *row, meters.across(100 * row[2] / max(total, 1))) for n, row in enumerate(rows)],
        "unlisted": 0 if asked.options else total - sum(row[2] for row in rows),
    }


def _letter(option: int) -> str:
    """As the analysis names it."""
    return ascii_uppercase[option : option + 1] or str(option + 1)


@of_test
@require_POST
def accept_answer(request: HttpRequest, test: Test, place: int) -> HttpResponse:
    get_object_or_404(test.entries, place=place)
    try:
        if _marked_elsewhere(test, place):
            raise UserError(_("Another program marked answers to this question, so its key cannot be changed here."))
        amending.accept_answer(test, place, request.POST.get("answer", "").replace("\0", ""), author_of(request))
    except UserError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, _("The answer is accepted, and everyone is scored again."))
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
