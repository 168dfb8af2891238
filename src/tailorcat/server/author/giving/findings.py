"""What a class's answers say of each question."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from django.db.models import Count, QuerySet, Sum

from tailorcat.methods.selfcal.report import SUSPECT
from tailorcat.questions.render import as_plain
from tailorcat.server.author.giving import meters, words
from tailorcat.server.models import Answer, Revision, Test
from tailorcat.server.services.engines import Engine, engine_of
from tailorcat.server.services.standings import Standings

FEW_ANSWERS = 10


@dataclass(frozen=True)
class Finding:
    """What a class's answers say of one question. `expected` is None for one that is in nobody's result."""

    place: int
    revision: Revision
    answers: int = 0
    right: int = 0
    expected: float | None = None
    reversed_key: float = 0
    use: str = ""
    """Empty, "pilot", "retired" (in the reference set, but not asked) or "withdrawn"."""
    flags: Mapping[str, str] = field(default_factory=dict)
    """The faults that the analysis found, in plain words."""

    @property
    def text(self) -> str:
        return as_plain(words.question_of(self.revision).text) or self.revision.item.id

    @property
    def withdrawn(self) -> bool:
        return self.use == "withdrawn"

    @property
    def scored(self) -> bool:
        return self.expected is not None

    @property
    def suspect(self) -> bool:
        return self.reversed_key > SUSPECT or "suspect_key" in self.flags

    @property
    def rough(self) -> bool:
        return self.answers < FEW_ANSWERS

    @property
    def difficulty(self) -> str:
        return "" if self.expected is None else words.difficulty(self.expected)

    @property
    def percent(self) -> int:
        return round(100 * (self.expected or 0))

    @property
    def width(self) -> str:
        return meters.across(self.percent)


def findings(test: Test, standings: Standings) -> list[Finding]:
    """By place."""
    columns = (standings.items[name].tolist() for name in ("place", "answers", "right", "expected", "reversed_key"))
    rows = {place: rest for place, *rest in zip(*columns, strict=True)}
    engine = engine_of(test)
    if engine.pilot_places:
        piloted = real_answers(test).filter(place__in=engine.pilot_places).values_list("place")
        rows |= {place: rest for place, *rest in piloted.annotate(Count("pk"), Sum("counted"))}
    found = (Finding(place, revision, *rows.get(place, ())) for place, revision in engine.revisions.items())
    return [replace(each, use=use_of(engine, each.place)) for each in found]


def use_of(engine: Engine, place: int) -> str:
    if place in engine.indexes:
        return engine.bank.items[engine.indexes[place]].use
    return "pilot" if place in engine.pilot_indexes else "withdrawn"


def real_answers(test: Test) -> QuerySet[Answer]:
    return test.answers.filter(attempt__preview=False, attempt__voided=False)
