"""Examinees and their personal codes."""

from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID, uuid4

from django.contrib.auth.models import User
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from tailorcat.errors import UserError, listed
from tailorcat.server.models import Act, Attempt, Examinee, Test
from tailorcat.server.services import hot_queries, learners
from tailorcat.server.services.engines import engine_of
from tailorcat.server.services.writing import writing
from tailorcat.sitting.served import Chooser

ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"
"""Without 0, O, 1, I and L, which are misread."""
CODE_LENGTH = 10
MOST_EXTRA_TIME = 1000


@dataclass(frozen=True)
class Person:
    name: str
    extra_time: int = 0
    prior: float | None = None
    nonce: UUID | None = None
    """What the code is made from, if it is not to be drawn at random."""
    learner: int | None = None
    """Who they are, if that is known better than by name."""


def code_of(examinee: Examinee) -> str:
    """Such as 7KQ2M-XW9AB: about 49 bits."""
    number = int(salted_hmac("tailorcat.code", examinee.nonce.hex, algorithm="sha256").hexdigest(), 16)
    letters = "".join(ALPHABET[number // len(ALPHABET) ** place % len(ALPHABET)] for place in range(CODE_LENGTH))
    return f"{letters[:5]}-{letters[5:]}"


def _digest(code: str) -> str:
    letters = "".join(filter(str.isalnum, code.upper()))
    return salted_hmac("tailorcat.lookup", letters, algorithm="sha256").hexdigest()


def by_code(test: Test, code: str) -> Examinee | None:
    """Case, spaces and dashes are forgiven. Throttle the misses."""
    return hot_queries.examinee_with(test.slug, _digest(code))


def check(chooser: Chooser, persons: Sequence[Person], already: int) -> None:
    chooser.method.most_persons.check(already + len(persons), _("This test"))
    names = {learners.key_of(person.name): person.name for person in persons}
    counts = Counter(learners.key_of(person.name) for person in persons)
    if repeated := [names[key] for key, count in counts.items() if count > 1]:
        raise UserError(
            _("The roster repeats %s. Tell them apart, so that each gets the right code.") % listed(repeated)
        )
    for person in persons:
        check_person(person)
    for prior in {person.prior for person in persons} - {None}:
        chooser.next(0, prior, [])


def check_person(person: Person) -> None:
    if not 0 < len(person.name.strip()) <= 200 or "\0" in person.name:
        raise UserError(_("A name must have from 1 to 200 characters."))
    _check_extra_time(person.extra_time)


def _check_extra_time(percent: int) -> None:
    if not 0 <= percent <= MOST_EXTRA_TIME:
        raise UserError(_("Extra time is a percentage from 0 to 1,000: 100 is double time."))


def insert(test: Test, persons: Sequence[Person], *, preview: bool = False, trusted: bool = True) -> list[Examinee]:
    """`trusted` names come from the author, and so are linked to the same names in their other tests."""
    made = [
        Examinee(test=test, name=person.name.strip(), extra_time=person.extra_time, prior=person.prior, preview=preview)
        for person in persons
    ]
    by_name = [person.name for person in persons if person.learner is None]
    linking = by_name and trusted and not preview and test.mode != Test.Mode.SIMULATED
    found = iter(learners.named(test, by_name) if linking else ())
    for examinee, person in zip(made, persons, strict=True):
        examinee.learner_id = person.learner or next(found, None)
        examinee.nonce = person.nonce or examinee.nonce
        examinee.code_digest = _digest(code_of(examinee))
        hot_queries.insert(examinee)
    return made


def end_code(examinee: Examinee) -> None:
    """No code opens their attempt from now on, and no browser that holds the old one is known."""
    Examinee.objects.filter(pk=examinee.pk).update(code_digest=uuid4().hex)


def enrol(test: Test, persons: Sequence[Person], *, trusted: bool = False) -> list[Examinee]:
    """Add people. Each is new, whatever their name: only a code opens an attempt."""
    with writing(f"newcomers {uuid4()}"):
        engine = engine_of(test)
        counted = engine.chooser.method.needs_cohort
        # Servers take turns only to count places, or to link names.
        with writing("rosters") if counted or trusted else nullcontext():
            check(engine.chooser, persons, test.examinees.count() if counted else 0)
            return insert(test, persons, trusted=trusted)


def extend_roster(test: Test, persons: Sequence[Person], actor: User | None = None) -> list[Examinee]:
    """Add people for the author, who must be able to tell whose code is whose."""
    with writing():
        if Test.objects.filter(pk=test.pk, closed_at__isnull=False).exists():
            raise UserError(_("This test is closed. Publish another."))
        standing = test.examinees.filter(preview=False).exclude(attempt__voided=True)
        present = set(map(learners.key_of, standing.values_list("name", flat=True)))
        if again := [person.name for person in persons if learners.key_of(person.name) in present]:
            raise UserError(_("This test already has %s. Leave them out, or tell them apart.") % listed(again))
        added = enrol(test, persons, trusted=True)
        detail = {"count": len(added), "people": [each.pk for each in added]}
        Act.objects.create(test=test, actor=actor, kind="add_people", detail=detail)
        return added


def walk_in(test: Test, name: str, ticket: str) -> Examinee:
    """Enrol someone from the open link. A form sent twice has the same `ticket`, and gives the same person."""
    nonce = UUID(salted_hmac("tailorcat.ticket", repr((test.slug, name, ticket)), algorithm="sha256").hexdigest()[:32])
    with writing(f"walk-in {nonce}"):
        return by_code(test, code_of(Examinee(nonce=nonce))) or enrol(test, [Person(name, nonce=nonce)])[0]


def previewer(test: Test, name: User | str) -> Examinee:
    """The author, or an instructor, as an examinee. Each preview replaces the last."""
    with writing():
        test.examinees.filter(preview=True).delete()
        return insert(test, [Person(str(name))], preview=True)[0]


def deadline_for(test: Test, extra_time: int, started_at: datetime) -> datetime | None:
    return started_at + timedelta(minutes=test.minutes * (1 + extra_time / 100)) if test.minutes else None


def set_extra_time(examinee: Examinee, percent: int) -> None:
    """It applies to a running attempt too."""
    _check_extra_time(percent)
    with writing():
        Examinee.objects.filter(pk=examinee.pk).update(extra_time=percent)
        for attempt in Attempt.objects.filter(examinee=examinee, stop=""):
            attempt.deadline = deadline_for(examinee.test, percent, attempt.started_at)
            attempt.save(update_fields=["deadline"])


def accept(attempt: Attempt, actor: User, accepted: bool = True) -> None:
    """Decide whether an incomplete attempt is graded."""
    with writing():
        Attempt.objects.filter(pk=attempt.pk).update(accepted=accepted)
        kind = "accept" if accepted else "unaccept"
        Act.objects.create(test_id=attempt.test_id, actor=actor, kind=kind, detail={"attempt": attempt.pk})
