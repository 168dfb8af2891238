"""Keeping the outbox in step with results. It is worked out from what is stored, so no change can be missed."""

import time
from typing import Any

from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.utils import timezone
from django.utils.translation import gettext as _

from tailorcat.server.lti.models import Grade, Link, Place
from tailorcat.server.lti.places import follow_reissues
from tailorcat.server.models import Act, Release, Test
from tailorcat.server.services import gradebook
from tailorcat.server.services.standings import Standings, whole
from tailorcat.server.services.writing import cutting_in

KEY = "lti outbox"
"""Its writers wait for each other, and not for examinees."""
MAXIMUM = 100
AT_ONCE, PAUSE_SECONDS = 100, 0.05
"""SQLite has one writer, so a large class is queued in parts, and answers get in between."""
Mark = tuple[Any, ...]
Wanted = tuple[float | None, str, str]
"""A grade's percent, comment and basis."""
NONE: Wanted = None, "", ""


def marks(**which: int) -> dict[int, Mark]:
    """For each linked exam, something that changes whenever one of its grades may have."""

    def last(rows: QuerySet[Any]) -> Subquery:
        return Subquery(rows.order_by("-pk").values("pk")[:1])

    grades = Grade.objects.filter(link__test=OuterRef("pk"))
    tests = Test.objects.filter(pk__in=Link.objects.values("test"), mode=Test.Mode.EXAM, **which).annotate(
        act=last(Act.objects.filter(test=OuterRef("pk"))),
        result=last(Release.objects.filter(test=OuterRef("pk"))),
        grade=last(grades),
        # Launches on different servers may commit out of the order of their ids.
        cells=Subquery(grades.values("link__test").annotate(count=Count("pk")).values("count")),
    )
    found = tests.values_list("pk", "revision", "released", "act", "result", "grade", "cells")
    return {pk: tuple(mark) for pk, *mark in found}


def gather(test_id: int, mark: Mark) -> bool:
    """Queue the grades that differ from the outbox's. False if it stopped because the test changed meanwhile."""
    test = Test.objects.get(pk=test_id)
    if test.attempts.filter(voided=True, examinee__in=Place.objects.filter(test=test).values("examinee")).exists():
        with cutting_in(KEY):
            follow_reissues(test, Place.objects.all())
    wanted = _wanted(test)
    held = Grade.objects.filter(link__test=test).values_list("pk", "place__examinee", "basis")
    changed = [(pk, wanted[who]) for pk, who, basis in held if who in wanted and wanted[who][2] != basis]
    for start in range(0, len(changed), AT_ONCE):
        if start:
            time.sleep(PAUSE_SECONDS)
        with cutting_in(KEY):
            if marks(pk=test_id).get(test_id) != mark:
                return False
            _queue(dict(changed[start : start + AT_ONCE]))
    return True


def _queue(changed: dict[int, Wanted]) -> None:
    for grade in Grade.objects.filter(pk__in=changed):
        percent, comment, basis = changed[grade.pk]
        fields: dict[str, Any] = {"percent": percent, "comment": comment, "basis": basis}
        if (percent, comment) != (grade.percent, grade.comment):
            # Where nothing was ever sent, there is nothing to take back.
            due = None if percent is None and grade.stamp is None else timezone.now()
            fields |= {"due": due, "tries": 0, "problem": ""}
        Grade.objects.filter(pk=grade.pk).update(**fields)


def due() -> QuerySet[Grade]:
    now = timezone.now()
    return Grade.objects.filter(due__lte=now, held_until__lte=now).exclude(link__column="")


def is_withheld(test: Test) -> bool:
    """Students can read the gradebook, so a percent that the test hides from them waits for closing."""
    return test.shows != Test.Shows.PERCENT and test.closed_at is None


def _wanted(test: Test) -> dict[int, Wanted]:
    """By examinee. Whoever's result is still being worked out is left out. Fitting is left to the refitting worker."""
    seats = gradebook.seats(gradebook.examinees(test).filter(pk__in=Place.objects.filter(test=test).values("examinee")))
    wanted = {seat.pk: NONE for seat in seats if seat.state not in gradebook.GRADED}
    closed = test.closed_at is not None
    current = test.releases.filter(final=True) if closed else test.releases.filter(revision=test.revision)
    if is_withheld(test) or closed != test.released or not (release := current.order_by("pk").last()):
        return wanted
    graded = [seat for seat in seats if seat.pk not in wanted]
    counts = {} if closed else gradebook.answer_counts(test, graded)
    for line in gradebook.lines(test, Standings.of(release), graded):
        seat, score = line.seat, line.grade
        if not closed and (score.asked if score else 0) != counts.get(seat.attempt or 0, 0):
            continue
        if score is None:
            wanted[seat.pk] = NONE
            continue
        notes = [line.given, "" if closed or test.frozen else _("Provisional until the test closes")]
        basis = f"{seat.attempt} {test.revision} {closed} {seat.set_level}"
        wanted[seat.pk] = whole(100 * score.percent) / 100, ". ".join(filter(None, notes)), basis
    return wanted
