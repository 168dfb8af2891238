"""Sitting a test. An answer and the next question are stored in one transaction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from hashlib import blake2b

from django.utils import timezone
from django.utils.translation import gettext as _

from tailorcat import limits
from tailorcat.content import Question
from tailorcat.errors import UserError
from tailorcat.questions.marking import AskAgain, Marked, mark
from tailorcat.responses import NOT_GIVEN
from tailorcat.results import Stop
from tailorcat.server.models import Answer, Attempt, Entry, Examinee, Revision, Step
from tailorcat.server.services import exposure, hot_queries
from tailorcat.server.services.engines import Engine, engine_of
from tailorcat.server.services.people import deadline_for
from tailorcat.server.services.writing import writing

GRACE = timedelta(seconds=10)
"""An answer sent as time runs out has this long to arrive."""

Response = Sequence[int] | str
"""The text typed, or the places of the options chosen, counted from 0 in the order shown."""
Given = Response | dict[str, bool]
"""A program that shows and marks items itself gives {"correct": ...}, which is stored in place of the response."""


class NotOpen(UserError):
    """The test has not opened, or is over."""


@dataclass(frozen=True)
class Turn:
    """Where an attempt stands. `step` and `question` are None once it has ended, and a bare id has no question."""

    attempt: Attempt
    step: Step | None = None
    question: Question | None = None
    stored: bool = False
    """Whether the call that returned this stored an answer."""


def begin(examinee: Examinee, prior: float | None = None) -> Turn:
    """Start the examinee's one attempt, or go on with it. `prior` is their answer to the entry question, from 1."""
    with writing(f"examinee {examinee.pk}"):
        if started := hot_queries.attempt_id_of(examinee.pk):
            return current(started)
        test, now = hot_queries.test_where("id", examinee.test_id), timezone.now()
        assert test is not None
        if not test.is_open(now) and not examinee.preview:
            raise NotOpen(_("This test is closed.") if test.is_over(now) else _("This test has not opened yet."))
        attempt = Attempt(
            test=test,
            examinee=examinee,
            preview=examinee.preview,
            prior=examinee.prior if prior is None else prior,
            seen=_met_before(examinee),
            started_at=now,
            deadline=deadline_for(test, examinee.extra_time, now),
        )
        hot_queries.insert(attempt)
        return _go_on(attempt, engine_of(test), [])


def current(attempt_id: int) -> Turn:
    """Raises Attempt.DoesNotExist if the person has been deleted."""
    turn = _read(attempt_id)
    if turn.step and _overdue(turn.attempt, timezone.now() - GRACE):
        return end(attempt_id)
    return turn


def answer(
    attempt_id: int,
    number: int,
    response: Given | Callable[[Step], Given],
    check: Callable[[Attempt], None] | None = None,
) -> Turn:
    """Store the answer to step `number`. If that is not the step on show, nothing changes.

    Raises AskAgain, and stores nothing, for a response that cannot be marked. `check` raises if the attempt is not
    the caller's. A `response` that can only be understood beside its step is a function, called if it is to be stored.
    """
    with writing(f"attempt {attempt_id}"):
        turn, now = _read(attempt_id), timezone.now()
        if check:
            check(turn.attempt)
        if turn.step is None:
            return turn
        if _overdue(turn.attempt, now - GRACE):
            return end(attempt_id)
        if turn.step.number != number:
            return turn
        given = response(turn.step) if callable(response) else response
        return _take(turn, _unshuffled(turn.step, given), last=_overdue(turn.attempt, now))


def contradicts(attempt: Attempt, number: int, response: Given) -> bool:
    """Whether step `number` has another answer than this one. The same one, sent again, does not."""
    given = attempt.answers.filter(number=number).first()
    try:
        return given is not None and given.response != _unshuffled(attempt.steps.get(number=number), response)
    except AskAgain:
        return True


def save_draft(attempt_id: int, number: int, response: Response) -> None:
    """Keep what is selected or typed so far. It is stored as sent, in the order shown."""
    with writing(f"attempt {attempt_id}"):
        turn = _read(attempt_id)
        fits = len(response) <= limits.TYPED_CHARACTERS.most and "\0" not in str(response)
        if fits and turn.step and turn.step.number == number and not _overdue(turn.attempt, timezone.now() - GRACE):
            Step.objects.filter(pk=turn.step.pk).update(draft=response)


def run_out(attempt_id: int) -> Turn:
    """The examinee's clock shows zero, so nothing more is on its way. The attempt ends if the server's clock agrees."""
    with writing(f"attempt {attempt_id}"):
        turn = _read(attempt_id)
        return end(attempt_id) if _overdue(turn.attempt, timezone.now()) else turn


def end(attempt_id: int) -> Turn:
    """End an attempt whose time is up or whose test has closed. What was selected by then counts."""
    with writing(f"attempt {attempt_id}"):
        turn = _read(attempt_id)
        if turn.step is None:
            # A voided attempt that was left running would fall due for ever.
            return turn if turn.attempt.stop else _finish(turn.attempt, _cut_short(turn.attempt))
        if turn.step.draft:
            try:
                return _take(turn, _unshuffled(turn.step, turn.step.draft), last=True)
            except AskAgain:
                pass
        return _finish(turn.attempt, _cut_short(turn.attempt))


def deadline_of(attempt: Attempt) -> datetime | None:
    """The end of their own time, or the test's closing time if that comes first."""
    closes_at = None if attempt.preview else attempt.test.closes_at
    return min(filter(None, (attempt.deadline, closes_at)), default=None)


def _overdue(attempt: Attempt, now: datetime) -> bool:
    deadline = deadline_of(attempt)
    return (attempt.test.closed_at is not None and not attempt.preview) or (deadline is not None and now >= deadline)


def _cut_short(attempt: Attempt) -> str:
    return Attempt.TIME_UP if attempt.deadline and timezone.now() >= attempt.deadline else Attempt.CLOSED


def _read(attempt_id: int) -> Turn:
    step = hot_queries.latest_step(attempt_id)
    attempt = step.attempt if step else Attempt.objects.select_related("test").get(pk=attempt_id)
    if step is None or attempt.stop or attempt.voided:
        return Turn(attempt)
    # A corrected key leaves the wording and the options as they were, so the present revision can stand in.
    return Turn(attempt, step, engine_of(attempt.test).revisions[step.place].item.question)


def _unshuffled(step: Step, response: Given) -> Given:
    if isinstance(response, dict):
        return response
    if isinstance(response, str):
        return response.replace("\0", "")
    if not step.order:
        return ""
    if not all(0 <= place < len(step.order) for place in response):
        raise AskAgain(_("Choose from the options shown."))
    return sorted({step.order[place] for place in response})


def _take(turn: Turn, response: Given, *, last: bool) -> Turn:
    attempt, step = turn.attempt, turn.step
    assert step is not None
    if isinstance(response, dict):
        marked = Marked(response["correct"])
    else:
        assert turn.question is not None
        marked = mark(turn.question, response)
    option = NOT_GIVEN if marked.option is None else marked.option
    earlier = hot_queries.marks_so_far(attempt.pk) if step.number else ()
    answered = [*earlier, (step.place, int(marked.correct), option)]
    given = Answer(
        test_id=attempt.test_id,
        attempt_id=attempt.pk,
        number=step.number,
        place=step.place,
        response=response,
        option=option,
        mark=int(marked.correct),
        counted=int(marked.correct),
    )
    hot_queries.insert(given)
    after = _go_on(attempt, engine_of(attempt.test), answered, last=last)
    return Turn(after.attempt, after.step, after.question, stored=True)


def _go_on(attempt: Attempt, engine: Engine, answered: list[tuple[int, int, int]], *, last: bool = False) -> Turn:
    test = attempt.test
    engine.catch_up(test)
    steps = [(engine.indexes[place], right, option) for place, right, option in answered if place in engine.indexes]
    seen = [engine.indexes[place] for place in attempt.seen if place in engine.indexes]
    found = engine.chooser.next(attempt.pk, attempt.prior, steps, exposure.so_far(attempt, starting=not answered), seen)
    if isinstance(found, Stop):
        return _finish(attempt, found.name.lower())
    if last:
        return _finish(attempt, _cut_short(attempt))
    piloted = [engine.pilot_indexes[place] for place, *_ in answered if place in engine.pilot_indexes]
    pilot = engine.pilots.next(attempt.pk, len(steps), piloted)
    place = engine.places[found] if pilot is None else engine.pilot_places[pilot]
    revision = engine.revisions[place]
    order = _order(revision, f"{test.options['seed']} {attempt.pk} {place}")
    step = Step(attempt=attempt, number=len(answered), place=place, revision=revision, order=order)
    hot_queries.insert(step)
    exposure.count(attempt, place)
    return Turn(attempt, step, revision.item.question)


def _met_before(examinee: Examinee) -> list[int]:
    if examinee.learner_id is None:
        return []
    # By place in the bank: a question is familiar even if its key or wording has been mended since.
    steps = Step.objects.filter(
        attempt__examinee__learner_id=examinee.learner_id, revision__bank__tests=examinee.test_id
    )
    met = Entry.objects.filter(test_id=examinee.test_id, revision__position__in=steps.values("revision__position"))
    return list(met.values_list("place", flat=True))


def _order(revision: Revision, seed: str) -> list[int]:
    question = revision.item.question
    order = list(range(len(question.options))) if question else []
    if question and question.shuffle and question.kind != "true_false":
        free = [number for number, option in enumerate(question.options) if not option.pinned]
        shuffled = sorted(free, key=lambda number: blake2b(f"{seed} {number}".encode()).digest())
        for slot, drawn in zip(free, shuffled, strict=True):
            order[slot] = drawn
    return order


def _finish(attempt: Attempt, stop: str) -> Turn:
    attempt.stop, attempt.finished_at = stop, timezone.now()
    attempt.save(update_fields=["stop", "finished_at"])
    return Turn(attempt)
