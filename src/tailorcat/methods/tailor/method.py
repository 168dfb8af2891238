"""TAILOR (Cliff, Cudeck and McCormick 1979): ask each person the nearest item whose answer is not yet implied."""

from collections.abc import Sequence

import numpy as np

from tailorcat.arrays import Floats, Ints
from tailorcat.bank import Bank
from tailorcat.draws import Stream, uniform
from tailorcat.limits import Limit
from tailorcat.methods.base import NONE, WAIT, Batch, Method, State
from tailorcat.methods.log import Log
from tailorcat.methods.plan import Design
from tailorcat.methods.tailor.order import JointOrder, SwappedOrder, joint_order
from tailorcat.methods.tailor.outcome import Outcome
from tailorcat.methods.tailor.settings import TailorSettings
from tailorcat.methods.tailor.steps import assign_items
from tailorcat.responses import Answers, Numbered
from tailorcat.results import Scores

# Each round compares every pair of persons, and multiplies two items-by-items matrices.
PERSONS, ITEMS = Limit(5_000, "persons for tailor"), Limit(1_000, "items for tailor")
SWAPPED_PERSONS = Limit(ITEMS.most, "persons for tailor with swap")
SWAPPED_ITEMS = Limit(PERSONS.most, "items for tailor with swap")


class Tailor(Method[TailorSettings, State]):
    """Someone whose open items are all implied waits. In rounds, later evidence may call them back; alone, they end."""

    learns = True
    needs_cohort = True
    _order: JointOrder | SwappedOrder

    def __init__(self, bank: Bank, design: Design, settings: TailorSettings) -> None:
        super().__init__(bank, design, settings)
        (SWAPPED_ITEMS if settings.swap else ITEMS).check(len(bank), bank.name)
        self.most_persons = SWAPPED_PERSONS if settings.swap else PERSONS
        self._in_rounds = design.arrival == "together"
        self._followed: Log | None = None
        """The log that `_order` and `_news` together account for."""
        self._news: list[tuple[int, int, int]] = []

    def batch_size(self, tested: int, waiting: int) -> int:
        return waiting if self._in_rounds else 1

    def start(self, batch: Batch) -> State:
        return State()

    def record(self, state: State, batch: Batch, items: Ints, marks: Ints, options: Ints) -> None:
        if not self._in_rounds:
            self._news.append((int(batch.persons[0]), int(items[0]), int(marks[0])))

    def learn(self, log: Log, batch: Batch) -> None:
        if not self._in_rounds and log is self._followed and isinstance(self._order, JointOrder):
            self._order.revise(log.n_persons, self._news)
        else:
            self._order = joint_order(log.answers(), self.settings)
        self._followed, self._news = log, []

    def choose(self, state: State, batch: Batch) -> Ints:
        available, n_items = batch.open(), len(self.bank)
        unknown = available & (self._order.known_right[batch.persons] == self._order.known_wrong[batch.persons])
        items = np.where(available.any(axis=1), WAIT, NONE)
        rows = np.flatnonzero(unknown.any(axis=1))
        if len(rows):
            asked = batch.keep(rows)
            person_wins, item_wins = self._order.net_wins(asked.persons)
            # Net wins are whole numbers, so a draw below 1 only breaks ties.
            ties = uniform(asked.keys[:, None], asked.steps[:, None] * n_items + np.arange(n_items), Stream.TIE)
            distance = np.where(unknown[rows], np.abs(person_wins[:, None] - item_wins) + ties, np.inf)
            cap = self.settings.people_per_item or -(-len(batch.cells) // n_items)
            items[rows] = assign_items(distance, asked.draw(Stream.ORDER).argsort(), cap)
        return items

    def score(self, answers: Answers, prior: Floats) -> Scores:
        return self.score_named(answers, prior, Numbered(answers.n_persons))

    def score_named(self, answers: Answers, prior: Floats, ids: Sequence[str]) -> Scores:
        order = joint_order(answers, self.settings)
        persons, items = order.net_wins(np.arange(answers.n_persons))
        persons = np.where(answers.lengths > 0, persons.astype(float), np.nan)
        return Outcome(
            ids, self.bank.ids, answers, order.known_right > 0, order.known_wrong > 0, persons, items
        ).scores()
