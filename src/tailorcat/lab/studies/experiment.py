"""A study, ready to run, and the work of one replication."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tailorcat.lab.studies.settings import Heading, Reading
from tailorcat.lab.studies.sources import Source
from tailorcat.lab.studies.tables import Variant, at
from tailorcat.lab.studies.tallies import Tallies, tallies_of
from tailorcat.lab.studies.trial import Trial
from tailorcat.methods.plan import Plan


@dataclass(frozen=True)
class Situation:
    """A bank with a population, or a replay."""

    variants: tuple[Variant, ...]
    source: Source

    @property
    def label(self) -> str:
        return "; ".join(each.label for each in self.variants)


@dataclass(frozen=True)
class Condition:
    situation: int
    method: Variant
    plan: Plan
    reading: Reading


class Task(NamedTuple):
    """Conditions of one situation, in one replication."""

    replication: int
    conditions: Sequence[int]


Cells = dict[tuple[int, int], Tallies]
"""By condition and replication."""


@dataclass(frozen=True)
class Experiment:
    """It holds its data, so a worker needs none of the files."""

    name: str
    heading: Heading
    groups: tuple[str, ...]
    situations: list[Situation]
    conditions: list[Condition]
    notes: tuple[str, ...]
    digest: str
    """Of everything that the cells depend on."""

    def factors(self, condition: Condition) -> dict[str, Any]:
        variants = *self.situations[condition.situation].variants, condition.method
        return {key: value for each in variants for key, value in each.factors.items()}


def seed_of(heading: Heading, replication: int) -> int:
    """It is the same in every condition, which gives them common random numbers."""
    return int(np.random.SeedSequence(heading.seed, spawn_key=(replication,)).generate_state(1, np.uint64)[0]) >> 11


def compute(experiment: Experiment, task: Task) -> Cells:
    situation = experiment.situations[experiment.conditions[task.conditions[0]].situation]
    scene = situation.source.scene(seed_of(experiment.heading, task.replication))
    cells: Cells = {}
    trial = None
    for number in task.conditions:
        condition = experiment.conditions[number]
        with at(f"{experiment.name}, {condition.method.place}, on {situation.label}"):
            if trial is None or trial.plan != condition.plan:
                trial = Trial(condition.plan, scene)
            found = tallies_of(trial, condition.reading, experiment.groups, experiment.heading.cut)
        cells[number, task.replication] = found
    return cells
