"""An author's decisions on one attempt. Each has a reason and is recorded, and earlier releases stay as they were."""

from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.translation import gettext as _

from tailorcat.errors import UserError
from tailorcat.server.models import Attempt, Examinee
from tailorcat.server.services import amending, learners, people, releases
from tailorcat.server.services.writing import writing


def void(attempt: Attempt, actor: User, reason: str, *, reissue: bool) -> Examinee | None:
    """Strike an attempt out, and end its code. With `reissue`, the same person is enrolled again, and returned."""
    with amending.rescoring(attempt.test):
        attempt = _standing(attempt, reason)
        test, examinee, again = attempt.test, attempt.examinee, None
        if reissue and test.is_over(timezone.now()):
            raise UserError(_("This test is closed, so nobody can sit it again. Retest them in another."))
        attempt.voided, attempt.set_level = True, ""
        attempt.stop, attempt.finished_at = attempt.stop or Attempt.CLOSED, attempt.finished_at or timezone.now()
        attempt.save(update_fields=["voided", "set_level", "stop", "finished_at"])
        people.end_code(examinee)
        if reissue:
            same = people.Person(
                examinee.name, examinee.extra_time, examinee.prior, learner=learners.identified(examinee)
            )
            [again] = people.insert(test, [same], trusted=False)
        amending.rescore(test, actor, "void", {"attempt": attempt.pk, "reason": reason, "reissued": again and again.pk})
    return again


def set_level(attempt: Attempt, actor: User, level: str, reason: str) -> None:
    """Give a level in place of the one that the answers earn. An empty `level` takes that back."""
    releases.release(attempt.test)
    with writing():
        attempt = _standing(attempt, reason)
        test = attempt.test
        if not attempt.graded:
            raise UserError(_("Only a graded attempt has a level."))
        if level and level not in dict(test.levels):
            raise UserError(_("Choose one of this test’s levels."))
        if level == attempt.set_level:
            raise UserError(_("That is their level already."))
        Attempt.objects.filter(pk=attempt.pk).update(set_level=level)
        amending.note(test, actor, "set_level", {"attempt": attempt.pk, "level": level, "reason": reason})
        if test.released:
            # No score changes, so the next release is the last one's figures under the new decision.
            release = test.releases.filter(final=True).latest("pk")
            release.pk, release.created = None, timezone.now()
            release.save(force_insert=True)


def _standing(attempt: Attempt, reason: str) -> Attempt:
    attempt = Attempt.objects.select_related("test", "examinee").get(pk=attempt.pk)
    if attempt.voided:
        raise UserError(_("This attempt is voided already."))
    if not reason.strip():
        raise UserError(_("Give a reason, for the record."))
    return attempt
