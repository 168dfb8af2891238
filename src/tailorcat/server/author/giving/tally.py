"""The answers given to one question."""

from collections import Counter
from collections.abc import Callable
from string import ascii_uppercase
from typing import Any

from django.db.models import Count, Min

from tailorcat.content import Question
from tailorcat.server.author.giving import meters
from tailorcat.server.author.giving.findings import real_answers
from tailorcat.server.models import Test
from tailorcat.server.rendering import html

MOST_TYPED = 50
"""Of the different answers typed, this many of the commonest are listed."""


def tally(test: Test, place: int, asked: Question, media: Callable[[str], str]) -> dict[str, Any]:
    """How often each option was chosen, or each answer typed."""
    answers = real_answers(test).filter(place=place)
    alike = answers.values_list("response", "counted").annotate(count=Count("pk"), first=Min("pk"))
    every = list(alike.order_by("-count", "first"))
    groups = [group[:3] for group in every if not isinstance(group[0], dict)]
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
        "some_marked_elsewhere": len(groups) < len(every),
        "unlisted": 0 if asked.options else total - sum(row[2] for row in rows),
    }


def _letter(option: int) -> str:
    """As the analysis names it."""
    return ascii_uppercase[option : option + 1] or str(option + 1)
