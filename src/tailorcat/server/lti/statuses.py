"""Where a link's people and grades stand, for the author and the course's instructors."""

from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from tailorcat.server.lti import outbox
from tailorcat.server.lti.models import Grade, Link
from tailorcat.server.models import Test
from tailorcat.server.services import gradebook, releases
from tailorcat.server.services.standings import whole


class Row(NamedTuple):
    line: gradebook.Line
    figures: list[int]
    """The percent and its interval, if it stands as a grade."""
    grade: Grade


def why_none_are_sent(link: Link) -> str:
    if link.test.mode != Test.Mode.EXAM:
        return _("Practice sends no grades.")
    if not link.column:
        return _("This activity has no column in the gradebook. Make it a graded activity, and open it once more.")
    if outbox.is_withheld(link.test):
        return _("This test hides percents from students, so grades are sent when it closes.")
    return ""


def results(link: Link) -> dict[str, Any]:
    """Only those who came through this link: another course's students are not its instructors' to see."""
    test = link.test
    grades = {grade.place.examinee_id: grade for grade in link.grades.select_related("place")}
    seats = gradebook.seats(gradebook.examinees(test).filter(pk__in=link.grades.values("place__examinee")))
    lines = gradebook.lines(test, releases.standings_of(test), seats) if seats else []
    rows = [
        Row(line, [whole(each) for each in line.grade[:3]] if line.grade else [], grades[line.seat.pk])
        for line in sorted(lines, key=lambda line: line.seat.name.casefold())
        if line.seat.pk in grades
    ]
    provisional = test.closed_at is None and not test.frozen
    return {"link": link, "test": test, "rows": rows, "provisional": provisional, "why": why_none_are_sent(link)}
