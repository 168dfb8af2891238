"""A live test: people arrive and answer whenever they like, each as a batch of one."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tailorcat.arrays import Bools
from tailorcat.bank import Bank, Item
from tailorcat.content import Question
from tailorcat.draws import id_numbers, person_keys
from tailorcat.errors import UserError
from tailorcat.methods.log import Log
from tailorcat.methods.plan import Plan
from tailorcat.responses import NOT_GIVEN, Answers
from tailorcat.results import Results
from tailorcat.sitting.group import Group
from tailorcat.sitting.pilots import Pilots, fit_with_pilots, split
from tailorcat.sitting.scoring import results_of

PROVISIONAL = "Results are provisional until the test closes: later answers still teach it about the items."


def start(bank: Bank, **options: Any) -> "Sitting":
    """Open a live test on `bank`. The options are `method`, `length`, `seed` and the method's settings."""
    if not isinstance(bank, Bank):
        raise UserError("start takes a bank. Read the file first: tailorcat.start(tailorcat.read_bank(path)).")
    if options.get("arrival") == "together":
        raise UserError("In a live test nobody waits for a round. Leave out arrival, or use replay or simulate.")
    return Sitting(bank, Plan.of(**{"arrival": "own-pace", **options}))


@dataclass
class _Person:
    group: Group
    number: int
    barred: Bools
    """The pilots that they cannot be given."""
    offered: int | None = None
    piloted: dict[int, int] = field(default_factory=dict)
    """The mark of each pilot answered."""


class Sitting:
    """Ask `next_item` for a person's item, then give their `answer`. Use it from one thread at a time."""

    def __init__(self, bank: Bank, plan: Plan) -> None:
        self.bank, self.plan = bank, plan
        scored, pilots = split(bank, plan.design.frozen)
        self.method = plan.build(scored)
        self._pilots = Pilots(bank, pilots, plan.design, self.method.length)
        self._items, self._scored = (*scored.items, *pilots), len(scored)
        """Places from `_scored` on are the pilots'."""
        self._places = {item.id: place for place, item in enumerate(self._items)}
        self._log = Log(len(scored))
        self._people: dict[str, _Person] = {}
        self._closed = False

    @property
    def entry_question(self) -> Question | None:
        """An unmarked question to ask first. Pass the number of the option chosen, from 1, to `admit` as `prior`."""
        return self.method.entry_question()

    def admit(
        self,
        person: str,
        *,
        prior: float | None = None,
        exclude: Iterable[str] = (),
        seen: Iterable[str] = (),
        answered: Iterable[tuple[str, bool, int | None]] = (),
        offered: str | None = None,
    ) -> None:
        """Enter someone before their first item; `next_item` does so by itself when there is nothing to add.

        `prior` is what is known of them, `exclude` names items that they cannot be given, and `seen` items from an
        earlier test, which are asked only when nothing else is left. To resume a test, `answered` holds the item id,
        the mark and the option (or None) of each answer so far, and `offered` is the item that was on show.
        """
        person = str(person)
        self._check_open()
        if person in self._people:
            raise UserError(f"'{person}' has already started. Give each attempt its own id.")
        available = np.ones((1, len(self._items)), bool)
        available[0, list(map(self._place, exclude))] = False
        earlier = [place for place in map(self._place, seen) if place < self._scored]
        steps = [self._step(self._place(item), correct, option) for item, correct, option in answered]
        places = [step[0] for step in steps] + ([] if offered is None else [self._place(offered)])
        if len(set(places)) < len(places):
            raise UserError(f"'{person}' would be given one item twice. List each item once.")
        number, known = id_numbers([person]), np.array([math.nan if prior is None else prior], float)
        keys = person_keys(self.plan.design.seed, number)
        group = Group(self.method, self._log, keys, known, available[:, : self._scored].copy())
        group.hold_back(earlier)
        own = self._people[person] = _Person(group, int(number[0]), barred=~available[0, self._scored :])
        self._take(own, steps)
        if offered is not None:
            self._offer(own, places[-1])

    def next_item(self, person: str) -> Item | None:
        """The item that `person` should answer now, the same until they do; None once their test is over."""
        person = str(person)
        if self._closed:
            return None
        if person not in self._people:
            self.admit(person)
        own = self._people[person]
        if (place := own.offered) is None:
            if not len(own.group.batch) or not len(items := own.group.next_items()):
                return None
            pilot = self._pilots.next(own.number, int(own.group.batch.steps[0]), own.piloted)
            place = int(items[0]) if pilot is None or own.barred[pilot] else self._scored + pilot
            self._offer(own, place)
        return self._items[place]

    def answer(self, person: str, item: str, *, correct: bool, option: int | None = None) -> None:
        """Record the answer to the item on offer. `option` is the place of the option chosen, from 0."""
        own, place = self._people.get(str(person)), self._place(item)
        self._check_open()
        if own is None or own.offered != place:
            raise UserError(f"'{person}' is not being asked '{item}'. Answer the item that next_item returns, once.")
        self._take(own, [self._step(place, correct, option)])
        self._log.on_show[place : place + 1] -= 1
        own.offered = None

    def results(self) -> Results:
        """Everyone's results so far, all scored against the same item knowledge; provisional until `close`."""
        for own in self._people.values():
            if own.offered is None:
                own.group.dismiss_finished()
        stops = np.array([own.group.stops[0] for own in self._people.values()], np.int8)
        results = results_of(self.method, self._log, list(self._people), stops)
        provisional = not self._closed and not self.plan.design.frozen
        notes = (*results.notes, PROVISIONAL) if provisional else results.notes
        if self._scored < len(self._items):
            fit = fit_with_pilots(self.bank, self.method.bank, results.answers, self._piloted(), self._log.prior())
            results = replace(results, learned_bank=fit.learned)
        return replace(results, notes=notes, measure=lambda: {"provisional": provisional})

    def close(self) -> Results:
        """Take no more answers, and give the final results."""
        self._closed = True
        return self.results()

    def _check_open(self) -> None:
        if self._closed:
            raise UserError("This test is closed. Start another to take more answers.")

    def _offer(self, own: _Person, place: int) -> None:
        own.offered = place
        self._log.on_show[place : place + 1] += 1  # For a pilot, the slice is empty.

    def _take(self, own: _Person, steps: list[tuple[int, int, int]]) -> None:
        own.piloted |= {place - self._scored: mark for place, mark, _ in steps if place >= self._scored}
        own.group.resume([step for step in steps if step[0] < self._scored])

    def _piloted(self) -> Answers:
        entries = [
            (row, self.bank.index[self._items[self._scored + pilot].id], mark)
            for row, own in enumerate(self._people.values())
            for pilot, mark in own.piloted.items()
        ]
        return Answers.from_entries((len(self._people), len(self.bank)), *np.array(entries, np.intp).reshape(-1, 3).T)

    def _place(self, item: str) -> int:
        if str(item) not in self._places:
            raise UserError(f"{self.bank.name} has no item '{item}'. Use the id of one of its items.")
        return self._places[str(item)]

    def _step(self, place: int, correct: bool, option: int | None) -> tuple[int, int, int]:
        if correct not in (0, 1):
            raise UserError(f"correct must be True or False, not {correct!r}.")
        item = self._items[place]
        if option is not None and option not in range((item.question and len(item.question.options)) or 127):
            raise UserError(f"Item '{item.id}' has no option {option}. Options are counted from 0.")
        return place, int(correct), NOT_GIVEN if option is None else option
