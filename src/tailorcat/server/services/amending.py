"""Changes to a test that has answers. Each is a recorded act, and earlier releases stay as they were."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import F, Max, Q
from django.utils.translation import gettext as _

from tailorcat.content import Question
from tailorcat.errors import UserError
from tailorcat.formats.check import Faulty
from tailorcat.formats.keys import span_of
from tailorcat.questions.marking import AskAgain, key_text, mark
from tailorcat.questions.wildcards import escaped
from tailorcat.server.models import Act, Answer, Attempt, Entry, Examinee, Snapshot, Test
from tailorcat.server.services import banks, gradebook, learners, releases
from tailorcat.server.services.batches import update_each
from tailorcat.server.services.engines import Engine
from tailorcat.server.services.standings import Standings, for_scoring, whole
from tailorcat.server.services.writing import on_postgres, writing


def correct_key(test: Test, place: int, question: Question, actor: User) -> None:
    """Mark every answer to one question again. `question` is the same one with another key.

    The bank gets the correction too, unless the question has been edited there since.
    """
    with rescoring(test):
        entry = test.entries.select_related("revision").get(place=place)
        entry.known = _still_needed(test, entry)
        rescore(test, actor, "correct_key", _rekey(test, entry, question))


def accept_answer(test: Test, place: int, typed: str, actor: User) -> None:
    """Add a typed answer to the key, and mark every answer to that question again."""
    with rescoring(test):
        entry = test.entries.select_related("revision").get(place=place)
        question, typed = entry.revision.item.question, " ".join(typed.split())
        if question is None or question.options:
            raise UserError(_("Only a typed answer can be accepted. Correct the key instead."))
        if mark(question, typed).correct:
            raise UserError(_("That answer counts as right already."))
        if test.frozen:
            # A frozen test cannot learn the question again, and a wider key leaves it much the same question.
            entry.known = _imported(entry) | entry.known
        else:
            entry.known = _still_needed(test, entry)
        rescore(test, actor, "accept_answer", _rekey(test, entry, _accepting(question, typed)) | {"answer": typed})


def _accepting(question: Question, typed: str) -> Question:
    if question.kind == "short_answer":
        return replace(question, accepted=(*question.accepted, escaped(typed) if question.wildcards else typed))
    with suppress(Faulty):
        span = span_of(typed, "", question.units)
        if span and _marked(wider := replace(question, spans=(*question.spans, span)), typed):
            return wider
    raise UserError(_("“%s” cannot be added as it stands. Correct the key, and type its value there.") % typed)


def _rekey(test: Test, entry: Entry, question: Question) -> dict[str, Any]:
    """Returns the act's detail."""
    old = entry.revision.item.question
    if old is None or banks.without_key(old) != banks.without_key(question):
        raise UserError(_("Only the key can be corrected here. To reword a question, edit it in the bank."))
    if not (question.accepted or question.spans or any(option.correct for option in question.options)):
        raise UserError(_("Give at least one right answer, or withdraw the question."))
    if question == old:
        raise UserError(_("That is the key already."))
    item = replace(entry.revision.item, question=question)
    entry.revision = banks.revise(entry.revision, item, current=entry.revision.current)
    entry.save(update_fields=["revision", "known"])
    ignored = set(test.attempts.filter(Q(preview=True) | Q(voided=True)).values_list("pk", flat=True))
    lost: list[int] = []
    gained: list[int] = []
    marks = {}
    for answer in test.answers.filter(place=entry.place).only("test", "attempt", "response", "counted"):
        if isinstance(answer.response, dict):  # Another program's mark, with no response to mark again.
            continue
        if (counted := _marked(question, answer.response)) != answer.counted:
            marks[answer.pk] = counted
            if answer.attempt_id not in ignored:
                (gained if counted else lost).append(answer.attempt_id)
    update_each(Answer, "counted", marks)
    changes = {"answers_changed": len(gained) + len(lost), "gained": gained, "lost": lost}
    return {"item": item.id, "place": entry.place, "was": key_text(old), "now": key_text(question)} | changes


def _still_needed(test: Test, entry: Entry) -> dict[str, Any]:
    """A new key voids what was known of a question. But a method that runs on given numbers keeps those it has."""
    if test.options["method"] in ("selfcal", "tailor") or test.options.get("form") == "random":
        return {}
    given = _imported(entry)
    return given if "b" in given else given | entry.known


def _imported(entry: Entry) -> dict[str, Any]:
    return {name: value for name, value in entry.revision.data.items() if name in banks.STATISTICS}


def withdraw(test: Test, place: int, actor: User, withdrawn: bool = True) -> None:
    """Take a question out of the test and of everyone's score, or put it back. Its answers stay in the log."""
    with rescoring(test):
        entry = test.entries.select_related("revision").get(place=place)
        if entry.withdrawn == withdrawn:
            return
        entry.withdrawn = withdrawn
        entry.save(update_fields=["withdrawn"])
        rescore(test, actor, "withdraw" if withdrawn else "reinstate", {"item": entry.revision.item.id, "place": place})


def delete_person(examinee: Examinee, actor: User, *, everywhere: bool = False) -> None:
    """Erase a person's name, answers and results, from this test or from all of the author's.

    Others' final results, and what the bank has learned, stay.
    """
    with writing():
        sittings = learners.sittings(examinee)
        for each in list(sittings if everywhere else sittings.filter(test=examinee.test_id)):
            _erase(examinee.test if each.test_id == examinee.test_id else each.test, each, actor)
        learners.prune(examinee.learner_id)
    if not on_postgres():
        transaction.on_commit(_empty_journal)


def _erase(test: Test, examinee: Examinee, actor: User) -> None:
    for attempt in Attempt.objects.filter(examinee=examinee).values_list("pk", flat=True):
        for release in test.releases.filter(final=True):
            release.data = Standings.of(release).without(attempt).to_bytes()
            release.save(update_fields=["data"])
        for act in test.acts.filter(detail__attempt=attempt, detail__reason__isnull=False):
            act.detail["reason"] = ""  # It is about them, and may name them.
            act.save(update_fields=["detail"])
        for act in test.acts.filter(detail__percents__isnull=False):
            act.detail["percents"].pop(str(attempt), None)
            act.save(update_fields=["detail"])
    examinee.delete()
    _record(test, actor, "delete_person", {})


def _empty_journal() -> None:
    """SQLite overwrites what is deleted, but its write-ahead log still holds older copies."""
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def note(test: Test, actor: User, kind: str, detail: dict[str, Any]) -> None:
    """Record an act, with the last release that it leaves untouched (0 if there is none yet)."""
    last = test.releases.filter(final=True).aggregate(last=Max("pk"))["last"] or 0
    Act.objects.create(test=test, actor=actor, kind=kind, detail=detail | {"after_release": last})


@contextmanager
def rescoring(test: Test) -> Iterator[None]:
    """The transaction of a change that calls `rescore`, and then new results."""
    before = _called_final(test)
    with writing():
        yield
        act = test.acts.last()
    releases.release(test)
    after = _called_final(test) if before else {}
    moved = {key: [before[key], after[key]] for key in before.keys() & after if whole(before[key]) != whole(after[key])}
    if moved and act:
        with writing():
            act.refresh_from_db()
            present = moved.keys() & set(test.attempts.values_list("pk", flat=True))
            act.detail["percents"] = {str(attempt): moved[attempt] for attempt in sorted(present)}
            act.save(update_fields=["detail"])


def _called_final(test: Test) -> dict[int, float]:
    """By attempt, the percents of an open frozen test. No release keeps them, so the act that changes them does."""
    test.refresh_from_db()
    if test.closed_at or not test.frozen:
        return {}
    lines = gradebook.everyone(test, releases.standings_of(test))
    return {line.seat.attempt: line.grade.percent for line in lines if line.grade and line.seat.attempt}


def rescore(test: Test, actor: User, kind: str, detail: dict[str, Any]) -> None:
    """Record a change to what counts. Call it within `rescoring`."""
    engine = Engine.load(test.pk)
    plan = engine.plan
    if Test.objects.filter(pk=test.pk, closed_at__isnull=False).exists():
        # Without its preview, a closed test asks nobody anything more, so it need only be fit for scoring.
        test.examinees.filter(preview=True).delete()
        plan = for_scoring(plan)
    plan.build(engine.bank)  # If the method cannot run on what is left, this refuses and undoes the change.
    Test.objects.filter(pk=test.pk).update(released=False)
    _record(test, actor, kind, detail)


def _record(test: Test, actor: User, kind: str, detail: dict[str, Any]) -> None:
    Test.objects.filter(pk=test.pk).update(revision=F("revision") + 1)
    Snapshot.objects.filter(test=test).delete()
    test.releases.filter(final=False).delete()
    note(test, actor, kind, detail)
    test.refresh_from_db()


def _marked(question: Question, response: Any) -> int:
    try:
        return int(mark(question, response).correct)
    except AskAgain:
        return 0
