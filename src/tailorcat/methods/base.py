"""What a method is, and all that it is allowed to see."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import ClassVar, Generic, Self, TypeVar

import numpy as np

from tailorcat import limits
from tailorcat.arrays import Bools, Floats, Ints, Keys
from tailorcat.bank import Bank
from tailorcat.content import Question
from tailorcat.draws import Stream, uniform
from tailorcat.errors import UserError
from tailorcat.methods.log import Log
from tailorcat.methods.plan import Design
from tailorcat.models.joint.final import FinalFit
from tailorcat.responses import Answers
from tailorcat.results import Scores
from tailorcat.settings import Settings

NONE = -1
"""In place of an item: there is none left to give, so the test ends."""
WAIT = -2
"""In place of an item: sit this round out. When a whole batch waits, it has finished (Stop.ALL_IMPLIED)."""

USUAL_LENGTH = 20
BATCH_CELLS = 2**22


@dataclass
class Batch:
    """The examinees still being tested. Each array but `cells` has one entry an examinee."""

    persons: Ints
    """Their rows in the log."""
    keys: Keys
    prior: Floats
    """What was known of them before the test, NaN where nothing was."""
    steps: Ints
    """Answers so far."""
    seats: Ints
    """Their rows in `cells`, which is too large to shrink each time someone finishes."""
    cells: Bools
    """(seats, items): true where the item can be given and has not been."""
    enemies: Mapping[int, list[int]]

    def __len__(self) -> int:
        return len(self.persons)

    def open(self) -> Bools:
        """(examinees, items): what each may still be asked. Read it only."""
        return self.cells if len(self.cells) == len(self.seats) else self.cells[self.seats]

    def is_open(self, items: Ints) -> Bools:
        """Whether each may be asked their entry of `items`, which is (examinees,) or (examinees, k)."""
        first = self.seats * self.cells.shape[1]
        return np.asarray(self.cells.take(items + (first if items.ndim == 1 else first[:, None])))

    def draw(self, stream: Stream) -> Floats:
        """Each examinee's uniform draw for this step."""
        return uniform(self.keys, self.steps, stream)

    def count(self, items: Ints, rows: Bools | slice = slice(None)) -> None:
        """Note that each of these rows has answered their item."""
        self.close(self.seats[rows], items)
        self.steps[rows] += 1

    def close(self, seats: Ints, items: Ints) -> None:
        """Each item closes for its seat, and so do its enemies."""
        self.cells.put(seats * self.cells.shape[1] + items, False)
        if self.enemies:
            for item in self.enemies.keys() & items.tolist():
                self.cells[seats[items == item, None], self.enemies[item]] = False

    def keep(self, rows: Ints) -> "Batch":
        persons, keys, prior = self.persons[rows], self.keys[rows], self.prior[rows]
        return Batch(persons, keys, prior, self.steps[rows], self.seats[rows], self.cells, self.enemies)


@dataclass
class State:
    """What a method remembers of a batch. Every field is an array or a State, with one row an examinee."""

    def keep(self, rows: Ints) -> Self:
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        kept = {name: v.keep(rows) if isinstance(v, State) else v.take(rows, axis=0) for name, v in values.items()}
        return replace(self, **kept)


SettingsT = TypeVar("SettingsT", bound=Settings)
StateT = TypeVar("StateT", bound=State)


class Method(ABC, Generic[SettingsT, StateT]):
    """Chooses items for, takes answers from, and scores an array of examinees.

    Each round the driver calls `learn`, `stop`, `choose` and `record`, dropping examinees from the batch and the
    state as they finish. To resume a test it calls `start`, then `resume` with the logged answers, so a state must
    follow from the answers alone: `stop` and `choose` leave it unchanged.
    """

    learns = False
    """Whether one person's answers can change what another is asked. If not, the order of arrival is immaterial."""
    scores_theta: ClassVar[bool] = False
    """Whether `score` is an ability on the scale of the item parameters."""
    needs_cohort: ClassVar[bool] = False
    """Whether choosing needs everyone's answers themselves, which no summary can replace."""
    most_persons = limits.PERSONS
    """The driver refuses a larger cohort before it starts, and a further person in a live test."""

    def __init__(self, bank: Bank, design: Design, settings: SettingsT) -> None:
        if not len(bank):
            raise UserError(f"{bank.name} has no items. Add some questions.")
        self.bank, self.design, self.settings = bank, design, settings
        self.enemies = bank.enemies
        self.length = design.length or len(bank)
        """The driver ends a test at this many answers."""
        self.notes: list[str] = []
        """What the reader of the results should know."""

    @classmethod
    def needs_pretest(cls, bank: Bank, settings: SettingsT) -> bool:
        """Whether the bank lacks item statistics that `pretest` can supply."""
        return False

    @classmethod
    def pretest(cls, bank: Bank, answers: Answers) -> Bank:
        """The bank with the statistics that this method needs, from other people's answers."""
        return bank

    def entry_question(self) -> Question | None:
        """An unmarked question to ask first. The number of the option chosen, from 1, is the examinee's prior."""
        return None

    def batch_size(self, tested: int, waiting: int) -> int:
        """How many of those `waiting` go next, when `tested` people have finished."""
        return min(4096, max(1, BATCH_CELLS // len(self.bank)))

    def learn(self, log: Log, batch: Batch) -> None:
        """Update what is known of the items from everyone's answers so far."""

    def snapshot(self, log: Log) -> bytes | None:
        """For a server: learn from a log that holds the last one, and return all that choosing needs, if anything."""
        return None

    def adopt(self, snapshot: bytes | None) -> None:
        """Choose by a snapshot that another process made, and from now on refit nothing in `learn`."""

    @abstractmethod
    def start(self, batch: Batch) -> StateT: ...

    def stop(self, state: StateT, batch: Batch) -> Ints:
        """(examinees,): a Stop code each, 0 to go on."""
        return np.zeros(len(batch), np.int8)

    @abstractmethod
    def choose(self, state: StateT, batch: Batch) -> Ints:
        """(examinees,): an open item each, or NONE or WAIT."""

    def record(self, state: StateT, batch: Batch, items: Ints, marks: Ints, options: Ints) -> None:
        """Take in one answer each. The batch already counts it. Entries whose item is WAIT mean nothing."""

    def resume(self, state: StateT, batch: Batch, items: Ints, marks: Ints, options: Ints) -> None:
        """Take in several answers of a lone examinee, and count them in the batch."""
        for item, mark, option in zip(items[:, None], marks[:, None], options[:, None], strict=True):
            batch.count(item)
            self.record(state, batch, item, mark, option)

    @abstractmethod
    def score(self, answers: Answers, prior: Floats) -> Scores:
        """Score everyone from the log alone. `prior` is (persons,)."""

    def final_fit(self, answers: Answers, prior: Floats) -> FinalFit:
        """The joint fit that gives `percent`, whatever chose the items."""
        in_turn = self.learns and self.design.arrival != "together"
        return FinalFit(self.bank, answers, prior, frozen=self.design.frozen, in_turn=in_turn)

    def score_named(self, answers: Answers, prior: Floats, ids: Sequence[str]) -> Scores:
        """The same, for a method whose overall results name people."""
        return self.score(answers, prior)
