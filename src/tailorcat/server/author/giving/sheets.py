"""One printable page a person: what they were asked, what they answered, and how the result follows."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from tailorcat.content import Text
from tailorcat.questions.marking import key_text
from tailorcat.server.author.giving import reasons, words
from tailorcat.server.author.giving.findings import use_of
from tailorcat.server.author.giving.frame import of_test, page_of, show
from tailorcat.server.author.giving.results import figures
from tailorcat.server.author.giving.roster import SLIPS_A_PAGE, folded
from tailorcat.server.models import Answer, Test
from tailorcat.server.rendering import html
from tailorcat.server.services import gradebook, releases
from tailorcat.server.services.engines import Engine, engine_of
from tailorcat.server.services.explaining import Accountant, Rescorings


@of_test
def sheets(request: HttpRequest, test: Test, person: int | None = None) -> HttpResponse:
    people, standings = gradebook.examinees(test), releases.standings_of(test)
    if person is not None:
        people = people.filter(pk=get_object_or_404(people, pk=person).pk)
    graded = [line for line in gradebook.lines(test, standings, gradebook.seats(people)) if line.grade]
    page = page_of(request, sorted(graded, key=lambda line: folded(line.seat.name)), SLIPS_A_PAGE)
    answers = defaultdict(list)
    for answer in Answer.objects.filter(attempt__in=[line.seat.attempt for line in page]).order_by("number"):
        answers[answer.attempt_id].append(answer)

    @cache
    def shown(text: Text | None) -> str:
        return html(text, lambda name: reverse("bank_media", args=[test.bank_id, name]))

    accountant, rescorings = Accountant(test, standings), Rescorings(test)
    remarks, found = gradebook.remarks(test, [line.seat for line in page]), []
    for line in page:
        own = answers[line.seat.attempt]
        changes = rescorings.of(line.seat.attempt, {each.place: each for each in own})
        found.append(
            {
                "line": line,
                "figures": figures(line.grade),
                "date": own[-1].answered_at,
                "remark": remarks.get(line.seat.pk),
                "why": reasons.why(line.grade, accountant.of(own), frozen=test.frozen),
                "rescorings": [(each.act.at, said) for each in changes if (said := reasons.rescoring(each))],
                "rows": _rows(engine_of(test), own, shown),
            }
        )
    return show(request, test, "sheets", sheets=found, page=page, final=standings.final)


def _rows(engine: Engine, answers: Sequence[Answer], shown: Callable[[Text | None], str]) -> list[dict[str, Any]]:
    """A passage is printed once, with its first question."""
    rows, read = [], set()
    for answer in answers:
        question = words.question_of(engine.revisions[answer.place])
        options = question.options
        rows.append(
            {
                "answer": answer,
                "use": use_of(engine, answer.place),
                "passage": "" if question.passage in read else shown(question.passage),
                "text": shown(question.text),
                "given": [shown(options[place].text) for place in answer.response]
                if isinstance(answer.response, list)
                else [words.given(question, answer.response)],
                "key": [shown(each.text) for each in options if each.correct] or [key_text(question)],
            }
        )
        read.add(question.passage)
    return rows
