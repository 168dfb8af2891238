"""Where a study's answers come from, and the scene that every method meets in one replication."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tailorcat.arrays import Floats, Ints
from tailorcat.bank import Bank
from tailorcat.draws import person_keys
from tailorcat.lab.examinees import Simulated
from tailorcat.lab.replay import shuffle, some_of
from tailorcat.lab.settings import Population
from tailorcat.lab.simulate import blinded, correlated, true_curves
from tailorcat.lab.studies.forms import form_validities
from tailorcat.lab.studies.settings import BOUNDS, Generating, Replaying, distribution
from tailorcat.models.calibration.fit import calibrated_bank
from tailorcat.responses import Answers, Responses
from tailorcat.sitting.cohort import Examinees

BANDS = np.linspace(-2, 2, 9)
"""The centres of a normal population's bands of ability, in its SDs. The outer two take in the tails."""


@dataclass(frozen=True, eq=False)
class Part:
    """People who are tested together, and the bank as their method sees it."""

    bank: Bank
    examinees: Examinees
    others: Answers | None = None
    """The answers that the bank was calibrated on."""


class Scene(ABC):
    """Arrays have one entry a person, the parts in turn."""

    seed: int
    parts: list[Part]
    truth: Floats
    """Ability, or on replay the percent right on the whole test."""
    levels: Floats
    """The centres of the bands of `truth`."""

    @property
    @abstractmethod
    def marks(self) -> Ints:
        """(persons, items): everyone's answers to the whole bank, asked or not."""

    @cached_property
    def bands(self) -> Ints:
        return np.searchsorted((self.levels[1:] + self.levels[:-1]) / 2, self.truth, side="right")

    @cached_property
    def whole_percent(self) -> Floats:
        """What `percent` estimates: the share right of the bank's reference set."""
        marks = self.marks[:, self.parts[0].bank.reference]
        return np.asarray(100 * (marks == 1).sum(axis=1) / (marks >= 0).sum(axis=1))

    @cached_property
    def forms(self) -> Floats:
        return form_validities(self.marks, self.truth, self.seed)


@dataclass(frozen=True, eq=False)
class Simulating:
    bank: Bank | Generating
    blind: bool
    population: Population
    grid: list[float] | None

    @property
    def persons(self) -> int:
        return self.population.persons * len(self.grid or [0])

    @property
    def n_items(self) -> int:
        return len(self.bank) if isinstance(self.bank, Bank) else self.bank.items

    @property
    def levels(self) -> Floats:
        return np.array(self.grid) if self.grid else np.unique(self.population.mean + self.population.sd * BANDS)

    def scene(self, seed: int) -> "SimulatedScene":
        return SimulatedScene(self, seed)


class SimulatedScene(Scene):
    def __init__(self, source: Simulating, seed: int) -> None:
        # Each purpose has a stream of its own, so that conditions which differ in one thing share all the other draws.
        items, abilities, priors = np.random.default_rng([seed, 1]).spawn(3)
        bank = source.bank if isinstance(source.bank, Bank) else generated(source.bank, items)
        population, prior = source.population, None
        if source.grid:
            self.truth = abilities.permutation(np.repeat(source.grid, population.persons))
            standard = _standardised(self.truth)
        else:
            standard = abilities.standard_normal(population.persons)
            self.truth = population.mean + population.sd * standard
        if population.prior_validity is not None:
            prior = correlated(standard, population.prior_validity, priors)
        self.seed, self.levels, self.curves = seed, source.levels, true_curves(bank, items)
        shown = blinded(bank) if source.blind else bank
        self.parts = [Part(shown, Simulated(bank, self.curves, self.truth, prior))]
        self.retest = [Part(shown, Simulated(bank, self.curves, self.truth, prior, occasion=1))]
        self.on_scale = shown.has("b") or (not source.grid and (population.mean, population.sd) == (0, 1))
        """Whether a theta means what the truth does. With unknown items, it is a standard score in the cohort."""

    @cached_property
    def marks(self) -> Ints:
        count, seats = len(self.truth), np.arange(len(self.truth))
        seated = self.parts[0].examinees.seat(0, count, person_keys(self.seed, seats.astype(np.uint64)))
        return np.column_stack([seated.respond(seats, np.full(count, item))[0] for item in range(len(self.curves.b))])


def generated(recipe: Generating, random: np.random.Generator) -> Bank:
    columns: dict[str, Floats] = {}
    for (name, bounds), stream in zip(BOUNDS.items(), random.spawn(len(BOUNDS)), strict=True):
        family, *parameters = distribution(name, getattr(recipe, name))
        columns[name] = np.clip(getattr(stream, family)(*parameters, recipe.items), *bounds)
    columns["a"] *= recipe.irt_scale
    if recipe.label_validity is not None:
        columns["level"] = correlated(_standardised(columns["b"]), recipe.label_validity, random)
    return replace(Bank.of(recipe.items, **columns), name="the generated bank")


def _standardised(values: Floats) -> Floats:
    return (values - values.mean()) / values.std() if np.ptp(values) else np.zeros(len(values))


@dataclass(frozen=True, eq=False)
class Recording:
    record: Responses
    """Everyone in it has answered some of the reference set."""
    bank: Bank
    settings: Replaying

    @property
    def persons(self) -> int:
        return self.settings.persons or len(self.record.ids)

    @property
    def n_items(self) -> int:
        return len(self.bank)

    @property
    def levels(self) -> Floats:
        return np.arange(5.0, 100, 10)

    @cached_property
    def easiness(self) -> Floats:
        """(items,): the share right in the whole file."""
        counts = self.record.answers.tally()
        return np.asarray(counts[:, 1] / np.maximum(counts.sum(axis=1), 1))

    def scene(self, seed: int) -> "ReplayedScene":
        return ReplayedScene(self, seed)


class ReplayedScene(Scene):
    def __init__(self, source: Recording, seed: int) -> None:
        record, known = source.record, source.settings.items
        shuffled = shuffle(record, seed)
        cohort, bank = shuffled[: source.persons], source.bank if known == "given" else blinded(source.bank)
        self.seed, self.levels, self.easiness = seed, source.levels, source.easiness
        self._whole = record.answers.take(cohort)
        self.parts = [] if known == "calibrated" else [Part(bank, some_of(record, cohort))]
        if known == "calibrated":
            # The folds are of the whole file, so a cohort that fits in the first needs only one calibration.
            for fold in np.array_split(np.arange(len(shuffled)), source.settings.folds):
                if len(tested := fold[fold < len(cohort)]):
                    others = record.answers.take(np.delete(shuffled, fold))
                    self.parts.append(Part(calibrated_bank(bank, others), some_of(record, cohort[tested]), others))
        self.truth = self.whole_percent

    @cached_property
    def marks(self) -> Ints:
        return self._whole.matrix()


Source = Simulating | Recording
