"""Everyone's results from one fit, and what they mean."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tailorcat.grading import ROUNDING, Placement
from tailorcat.methods.plan import Plan
from tailorcat.models.joint.evidence import Evidence
from tailorcat.models.joint.final import FinalFit
from tailorcat.server.models import Release
from tailorcat.server.services.cohorts import Cohort
from tailorcat.sitting.scoring import results_of

Columns = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Level:
    name: str
    """The one that holds the percent."""
    others: tuple[str, ...]
    """The other levels that the interval reaches. If there are any, the result is borderline."""
    likeliest: tuple[tuple[str, float], ...]
    """The likeliest level and the runner-up, each with its probability."""


def level_of(
    levels: Sequence[Sequence[Any]], percent: float, low: float, high: float, chances: Sequence[float]
) -> Level | None:
    if not levels:
        return None
    names, cuts = zip(*levels, strict=True)
    own, lowest, highest = (bisect_right(cuts, value + ROUNDING) - 1 for value in (percent, low, high))
    others = tuple(names[place] for place in range(lowest, highest + 1) if place != own)
    return Level(names[own], others, tuple(sorted(zip(names, chances, strict=True), key=lambda each: -each[1])[:2]))


def whole(percent: float) -> int:
    """A percent as it is shown. It is rounded down, so that nobody sees the number of a cut that they missed."""
    return math.floor(percent + ROUNDING)


@dataclass(frozen=True)
class Standing:
    """One person's result. `score` and `se` are the method's own, and may be undefined."""

    asked: int
    right: int
    percent: float
    low: float
    high: float
    score: float | None
    se: float | None
    topics: tuple[tuple[str, int, int], ...]
    """(topic, right, asked) for each topic that they met."""
    chances: list[float]
    """Of each level."""


@dataclass(frozen=True, eq=False)
class Standings:
    """`persons` has attempt, asked, right, percent, low, high, score, se, (persons, levels) chances, and
    (persons, topics) topic_asked and topic_right.

    `items` has place, answers, right, a, b, c and their se_, reversed_key, and expected: the share of
    this cohort that would get it right, which unlike the share of those asked is not distorted by adapting.
    """

    persons: Columns
    items: Columns
    summary: dict[str, Any]
    """The summary of Results, and `topics`: their names."""
    final: bool = False

    @classmethod
    def of(cls, release: Release) -> "Standings":
        parts: dict[str, Columns] = {"persons": {}, "items": {}}
        with np.load(BytesIO(release.data)) as stored:
            for key in stored.files:
                part, name = key.split(".")
                parts[part][name] = stored[key]
        return cls(parts["persons"], parts["items"], release.summary, release.final)

    def to_bytes(self) -> bytes:
        file = BytesIO()
        parts = ("persons", self.persons), ("items", self.items)
        arrays: dict[str, Any] = {f"{part}.{name}": each for part, found in parts for name, each in found.items()}
        np.savez_compressed(file, **arrays)
        return file.getvalue()

    @cached_property
    def rows(self) -> dict[int, int]:
        """By attempt id."""
        return {attempt: row for row, attempt in enumerate(self.persons["attempt"].tolist())}

    def of_attempt(self, attempt_id: int) -> Standing | None:
        """None for someone with no answer that counts."""
        if (row := self.rows.get(attempt_id)) is None:
            return None
        found = {name: column[row].tolist() for name, column in self.persons.items()}
        topics = zip(self.summary["topics"], found["topic_right"], found["topic_asked"], strict=True)
        score, se = (None if math.isnan(found[name]) else found[name] for name in ("score", "se"))
        met = tuple(each for each in topics if each[2])
        figures = (found[name] for name in ("asked", "right", "percent", "low", "high"))
        return Standing(*figures, score=score, se=se, topics=met, chances=found["chances"])  # type: ignore[misc]

    def without(self, attempt_id: int) -> "Standings":
        kept = self.persons["attempt"] != attempt_id
        return replace(self, persons={name: column[kept] for name, column in self.persons.items()})


def for_scoring(plan: Plan) -> Plan:
    """Without the rules that only steer the choice of questions, which a withdrawal can leave impossible to meet."""
    return Plan.of(**plan.options() | {"topics": None, "max_exposure": None})


def compute(cohort: Cohort) -> tuple[Standings, FinalFit]:
    """A full fit. Call it outside any transaction."""
    engine, log = cohort.engine, cohort.log()
    method, answers = for_scoring(engine.plan).build(engine.bank), log.answers()
    results = results_of(method, log, list(map(str, cohort.rows)), np.zeros(log.n_persons, np.int8))
    final = results.scores.joint
    assert isinstance(final, FinalFit)
    topics, topic_of = np.unique([item.topic for item in engine.bank], return_inverse=True)
    by_topic = np.zeros((2, log.n_persons, len(topics)), np.int16)
    np.add.at(by_topic, (answers.marks, answers.persons, topic_of[answers.items]), 1)
    persons: Columns = {
        "attempt": np.array(list(cohort.rows), np.int64),
        "asked": answers.lengths,
        "right": answers.number_right(),
        "percent": results.percent.estimate,
        "low": results.percent.low,
        "high": results.percent.high,
        "score": results.score,
        "se": results.se,
        "chances": Placement.of(cohort.levels or {"": 0}, final.reaching).chances,
        "topic_asked": by_topic[0] + by_topic[1],
        "topic_right": by_topic[1],
    }
    persons = {name: column[answers.lengths > 0] for name, column in persons.items()}  # Others have met only pilots.
    tally = answers.tally()
    items: Columns = {
        "place": np.array(engine.places),
        "answers": tally.sum(axis=1),
        "right": tally[:, 1],
        "expected": final.expected_right(),
        "reversed_key": final.fit.items.reversed,
        **final.parameters(),
    }
    summary = {name: value for name, value in results.summary.items() if name != "stops"}
    return Standings(persons, items, summary | {"topics": topics.tolist()}), final


def lesson(cohort: Cohort, final: FinalFit) -> Evidence:
    """What the cohort's own answers say of the engine's `whole` bank, apart from all that it inherited."""
    if cohort.engine.pilot_places:
        final = FinalFit(cohort.engine.whole, cohort.with_pilots(), cohort.log().prior(), in_turn=True)
    fit = final.unfrozen.fit
    return fit.sites.evidence(fit.answers)
