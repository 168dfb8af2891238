"""Publishing a test. Every fault is caught here, so that no examinee meets one."""

import secrets
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from tailorcat.bank import Bank
from tailorcat.errors import UserError, listed
from tailorcat.methods.cuts import check_levels
from tailorcat.methods.plan import Design, Plan
from tailorcat.results import Stop, plain
from tailorcat.server.models import Act, Entry, QuestionBank, Test
from tailorcat.server.services import banks, exposure, people, references
from tailorcat.server.services.writing import writing
from tailorcat.sitting.pilots import split
from tailorcat.sitting.served import Chooser

CALLER_ONLY = "api."
"""Starts the slug of a test with bare ids. No examinee's page has a dot in its address, so none can serve it."""


def publish(
    bank: QuestionBank,
    title: str,
    options: dict[str, Any],
    *,
    roster: Sequence[people.Person] = (),
    new_reference: bool = False,
    bare_ids: bool = False,
    **fields: Any,
) -> Test:
    """Fix the bank's present questions in a new test. `options` are the plan's; `fields` are those of Test.

    With `new_reference`, percent is from now on a share of the questions in use now. With `bare_ids`, items need no
    question, since a program will show and mark them.
    """
    chosen = {name: value for name, value in options.items() if value not in (None, "")}
    if fields.get("levels"):
        check_levels(fields["levels"])
        chosen["levels"] = dict(fields["levels"])
    plan = Plan.of(**{"seed": secrets.randbelow(2**53), **chosen, "arrival": "own-pace"})
    slug = "".join(secrets.choice(people.ALPHABET) for _letter in range(10)).lower()
    test = Test(bank=bank, title=title[:200], slug=slug, options=plain(plan.options()), **fields)
    test.levels = test.levels or _levels_of(plan.design)
    bank.refresh_from_db(fields=["reference"])
    revisions, test.reference = references.for_a_test(bank, anew=new_reference)
    items = banks.as_learned(bank, revisions)
    scored, pilots = split(items, plan.design.frozen)
    if bare := [item.id for item in items if item.question is None]:
        if not bare_ids:
            raise UserError(
                _("These items have no question to show: %s. Add their text, or retire them.") % listed(bare)
            )
        test.slug = CALLER_ONLY + slug
    chooser = check_plan(scored, plan)
    check_times(test.opens_at, test.closes_at)
    if test.minutes is not None and not 0 < test.minutes <= 100_000:
        raise UserError(_("The time limit must be more than 0 minutes, and at most 100,000. Leave it empty for none."))
    if test.shows == Test.Shows.LEVEL and not test.levels:
        raise UserError(_("Examinees are to see their level, but the test has none. Name some levels."))
    if test.access == Test.Access.ROSTER and not roster:
        raise UserError(_("The roster is empty, so nobody could take the test. Add names, or use an open link."))
    people.check(chooser, roster, 0)
    entries, piloted = [], {item.id for item in pilots}
    for place, (revision, item) in enumerate(zip(revisions, items, strict=True)):
        known = {
            name: getattr(item, name) for name in banks.LEARNED if getattr(item, name) != getattr(revision.item, name)
        }
        part = {"use": "pilot" if item.id in piloted else item.use, "in_reference": item.in_reference}
        entries.append(Entry(test=test, place=place, revision=revision, known=plain(known), **part))
    with writing():
        test.save()
        Entry.objects.bulk_create(entries)
        references.adopt(test)
        people.insert(test, roster)
        exposure.cap_if_due(test)
    return test


def _levels_of(design: Design) -> list[list[Any]]:
    if design.levels is None and design.cut:
        return [[_("Fail"), 0], [_("Pass"), design.cut]]
    return [list(level) for level in (design.levels or {}).items()]


def check_plan(items: Bank, plan: Plan) -> Chooser:
    askable = len(items) - len(items.retired)
    if not askable:
        raise UserError(_("%s has no questions in use. Add some, or bring back retired ones.") % items.name)
    if (plan.design.length or 0) > askable:
        raise UserError(
            _("The test asks %(length)d questions, but the bank has %(has)d. Shorten it, or add %(gap)d more.")
            % {"length": plan.design.length, "has": askable, "gap": (plan.design.length or 0) - askable}
        )
    chooser = Chooser(items, plan)
    if isinstance(chooser.next(0, None, []), Stop):
        raise UserError(_("With these settings there is no first question to ask. Loosen them."))
    return chooser


def check_times(opens_at: datetime | None, closes_at: datetime | None) -> None:
    if closes_at and closes_at <= max(timezone.now(), opens_at or timezone.now()):
        raise UserError(_("The closing time must be in the future, and after the opening time."))


def earlier_exams(bank: QuestionBank) -> QuerySet[Test]:
    """The closed exams whose answers a new test would start from."""
    lineages = banks.in_use(bank).values("lineage")
    return bank.tests.filter(entries__taught__isnull=False, entries__revision__lineage__in=lineages).distinct()


def reschedule(test: Test, actor: User, opens_at: datetime | None, closes_at: datetime | None, zone: str = "") -> None:
    check_times(opens_at, closes_at)
    with writing():
        still_open = Test.objects.filter(pk=test.pk, closed_at=None)
        if not still_open.update(opens_at=opens_at, closes_at=closes_at, zone=zone or test.zone):
            raise UserError(_("This test is closed. Publish another."))
        times = {"opens_at": opens_at and opens_at.isoformat(), "closes_at": closes_at and closes_at.isoformat()}
        Act.objects.create(test=test, actor=actor, kind="reschedule", detail=times)


def caller_only(test: Test) -> bool:
    """Whether it has items with no question, and so can be sat only through the API."""
    return test.slug.startswith(CALLER_ONLY)


def join_link(test: Test) -> str:
    return f"{settings.PUBLIC_URL}/t/{test.slug}/"
