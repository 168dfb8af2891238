"""How each question did, and amending one."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from tailorcat.content import Question
from tailorcat.errors import UserError
from tailorcat.methods.selfcal.report import SUSPECT
from tailorcat.questions.render import as_plain
from tailorcat.server.author.giving import charts, words
from tailorcat.server.author.giving.frame import of_test, page_of, refusals_on, sent, show
from tailorcat.server.author.giving.key_form import KeyForm
from tailorcat.server.author.owned import author_of
from tailorcat.server.models import Revision, Test
from tailorcat.server.rendering import html
from tailorcat.server.services import amending, releases
from tailorcat.server.services.engines import engine_of
from tailorcat.server.services.standings import Standings

FEW_ANSWERS = 10
MOST_TYPED = 50
"""Of the different answers typed, this many of the commonest are listed."""


@dataclass(frozen=True)
class Finding:
    """What a class's answers say of one question. `expected` is None for one that is withdrawn."""

    place: int
    revision: Revision
    answers: int = 0
    right: int = 0
    expected: float | None = None
    reversed_key: float = 0

    @property
    def text(self) -> str:
        return as_plain(words.question_of(self.revision).text) or self.revision.item.id

    @property
    def withdrawn(self) -> bool:
        return self.expected is None

    @property
    def suspect(self) -> bool:
        return self.reversed_key > SUSPECT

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
        return charts.across(self.percent)


def findings(test: Test, standings: Standings) -> list[Finding]:
    """By place."""
    columns = (standings.items[name].tolist() for name in ("place", "answers", "right", "expected", "reversed_key"))
    rows = {place: rest for place, *rest in zip(*columns, strict=True)}
    return [Finding(place, revision, *rows.get(place, ())) for place, revision in engine_of(test).revisions.items()]


@of_test
def questions(request: HttpRequest, test: Test) -> HttpResponse:
    standings = releases.standings_of(test)
    found = sorted(
        findings(test, standings),
        key=lambda each: (not each.suspect, not each.withdrawn, not each.answers, each.expected or 0),
    )
    return show(request, test, "questions", page=page_of(request, found), final=standings.final)


@of_test
def question(request: HttpRequest, test: Test, place: int) -> HttpResponse:
    asked = words.question_of(get_object_or_404(test.entries, place=place).revision)
    form = KeyForm(asked, sent(request))
    if form.is_valid():
        with refusals_on(form, "key"):
            amending.correct_key(test, place, form.corrected(), author_of(request))
            messages.success(request, _("The key is corrected, and everyone is scored again."))
            return redirect("test_question", test.pk, place)

    def media(name: str) -> str:
        return reverse("bank_media", args=[test.bank_id, name])

    standings = releases.standings_of(test)
    return show(
        request,
        test,
        "question",
        finding=findings(test, standings)[place],
        final=standings.final,
        passage=html(asked.passage, media),
        text=html(asked.text, media),
        form=form,
        **_tally(test, place, asked, media),
    )


def _tally(test: Test, place: int, asked: Question, media: Callable[[str], str]) -> dict[str, Any]:
    """How often each option was chosen, or each answer typed."""
    answers = test.answers.filter(place=place, attempt__preview=False)
    groups = list(answers.values_list("response", "counted").annotate(Count("pk")))
    counts: Counter[Any] = Counter()
    for response, counted, count in groups:
        for each in response if asked.options else [(" ".join(response.split()), bool(counted))]:
            counts[each] += count
    rows: list[tuple[str, bool, int]]
    if asked.options:
        rows = [(html(option.text, media), option.correct, counts[n]) for n, option in enumerate(asked.options)]
    else:
        rows = [(typed, right, count) for (typed, right), count in counts.most_common(MOST_TYPED)]
    total = sum(count for _response, _counted, count in groups)
    return {
        "tally": [(*row, charts.across(100 * row[2] / max(total, 1))) for row in rows],
        "unlisted": 0 if asked.options else total - sum(row[2] for row in rows),
    }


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
