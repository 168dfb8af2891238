"""Changes to a test that has answers. Each is a recorded act, and earlier releases stay as they were."""

from dataclasses import replace
from typing import Any

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import F
from django.utils.translation import gettext as _

from tailorcat.content import Question
from tailorcat.errors import UserError
from tailorcat.questions.marking import AskAgain, key_text, mark
from tailorcat.server.models import Act, Answer, Attempt, Entry, Examinee, Snapshot, Test
from tailorcat.server.services import banks, releases
from tailorcat.server.services.engines import Engine
from tailorcat.server.services.standings import Standings, for_scoring
from tailorcat.server.services.writing import writing


def correct_key(test: Test, place: int, question: Question, actor: User) -> None:
    """Mark every answer to one question again. `question` is the same one with another key.

    The bank gets the correction too, unless the question has been edited there since.
    """
    with writing():
        entry = test.entries.select_related("revision").get(place=place)
        old = entry.revision.item.question
        if old is None or banks.without_key(old) != banks.without_key(question):
            raise UserError(_("Only the key can be corrected here. To reword a question, edit it in the bank."))
        if not (question.accepted or question.spans or any(option.correct for option in question.options)):
            raise UserError(_("Give at least one right answer, or withdraw the question."))
        if question == old:
            raise UserError(_("That is the key already."))
        item = replace(entry.revision.item, question=question)
        entry.known = _still_needed(test, entry)
        entry.revision = banks.revise(entry.revision, item, current=entry.revision.current)
        entry.save(update_fields=["revision", "known"])
        changed, previews = 0, set(test.attempts.filter(preview=True).values_list("pk", flat=True))
        for answer in test.answers.filter(place=place).only("test", "attempt", "response", "counted"):
            if (counted := _marked(question, answer.response)) != answer.counted:
                Answer.objects.filter(pk=answer.pk).update(counted=counted)
                changed += answer.attempt_id not in previews
        detail = {"item": item.id, "was": key_text(old), "now": key_text(question), "answers_changed": changed}
        _rescore(test, actor, "correct_key", detail)
    releases.release(test)


def _still_needed(test: Test, entry: Entry) -> dict[str, Any]:
    """A new key voids what was known of a question. But a method that runs on given numbers keeps those it has."""
    if test.options["method"] in ("selfcal", "tailor") or test.options.get("form") == "random":
        return {}
    given = {name: value for name, value in entry.revision.data.items() if name in banks.STATISTICS}
    return given if "b" in given else given | entry.known


def withdraw(test: Test, place: int, actor: User, withdrawn: bool = True) -> None:
    """Take a question out of the test and of everyone's score, or put it back. Its answers stay in the log."""
    with writing():
        entry = test.entries.select_related("revision").get(place=place)
        if entry.withdrawn == withdrawn:
            return
        entry.withdrawn = withdrawn
        entry.save(update_fields=["withdrawn"])
        _rescore(test, actor, "withdraw" if withdrawn else "reinstate", {"item": entry.revision.item.id})
    releases.release(test)


def delete_person(examinee: Examinee, actor: User) -> None:
    """Erase a person's name, answers and results. Others' final results, and what the bank has learned, stay."""
    test = examinee.test
    with writing():
        for attempt in Attempt.objects.filter(examinee=examinee).values_list("pk", flat=True):
            for release in test.releases.filter(final=True):
                release.data = Standings.of(release).without(attempt).to_bytes()
                release.save(update_fields=["data"])
        examinee.delete()
        _record(test, actor, "delete_person", {})
    transaction.on_commit(_empty_journal)


def _empty_journal() -> None:
    """SQLite overwrites what is deleted, but its write-ahead log still holds older copies."""
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _rescore(test: Test, actor: User, kind: str, detail: dict[str, Any]) -> None:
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
    Act.objects.create(test=test, actor=actor, kind=kind, detail=detail)
    test.refresh_from_db()


def _marked(question: Question, response: Any) -> int:
    try:
        return int(mark(question, response).correct)
    except AskAgain:
        return 0
