"""Sending the outbox's grades to a platform (Assignment and Grade Services 3.4)."""

import json
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import urlsplit

from django.utils import timezone
from django.utils.translation import gettext as _
from pylti1p3.exception import LtiServiceException
from pylti1p3.service_connector import ServiceConnector

from tailorcat.server.lti.fetching import Guarded, Unreachable
from tailorcat.server.lti.messages import SCORES
from tailorcat.server.lti.models import Grade, Platform
from tailorcat.server.lti.outbox import KEY, MAXIMUM, due
from tailorcat.server.models import Attempt
from tailorcat.server.services.writing import cutting_in

HOLD = timedelta(minutes=1)
"""Far longer than a request may take. If its sender dies, a grade is free again after this."""
FIRST_WAIT, LONGEST_WAIT = timedelta(seconds=10), timedelta(hours=1)
A_TOKEN = 200
"""This many are sent with one access token, which lasts an hour."""


def deliver(platform_id: int) -> None:
    waiting = list(due().filter(link__platform=platform_id).order_by("due").values_list("pk", flat=True)[:A_TOKEN])
    if not waiting or not (platform := Platform.objects.filter(pk=platform_id).first()):
        return
    with Guarded() as session:
        try:
            token = _token(platform, session)
        except Unreachable as error:
            with cutting_in(KEY):
                for each in due().filter(pk__in=waiting):
                    _settle(each, str(error))
            return
        for pk in waiting:
            if grade := _claim(pk):
                problem = _post(grade, token, session)
                with cutting_in(KEY):
                    _settle(grade, problem)


def _token(platform: Platform, session: Guarded) -> str:
    connector = ServiceConnector(platform.registration.to_registration(), session)
    try:
        return "" + connector.get_access_token([SCORES])
    except LtiServiceException as error:
        status = error.response.status_code
        raise Unreachable(
            _("The platform refused an access token (HTTP %d). Check the registration.") % status
        ) from None
    except (ValueError, LookupError, TypeError):
        raise Unreachable(_("The platform’s access token address did not give a token.")) from None


def _claim(pk: int) -> Grade | None:
    """The grade and its timestamp are taken together, so a request that arrives late is also the older by its stamp."""
    with cutting_in(KEY):
        if grade := due().filter(pk=pk).select_related("link", "place").first():
            now = timezone.now()
            # Moodle compares whole seconds.
            grade.stamp = max(now, grade.stamp + timedelta(seconds=1)) if grade.stamp else now
            grade.held_until = now + HOLD
            grade.save(update_fields=["stamp", "held_until"])
        return grade


def _post(grade: Grade, token: str, session: Guarded) -> str:
    """What went wrong, if anything."""
    assert grade.stamp is not None
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/vnd.ims.lis.v1.score+json"}
    try:
        column = urlsplit(grade.link.column)
        scores = column._replace(path=column.path.rstrip("/") + "/scores").geturl()
        response = session.post(scores, data=json.dumps(_score(grade, grade.stamp)), headers=headers)
    except Unreachable as error:
        return str(error)
    except ValueError:
        return _("The platform could not be reached.")
    return "" if response.ok else _("The platform refused the grade (HTTP %d).") % response.status_code


def _score(grade: Grade, stamp: datetime) -> dict[str, Any]:
    score: dict[str, Any] = {"userId": grade.place.subject, "timestamp": _written(stamp)}
    if grade.percent is None:  # A score with no scoreGiven clears the cell.
        return score | {"activityProgress": "Initialized", "gradingProgress": "NotReady"}
    # Platforms ignore a grade that is called anything but fully graded, so the comment says if it is provisional.
    progress = {"activityProgress": "Completed", "gradingProgress": "FullyGraded"}
    comment = {"comment": grade.comment} if grade.comment else {}
    # Without these, Canvas would take the time of sending for the time of handing in, and could call it late.
    times = Attempt.objects.filter(examinee=grade.place.examinee_id).values_list("started_at", "finished_at").first()
    if times and times[1]:
        score["submission"] = {"startedAt": _written(times[0]), "submittedAt": _written(times[1])}
    return {**score, **progress, **comment, "scoreGiven": grade.percent, "scoreMaximum": MAXIMUM}


def _written(moment: datetime) -> str:
    return moment.isoformat(timespec="milliseconds")


def _settle(grade: Grade, problem: str) -> None:
    """If it was queued again meanwhile, it stays due."""
    row, now = Grade.objects.filter(pk=grade.pk, stamp=grade.stamp), timezone.now()
    row.update(held_until=now)
    same = row.filter(due=grade.due, percent=grade.percent, comment=grade.comment)
    if problem:
        wait = min(FIRST_WAIT * 2 ** min(grade.tries, 16), LONGEST_WAIT)
        same.update(due=now + wait, tries=grade.tries + 1, problem=problem[:300])
    else:
        same.update(due=None, tries=0, problem="")
