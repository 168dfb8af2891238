"""Change between two tests, for each person and for the class."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from django.contrib import messages
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from tailorcat.errors import UserError
from tailorcat.grading import Percent
from tailorcat.server.author.giving.exports import download
from tailorcat.server.author.giving.frame import of_test, page_of, show
from tailorcat.server.author.giving.roster import folded
from tailorcat.server.models import Test
from tailorcat.server.services import comparing
from tailorcat.server.services.engines import engine_of
from tailorcat.server.services.gradebook import Line
from tailorcat.server.services.standings import whole

if TYPE_CHECKING:
    from tailorcat.lab.change import Difference

VERDICTS = {"grew": _("Grew"), "declined": _("Declined"), "no clear change": _("No clear change")}
HEADER = "row", "name", "person_before", "person_after", "before", "after", "change", "change_low", "change_high"


class Row(NamedTuple):
    """One person, or the class as a whole, which has no `lines`."""

    lines: tuple[Line, Line] | None
    before: float
    after: float
    difference: "Difference"

    def shown(self) -> dict[str, Any]:
        found = self.difference
        # A person's percents are those of their results. The change must agree with the figures beside it.
        before, after = (whole(each) if self.lines else round(each, 1) for each in (self.before, self.after))
        ends = {"low": found.low, "high": found.high}
        return {
            "seat": self.lines and self.lines[1].seat,
            "before": before,
            "after": after,
            "change": _signed(after - before, 0 if self.lines else 1),
            # Near zero a decimal is kept, so that a range which just misses zero is not shown to reach it.
            **{name: _signed(end, 0 if self.lines and abs(end) >= 1 else 1) for name, end in ends.items()},
            "verdict": VERDICTS[found.verdict],
            "tone": {"grew": "success", "declined": "warning"}.get(found.verdict, "plain"),
        }


@of_test
def growth(request: HttpRequest, test: Test) -> HttpResponse:
    other = _chosen(request, test)
    context: dict[str, Any] = {"others": _others(test), "other": other}
    if other:
        before, after = _in_order(test, other)
        context |= {"before": before, "after": after, "moving": not all(t.closed_at or t.frozen for t in (test, other))}
        try:
            group, rows, alone = _compared(before, after)
        except UserError as error:
            context["why_not"] = str(error)
        else:
            page = page_of(request, rows)
            context |= {"group": group and group.shown(), "page": page, "rows": [row.shown() for row in page]}
            context["alone"] = alone
    return show(request, test, "growth", **context)


@of_test
def exported(request: HttpRequest, test: Test, suffix: str) -> HttpResponse:
    if (other := _chosen(request, test)) is None:
        return redirect("test_growth", test.pk)
    try:
        group, rows, _alone = _compared(*_in_order(test, other))
    except UserError as error:
        messages.error(request, str(error))
        return redirect("test_growth", test.pk)
    cells = map(_cells, [group, *rows] if group else rows)
    return download(request, test, "growth", suffix, (*HEADER, "verdict"), cells, len(rows))


def _cells(row: Row) -> list[object]:
    who: list[object] = ["class", "", "", ""]
    if row.lines:
        who = ["person", row.lines[1].seat.name, *(line.seat.pk for line in row.lines)]
    found = row.difference
    figures = (round(each, 2) for each in (row.before, row.after, found.change, found.low, found.high))
    return [*who, *figures, found.verdict]


def _others(test: Test) -> QuerySet[Test]:
    if test.mode == Test.Mode.SIMULATED:
        return Test.objects.none()
    owned = Test.objects.filter(bank__owner_id=test.bank.owner_id).exclude(mode=Test.Mode.SIMULATED)
    return owned.exclude(pk=test.pk).order_by("-pk")


def _chosen(request: HttpRequest, test: Test) -> Test | None:
    """Unless one is named, the nearest test of the same bank and people, an earlier one if there is any."""
    others = _others(test)
    if named := request.GET.get("with"):
        if (found := next((each for each in others if str(each.pk) == named), None)) is None:
            raise Http404
        return found
    shared = others.filter(bank=test.bank_id, examinees__learner__in=test.examinees.values("learner"))
    return shared.filter(pk__lt=test.pk).first() or shared.last()


def _in_order(*tests: Test) -> list[Test]:
    return sorted(tests, key=lambda test: (test.opens_at or test.created, test.pk))


def _compared(before: Test, after: Test) -> tuple[Row | None, list[Row], list[Line]]:
    from tailorcat.lab.change import change_between

    questions = comparing.shared_reference(before, after)
    pairs, alone = comparing.paired(before, after)
    if not pairs:
        return None, [], alone
    pairs.sort(key=lambda pair: folded(pair[1].seat.name))
    old, new = (Percent(*np.array([line.grade for line in lines]).T[:3]) for lines in zip(*pairs, strict=True))
    change = change_between(old, new, questions=questions, bank=engine_of(before).bank)
    each = zip(pairs, old.estimate.tolist(), new.estimate.tolist(), change.persons, strict=True)
    rows = [Row(pair, first, second, found) for pair, first, second, found in each if found]
    group = Row(None, float(old.estimate.mean()), float(new.estimate.mean()), change.group) if change.group else None
    return group, rows, alone


def _signed(points: float, decimals: int) -> str:
    return f"{points:+.{decimals}f}".replace("-", "−") if points else "0"
