"""Which test an activity stands for, and who a platform's user is in it."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from tailorcat.errors import UserError
from tailorcat.server.lti.messages import Message
from tailorcat.server.lti.models import Grade, Link, Place, Platform
from tailorcat.server.models import Act, Examinee, Test
from tailorcat.server.services import learners, people, publishing
from tailorcat.server.services.writing import writing


class NeedsCode(Exception):
    """They seem to be on the roster. A name opens nobody's attempt, and enrolling them again would give them two."""


def tests_of(platform: Platform) -> QuerySet[Test]:
    """Those that can be sat in a browser, the latest first."""
    own = Test.objects.filter(bank__owner=platform.owner_id).exclude(mode=Test.Mode.SIMULATED)
    return own.exclude(slug__startswith=publishing.CALLER_ONLY).order_by("-created")


def offered(platform: Platform, slug: str) -> Test | None:
    return tests_of(platform).filter(slug=slug.replace("\0", "")).first()


def known_link(platform: Platform, message: Message) -> Link | None:
    links = platform.links.filter(deployment=message.deployment, resource=message.resource)
    return links.select_related("test").first()


def link_of(platform: Platform, message: Message, chosen: Test | None = None) -> Link | None:
    """The launch's link, brought up to date. An instructor's `chosen` test counts only where there is none yet."""
    named = offered(platform, message.slug) if message.slug else None
    if message.slug and not named:
        raise UserError(_("This activity’s test is not available here. An instructor must choose one again."))
    link = known_link(platform, message)
    if not (test := named or (link.test if link else chosen)):
        return None
    # A launch that is offered no column, as some roles are not, does not take away the others'.
    fields = {"course": message.course} | ({"column": message.column} if message.column else {})
    if link and link.test == test and all(getattr(link, name) == value for name, value in fields.items()):
        return link
    with writing():
        same: dict[str, Any] = {"platform": platform, "deployment": message.deployment, "resource": message.resource}
        Link.objects.filter(**same).exclude(test=test).delete()
        if message.column:
            moved = Link.objects.filter(**same).exclude(column=message.column)
            Grade.objects.filter(link__in=moved).exclude(percent=None).update(due=timezone.now(), tries=0)
        if not test.examinees.filter(preview=False).exists():
            stop_joining_by_name(test, None)
        return Link.objects.update_or_create(**same, test=test, defaults=fields)[0]


def stop_joining_by_name(test: Test, actor: User | None) -> None:
    """Otherwise a learner could look through an exam under another name first. Call it within `writing()`."""
    if Test.objects.filter(pk=test.pk, mode=Test.Mode.EXAM, access=Test.Access.OPEN).update(access=Test.Access.ROSTER):
        test.access = Test.Access.ROSTER
        Act.objects.create(test=test, actor=actor, kind="no_names")


def admit(link: Link, message: Message, code: str | None = None) -> Examinee | None:
    """The one examinee that this user is in the link's test. None if they are new, and it is not open."""
    test = link.test
    if message.pretends:
        return people.previewer(test, message.name)
    with writing(f"user {link.platform_id} {message.subject}"):
        own = Place.objects.filter(platform=link.platform_id, subject=message.subject)
        follow_reissues(test, own)
        place = own.filter(test=test, examinee__test=test).first()
        if place is None or test.attempts.filter(examinee=place.examinee_id, voided=True).exists():
            learner = (
                own.exclude(examinee__learner=None).order_by("pk").values_list("examinee__learner", flat=True).last()
            )
            if not (examinee := _from_roster(test, message.name, learner, code)):
                if place:
                    raise UserError(_("Your attempt at this test has been voided. Ask the person who set it."))
                if not test.is_open(timezone.now()):
                    return None
                [examinee] = people.enrol(test, [people.Person(message.name, learner=learner)])
            learners.identified(examinee)
            same: dict[str, Any] = {"platform_id": link.platform_id, "subject": message.subject, "test": test}
            place = Place.objects.update_or_create(**same, defaults={"examinee": examinee})[0]
        Grade.objects.get_or_create(link=link, place=place)
        return place.examinee


def _from_roster(test: Test, name: str, learner: int | None, code: str | None) -> Examinee | None:
    claimed = Place.objects.filter(test=test).values("examinee")
    free = test.examinees.filter(preview=False).exclude(attempt__voided=True).exclude(pk__in=claimed)
    expected = learner is not None and free.filter(learner=learner).exists()
    if not expected and test.access == Test.Access.ROSTER:
        expected = learners.key_of(name) in map(learners.key_of, free.values_list("name", flat=True))
    if not expected:
        return None
    if coded := people.by_code(test, code or ""):
        # The key is held until the caller commits, so two users who send one code cannot both find it free.
        with writing("rosters"):
            if examinee := free.filter(pk=coded.pk).first():
                return examinee
    raise NeedsCode


def follow_reissues(test: Test, places: QuerySet[Place]) -> None:
    """Move each of these places whose attempt was voided on to the examinee that was issued instead."""
    voided = places.filter(test=test, examinee__attempt__voided=True)
    if not voided.exists():
        return
    for detail in test.acts.filter(kind="void").order_by("pk").values_list("detail", flat=True):
        again = detail["reissued"]
        if again and not Place.objects.filter(examinee=again).exists():
            voided.filter(examinee__attempt=detail["attempt"]).update(examinee=again)
