"""What is known of a bank's questions, from results that are stored already. Nothing is fitted here."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from tailorcat.bank import Item
from tailorcat.methods.selfcal.report import SUSPECT
from tailorcat.models.curves import logistic
from tailorcat.server.models import Entry, Release, Revision
from tailorcat.server.services.standings import Columns, Standings


@dataclass(frozen=True)
class Learned:
    answers: int = 0
    expected: float | None = None
    """The share who would get it right: of the latest class that met it, or else of people of average ability."""
    from_exam: bool = False
    suspect: bool = False
    """Whether the stronger examinees got it wrong, as if its key were."""


def learned(revisions: Sequence[Revision]) -> list[Learned]:
    """One for each revision. An exam starts from what earlier ones taught, so the latest speaks for them all."""
    lessons = Entry.objects.filter(revision__lineage__in=[each.lineage for each in revisions], taught__isnull=False)
    rows = list(lessons.order_by("test__closed_at").values_list("revision__lineage", "test_id", "place", "taught"))
    latest = {lineage: (test, place) for lineage, test, place, _taught in rows}
    answers: Counter[object] = Counter()
    for lineage, _test, _place, taught in rows:
        answers[lineage] += round(taught[-1]) if taught else 0

    @cache
    def results(test: int) -> Columns:
        return Standings.of(Release.objects.filter(test_id=test, final=True).latest("pk")).items

    def of(revision: Revision) -> Learned:
        count = answers[revision.lineage] + (revision.item.answers or 0)
        if revision.lineage not in latest:
            return Learned(count, _from_parameters(revision.item))
        test, place = latest[revision.lineage]
        items = results(test)
        if not len(rows := np.flatnonzero(items["place"] == place)):  # It was a pilot.
            return Learned(count)
        return Learned(count, float(items["expected"][rows[0]]), True, bool(items["reversed_key"][rows[0]] > SUSPECT))

    return list(map(of, revisions))


def _from_parameters(item: Item) -> float | None:
    if item.b is None:
        return None
    low, high = item.c or 0, item.d or 1
    return low + (high - low) * float(logistic(np.array([-(item.a or 1) * item.b]))[0])
