"""A live test: people arrive and answer whenever they like, each as a batch of one."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from tailorcat.bank import Bank, Item
from tailorcat.content import Question
from tailorcat.draws import id_numbers, person_keys
from tailorcat.errors import UserError
from tailorcat.methods.log import Log
from tailorcat.methods.plan import Plan
from tailorcat.responses import NOT_GIVEN
from tailorcat.results import Results
from tailorcat.sitting.group import Group
from tailorcat.sitting.scoring import results_of

PROVISIONAL = "Results are provisional until the test closes: later answers still teach it about the items."


def start(bank: Bank, **options: Any) -> "Sitting":
    """Open a live test on `bank`. The options are `method`, `length`, `seed` and the method's settings."""
    if not isinstance(bank, Bank):
        raise UserError("start takes a bank. Read the file first: tailorcat.start(tailorcat.read_bank(path)).")
    if options.get("arrival") == "together":
        raise UserError("In a live test nobody waits for a round. Leave out arrival, or use replay or simulate.")
    return Sitting(bank, Plan.of(**{"arrival": "own-pace", **options}))


class Sitting:
    """Ask `next_item` for a person's item, then give their `answer`. Use it from one thread at a time."""

    def __init__(self, bank: Bank, plan: Plan) -> None:
        self.bank, self.plan = bank, plan
        self.method = plan.build(bank)
        self._log = Log(len(bank))
        self._groups: dict[str, Group] = {}
        self._offered: dict[str, int] = {}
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
        answered: Iterable[tuple[str, bool, int | None]] = (),
        offered: str | None = None,
    ) -> None:
        """Enter someone before their first item; `next_item` does so by itself when there is nothing to add.

        `prior` is what is known of them, and `exclude` names items that they cannot be given. To resume a test,
        `answered` holds the item id, the mark and the option (or None) of each answer so far, and `offered` is
        the item that was on show.
        """
        person = str(person)
        self._check_open()
        if person in self._groups:
            raise UserError(f"'{person}' has already started. Give each attempt its own id.")
        available = np.ones((1, len(self.bank)), bool)
        available[0, [self._place(item) for item in exclude]] = False
        steps = [self._step(self._place(item), correct, option) for item, correct, option in answered]
        places = [step[0] for step in steps] + ([] if offered is None else [self._place(offered)])
        if len(set(places)) < len(places):
            raise UserError(f"'{person}' would be given one item twice. List each item once.")
        keys = person_keys(self.plan.design.seed, id_numbers([person]))
        known = np.array([math.nan if prior is None else prior], float)
        self._groups[person] = Group(self.method, self._log, keys, known, available)
        self._groups[person].resume(steps)
        if offered is not None:
            self._offer(person, places[-1])

    def next_item(self, person: str) -> Item | None:
        """The item that `person` should answer now, the same until they do; None once their test is over."""
        person = str(person)
        if self._closed:
            return None
        if person not in self._groups:
            self.admit(person)
        if person not in self._offered:
            group = self._groups[person]
            if not len(group.batch) or not len(items := group.next_items()):
                return None
            self._offer(person, int(items[0]))
        return self.bank.items[self._offered[person]]

    def answer(self, person: str, item: str, *, correct: bool, option: int | None = None) -> None:
        """Record the answer to the item on offer. `option` is the place of the option chosen, from 0."""
        person, place = str(person), self._place(item)
        self._check_open()
        if self._offered.get(person) != place:
            raise UserError(f"'{person}' is not being asked '{item}'. Answer the item that next_item returns, once.")
        self._groups[person].resume([self._step(place, correct, option)])
        self._log.on_show[self._offered.pop(person)] -= 1

    def results(self) -> Results:
        """Everyone's results so far, all scored against the same item knowledge; provisional until `close`."""
        for person, group in self._groups.items():
            if person not in self._offered:
                group.dismiss_finished()
        stops = np.array([group.stops[0] for group in self._groups.values()], np.int8)
        results = results_of(self.method, self._log, list(self._groups), stops)
        provisional = not self._closed and not self.plan.design.frozen
        notes = (*results.notes, PROVISIONAL) if provisional else results.notes
        return replace(results, notes=notes, measure=lambda: {"provisional": provisional})

    def close(self) -> Results:
        """Take no more answers, and give the final results."""
        self._closed = True
        return self.results()

    def _check_open(self) -> None:
        if self._closed:
            raise UserError("This test is closed. Start another to take more answers.")

    def _offer(self, person: str, place: int) -> None:
        self._offered[person] = place
        self._log.on_show[place] += 1

    def _place(self, item: str) -> int:
        if str(item) not in self.bank.index:
            raise UserError(f"{self.bank.name} has no item '{item}'. Use the id of one of its items.")
        return self.bank.index[str(item)]

    def _step(self, place: int, correct: bool, option: int | None) -> tuple[int, int, int]:
        if correct not in (0, 1):
            raise UserError(f"correct must be True or False, not {correct!r}.")
        if option is not None and option not in range(self.bank.option_counts[place] or 127):
            raise UserError(f"Item '{self.bank.ids[place]}' has no option {option}. Options are counted from 0.")
        return place, int(correct), NOT_GIVEN if option is None else option
