"""The work done off the request path: refitting, provisional results, and whatever falls due by the clock."""

import logging
import time
import uuid

from django.db.models import F
from django.utils import timezone

from tailorcat import __version__
from tailorcat.server.lti.settings import INSTALLED as HAS_LTI
from tailorcat.server.models import Attempt, Snapshot, Test
from tailorcat.server.services import attempts, exposure, releases
from tailorcat.server.services.cohorts import Cohort
from tailorcat.server.services.engines import Engine
from tailorcat.server.services.lease import Claim
from tailorcat.server.services.writing import cutting_in
from tailorcat.sitting.served import snapshot_of

REFIT_REST, RESULTS_REST = 3, 6
"""After each job a test rests for this many times as long as the job took, which leaves the processor to requests."""
IDLE_SECONDS = 600


class Following:
    """One open test, with its fit kept warm."""

    def __init__(self, test: Test) -> None:
        self.cohort = Cohort(test, Engine.load(test.pk))
        self.method = self.cohort.engine.plan.build(self.cohort.engine.bank)
        self.refit_at = self.results_at = 0.0
        self.results_stale, self.last_news = False, time.monotonic()

    def work(self) -> None:
        started = time.monotonic()
        if started >= self.refit_at and self.cohort.catch_up():
            self._refit()
            self.results_stale, self.last_news = True, time.monotonic()
            self.refit_at = self.last_news + REFIT_REST * (self.last_news - started)
        started = time.monotonic()
        if self.results_stale and started >= self.results_at:
            releases.keep_provisional(self.cohort)
            self.results_stale = False
            self.results_at = time.monotonic() + RESULTS_REST * (time.monotonic() - started)

    def _refit(self) -> None:
        cohort = self.cohort
        if (data := snapshot_of(self.method, cohort.log(), list(cohort.rows))) is None:
            return
        with cutting_in(f"snapshot {cohort.test_id}"):
            if Test.objects.filter(pk=cohort.test_id, revision=cohort.revision).update(edition=F("edition") + 1):
                fields = {"revision": cohort.revision, "version": __version__, "data": data}
                Snapshot.objects.update_or_create(test_id=cohort.test_id, defaults=fields)


class Worker:
    def __init__(self, name: str = "") -> None:
        """One that takes a dead worker's name has its lease at once."""
        self.lease = Claim(name or uuid.uuid4().hex)
        self._following: dict[int, Following] = {}
        self._resting: dict[int, tuple[int, int]] = {}
        """The revision and last answer of each test that has gone quiet, whose fit is no longer held in memory."""

    def tick(self) -> None:
        """Do what is due, if no other worker holds the lease."""
        if not self.lease.holds():
            self._following.clear()
            return
        late = timezone.now() - attempts.GRACE
        for attempt in Attempt.objects.filter(stop="", deadline__lte=late).values_list("pk", flat=True)[:200]:
            attempts.end(attempt)
        unsettled = list(Test.objects.filter(released=False))
        self._following = {test.pk: self._following[test.pk] for test in unsettled if test.pk in self._following}
        for test in unsettled:
            if not self.lease.holds():
                return
            try:
                if test.is_over(late):
                    releases.close(test, None)
                else:
                    exposure.cap_if_due(test)
                    self._follow(test)
            except Exception:
                # One test's trouble, or a full disk, must not stop the others. It is tried again from the start.
                logging.getLogger(__name__).exception("Could not refit test %s", test.pk)
                self._following.pop(test.pk, None)
        if HAS_LTI:
            from tailorcat.server.lti import working

            working.tick()

    def _follow(self, test: Test) -> None:
        following = self._following.get(test.pk)
        if following is None or following.cohort.revision != test.revision:
            revision, last = self._resting.get(test.pk, (test.revision, 0))
            if not test.answers.filter(pk__gt=last if revision == test.revision else 0).exists():
                return
            following = self._following[test.pk] = Following(test)
        following.work()
        if time.monotonic() - following.last_news > IDLE_SECONDS and not following.results_stale:
            self._resting[test.pk] = test.revision, self._following.pop(test.pk).cohort.last_answer
