"""Who is who across an author's tests. A name that the author typed is trusted; one typed at an open link is not."""

import unicodedata
import uuid
from collections import defaultdict
from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from tailorcat.errors import UserError
from tailorcat.server.models import Act, Examinee, Learner, Test
from tailorcat.server.services.writing import writing

_APART = "\n"
"""In a key, what follows this tells namesakes apart. No name's own key holds it."""


def key_of(name: str) -> str:
    """Without case, spacing or Unicode form. Accents stay, since they tell names apart."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    return " ".join(folded.replace("’", "'").split())


def named(test: Test, names: Sequence[str]) -> list[int | None]:
    """The learner of each name, made if new. None where the author knows two of that name, and has to choose."""
    owner, known = test.bank.owner_id, defaultdict(list)
    for pk, key in Learner.objects.filter(owner_id=owner).values_list("pk", "key"):
        known[key.partition(_APART)[0]].append(pk)
    keys = list(map(key_of, names))
    new = {key: name.strip() for key, name in zip(keys, names, strict=True) if key not in known}
    for made in Learner.objects.bulk_create(Learner(owner_id=owner, key=key, name=name) for key, name in new.items()):
        known[made.key].append(made.pk)
    present = set(_standing(test.examinees.all()).values_list("learner_id", flat=True))
    return [known[key][0] if len(known[key]) == 1 and known[key][0] not in present else None for key in keys]


def identified(examinee: Examinee) -> int:
    """Their learner. If they have none, they get one of their own, and never a namesake's."""
    if examinee.learner_id is None:
        examinee.learner = _another(examinee)
        examinee.save(update_fields=["learner"])
    assert examinee.learner_id is not None
    return examinee.learner_id


def sittings(examinee: Examinee) -> QuerySet[Examinee]:
    """The same person wherever they are enrolled, this place included."""
    same = {"learner_id": examinee.learner_id} if examinee.learner_id else {"pk": examinee.pk}
    return Examinee.objects.filter(**same).select_related("test").order_by("pk")


def is_linked(examinee: Examinee) -> bool:
    return sittings(examinee).exclude(test=examinee.test_id).exists()


def candidates(test: Test) -> QuerySet[Examinee]:
    """The real people in the author's other tests, latest first."""
    others = Examinee.objects.filter(test__bank__owner_id=test.bank.owner_id, preview=False).exclude(test=test)
    return _standing(others.exclude(test__mode=Test.Mode.SIMULATED)).order_by("-pk")


def link(examinee: Examinee, other: Examinee, actor: User) -> None:
    """Say that two people, in different tests, are one. The first moves, unless only the first has ties to lose."""
    with writing():
        if examinee.learner_id and examinee.learner_id == other.learner_id:
            return
        if not is_linked(other) and (is_linked(examinee) or (examinee.learner_id and not other.learner_id)):
            examinee, other = other, examinee
        if twin := _standing(sittings(other).filter(test=examinee.test_id)).first():
            raise UserError(
                _("That person is in “%(test)s” already, as %(name)s. Unlink them there first.")
                % {"test": twin.test.title, "name": twin.name}
            )
        _move(examinee, identified(other), actor, linked=True)


def unlink(examinee: Examinee, actor: User) -> None:
    """Say that this is someone else than the person in the other tests."""
    with writing():
        if is_linked(examinee):
            _move(examinee, _another(examinee).pk, actor, linked=False)


def prune(learner_id: int | None) -> None:
    Learner.objects.filter(pk=learner_id or 0, examinees=None).delete()


def _move(examinee: Examinee, learner_id: int, actor: User, *, linked: bool) -> None:
    sittings(examinee).filter(test=examinee.test_id).update(learner_id=learner_id)
    prune(examinee.learner_id)
    detail = {"person": examinee.pk, "linked": linked}
    Act.objects.create(test_id=examinee.test_id, actor=actor, kind="link_learner", detail=detail)


def _another(examinee: Examinee) -> Learner:
    key = key_of(examinee.name) + _APART + uuid.uuid4().hex
    return Learner.objects.create(owner_id=examinee.test.bank.owner_id, name=examinee.name, key=key)


def _standing(people: QuerySet[Examinee]) -> QuerySet[Examinee]:
    return people.exclude(attempt__voided=True)
