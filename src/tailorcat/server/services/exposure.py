"""Capping exposure on the server. People talk, so a test that stays open gets a cap without being asked."""

from datetime import timedelta
from typing import Any

import numpy as np
from django.db.models import Count, F
from django.utils import timezone

from tailorcat.errors import UserError
from tailorcat.methods.plan import Plan
from tailorcat.server.models import Act, Attempt, Entry, Step, Test
from tailorcat.server.services.batches import update_each
from tailorcat.server.services.engines import engine_of
from tailorcat.server.services.writing import writing
from tailorcat.sitting.served import Exposure

LONG, USUAL_CAP = timedelta(days=1), 0.5


def is_capped(test: Test) -> bool:
    return (test.options.get("max_exposure") or 1) < 1


def so_far(attempt: Attempt, *, starting: bool) -> Exposure | None:
    """Call it within `writing`, before choosing a question."""
    test = attempt.test
    if not is_capped(test):
        return None
    # The key is held until the caller commits, so that servers take turns at the counts.
    with writing(f"exposure {test.pk}"):
        row = Test.objects.filter(pk=test.pk)
        if starting and not attempt.preview:
            row.update(starts=F("starts") + 1)
        test.starts = row.values_list("starts", flat=True).get()
    counted = test.entries.filter(withdrawn=False).exclude(use="pilot").order_by("place")
    return Exposure(np.array(counted.values_list("shown", flat=True)), test.starts)


def count(attempt: Attempt, place: int) -> None:
    if is_capped(attempt.test) and not attempt.preview:
        Entry.objects.filter(test_id=attempt.test_id, place=place).update(shown=F("shown") + 1)


def cap_if_due(test: Test) -> None:
    """For an exam whose times span more than a day, or that has been open so long. A max_exposure of 1 opts out."""
    if test.mode != Test.Mode.EXAM or test.closed_at or test.options.get("max_exposure", "no such setting") is not None:
        return
    if (test.closes_at or timezone.now()) - (test.opens_at or test.created) <= LONG:
        return
    with writing():
        test.refresh_from_db()
        if test.options["max_exposure"] is not None:
            return
        rate = USUAL_CAP if _can_hold(test) else 1
        steps = Step.objects.filter(attempt__test=test, attempt__preview=False)
        shown = dict(steps.order_by().values_list("place").annotate(Count("pk")))
        entries = test.entries.values_list("pk", "place")
        update_each(Entry, "shown", {pk: shown[place] for pk, place in entries if place in shown})
        changes = {
            "options": test.options | {"max_exposure": rate},
            "starts": test.attempts.filter(preview=False).count(),
        }
        Test.objects.filter(pk=test.pk).update(revision=F("revision") + 1, **changes)
        Act.objects.create(test=test, actor=None, kind="cap_exposure", detail={"rate": rate})
    test.refresh_from_db()


def _can_hold(test: Test) -> bool:
    """With too few questions the cap would only make the choice random, or clash with the test's other rules."""
    engine = engine_of(test)
    if len(engine.bank) - len(engine.bank.retired) <= engine.chooser.method.length / USUAL_CAP:
        return False
    try:
        Plan.of(**test.options | {"max_exposure": USUAL_CAP}).build(engine.bank)
    except UserError:
        return False
    return True


def as_chosen(test: Test) -> dict[str, Any]:
    """A test's options, without a cap that it got by being open long."""
    options: dict[str, Any] = test.options
    return options | {"max_exposure": None} if test.acts.filter(kind="cap_exposure").exists() else options
