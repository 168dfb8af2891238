"""Provisional results while a test runs, and final ones when it closes."""

from datetime import datetime
from functools import lru_cache

from django.contrib.auth.models import User
from django.db.models import Max
from django.utils import timezone

from tailorcat import __version__
from tailorcat.grading import level_places
from tailorcat.server.models import Act, Attempt, Entry, Lease, Release, Test
from tailorcat.server.services import attempts, hot_queries
from tailorcat.server.services.batches import update_each
from tailorcat.server.services.cohorts import Cohort
from tailorcat.server.services.engines import engine_of
from tailorcat.server.services.standings import Standing, Standings, compute, lesson
from tailorcat.server.services.writing import cutting_in, writing

AT_ONCE = 5_000
"""An author's request fits up to this many answers itself. Past that, it shows the worker's latest fit."""


def standings_of(test: Test) -> Standings:
    """The final results of a closed test, or else provisional ones."""
    if test.closed_at and not test.released:
        release(test)
    latest = _latest(test)
    if latest and (latest.final or _will_do(latest, test)):
        return _unpacked(latest, latest.created, test.revision)
    cohort = Cohort(test, engine_of(test))
    cohort.catch_up()
    return keep_provisional(cohort)


def standing_of(attempt: Attempt) -> tuple[Standing | None, bool]:
    """A finished attempt's result, and whether it is still being worked out, so that the page should ask again.

    The fit is left to the worker if there is one, since other examinees would wait for it.
    """
    test = attempt.test
    if attempt.preview:
        cohort = Cohort(test, engine_of(test), preview=attempt.pk)
        cohort.catch_up()
        return compute(cohort)[0].of_attempt(attempt.pk), False
    if not Lease.objects.filter(until__gt=timezone.now()).exists():
        found = standings_of(test)
    elif (latest := _latest(test)) and (test.released or not test.closed_at):
        found = _unpacked(latest, latest.created, test.revision)
    else:
        return None, True
    standing, scored = found.of_attempt(attempt.pk), engine_of(test).indexes
    counted = sum(place in scored for place, *_ in hot_queries.marks_so_far(attempt.pk))
    waiting = not found.final and (standing.asked if standing else 0) < counted
    return None if waiting else standing, waiting


def _latest(test: Test) -> Release | None:
    return test.releases.filter(final=test.closed_at is not None).defer("data", "summary").order_by("-pk").first()


@lru_cache(maxsize=4)
def _unpacked(release: Release, created: datetime, revision: int) -> Standings:
    """Deleting a person changes a release, and with it the test's revision."""
    # The worker may have replaced a provisional one by now.
    same_kind = Release.objects.filter(test_id=release.test_id, final=release.final, pk__gte=release.pk)
    return Standings.of(same_kind.earliest("pk"))


def _will_do(provisional: Release, test: Test) -> bool:
    if provisional.revision != test.revision:
        return False
    last = test.answers.aggregate(last=Max("pk"))["last"] or 0
    return provisional.last_answer >= last or test.answers.all()[AT_ONCE : AT_ONCE + 1].exists()


def keep_provisional(cohort: Cohort) -> Standings:
    found, _ = compute(cohort)
    row = _row(cohort, found, final=False)
    earlier = Release.objects.filter(test_id=cohort.test_id, final=False)
    with cutting_in(f"results {cohort.test_id}"):
        stands = Test.objects.filter(pk=cohort.test_id, revision=cohort.revision, closed_at=None).exists()
        # A slow fit must not replace one that began later, in another process.
        if stands and not earlier.filter(revision=cohort.revision, last_answer__gt=cohort.last_answer).exists():
            earlier.delete()
            row.save()
            _note_first_levels(cohort, found)
    return found


def _note_first_levels(cohort: Cohort, found: Standings) -> None:
    if not cohort.levels:
        return
    finished = Attempt.objects.filter(test_id=cohort.test_id, first_level="", finished_at__lte=cohort.read_at)
    names, places = list(cohort.levels), level_places(cohort.levels.values(), found.persons["percent"])
    new = found.rows.keys() & set(finished.values_list("pk", flat=True))
    update_each(Attempt, "first_level", {attempt: names[places[found.rows[attempt]]] for attempt in sorted(new)})


def close(test: Test, actor: User | None) -> None:
    """Take no more answers, score everyone against one full fit, and freeze the results."""
    with writing():
        if Test.objects.filter(pk=test.pk, closed_at=None).update(closed_at=timezone.now()):
            Act.objects.create(test=test, actor=actor, kind="close")
    release(test)


def release(test: Test) -> None:
    """Make the final results of a closed test, unless they stand already. It is safe to repeat after a crash."""
    test.refresh_from_db()
    while test.closed_at and not test.released:
        _end_attempts(test)
        cohort = Cohort(test, engine_of(test))
        cohort.catch_up()
        found, final = compute(cohort)
        row = _row(cohort, found, final=True)
        taught = lesson(cohort, final).packed() if test.mode == Test.Mode.EXAM else None
        with writing():
            if Test.objects.filter(pk=test.pk, revision=cohort.revision, released=False).update(released=True):
                test.releases.filter(final=False).delete()
                row.save()
                test.entries.update(taught=None)
                if taught is not None:
                    _keep_lessons(
                        test, dict(zip(cohort.engine.places + cohort.engine.pilot_places, taught.tolist(), strict=True))
                    )
        test.refresh_from_db()


def _end_attempts(test: Test) -> None:
    running, now = test.attempts.filter(stop="", preview=False), timezone.now()
    with writing():
        for attempt in set(running.filter(steps__draft__isnull=False).values_list("pk", flat=True)):
            attempts.end(attempt)
        running.filter(deadline__lte=now).update(stop=Attempt.TIME_UP, finished_at=now)
        running.update(stop=Attempt.CLOSED, finished_at=now)


def _keep_lessons(test: Test, by_place: dict[int, list[float]]) -> None:
    pks = dict(test.entries.values_list("place", "pk"))
    update_each(Entry, "taught", {pks[place]: numbers for place, numbers in by_place.items() if numbers[-1]})


def _row(cohort: Cohort, found: Standings, *, final: bool) -> Release:
    return Release(
        test_id=cohort.test_id,
        final=final,
        revision=cohort.revision,
        last_answer=cohort.last_answer,
        version=__version__,
        summary=found.summary,
        data=found.to_bytes(),
    )
