"""Pilot questions: asked among the others and learned afterwards, but hidden from the method and from every score."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from tailorcat.arrays import Floats
from tailorcat.bank import Bank, Item
from tailorcat.draws import Stream, person_keys, uniform
from tailorcat.errors import UserError
from tailorcat.methods.base import USUAL_LENGTH
from tailorcat.methods.plan import Design
from tailorcat.models.joint.final import FinalFit
from tailorcat.responses import Answers

KNOWN_ENOUGH = 10
"""In a frozen test, a question from outside the reference set is a pilot until it has this many answers."""
USUAL_SHARE = 0.1


def is_known(item: Item) -> bool:
    return item.b is not None and (not item.evidence or (item.answers or 0) >= KNOWN_ENOUGH)


def split(bank: Bank, frozen: bool) -> tuple[Bank, tuple[Item, ...]]:
    """The items that can bear on a result, and the pilots."""

    def is_pilot(item: Item, counted: bool) -> bool:
        # Frozen, a new question would be scored as if it were typical, and a hard one would cost people marks.
        return item.use == "pilot" or (frozen and not (counted or is_known(item) or item.use))

    piloted = np.array(list(map(is_pilot, bank, bank.reference)), bool)
    if not piloted.any():
        return bank, ()
    if piloted.all():
        raise UserError(f"Every item of {bank.name} is a pilot, so nothing could be scored. Clear the use of some.")
    return bank.take(np.flatnonzero(~piloted)), tuple(bank.items[place] for place in np.flatnonzero(piloted))


class Pilots:
    """Which pilots each person gets, and when, is drawn at random: it depends on nobody's answers."""

    def __init__(self, whole: Bank, pilots: Sequence[Item], design: Design, length: int) -> None:
        hostile = {name for item in whole if item.enemies for name in (item.id, *item.enemies)}
        # A pilot with an enemy could give away a scored question, or keep one from being asked.
        self._askable = np.array([place for place, item in enumerate(pilots) if item.id not in hostile], np.intp)
        self._seed, self._span = design.seed, design.length or min(length, USUAL_LENGTH)
        wanted = math.ceil(USUAL_SHARE * self._span) if design.pilots is None else design.pilots
        self.each = min(wanted, len(self._askable))
        """How many a person gets, if their test runs to its length."""

    def next(self, person: int, scored: int, piloted: Collection[int]) -> int | None:
        """Which pilot to ask before the next scored question, of someone who has answered that many and those."""
        if len(piloted) >= self.each:
            return None
        keys = person_keys(self._seed, np.array([person], np.uint64))
        # One falls in each equal part of the test.
        if scored < int((len(piloted) + uniform(keys, len(piloted), Stream.PILOT)[0]) * self._span / self.each):
            return None
        order = self._askable[uniform(keys, 2**20 + self._askable, Stream.PILOT).argsort()]
        return next(int(place) for place in order if place not in piloted)


def fit_with_pilots(whole: Bank, scored: Bank, answers: Answers, others: Answers, prior: Floats) -> FinalFit:
    """The fit that learns. `answers` number the items of `scored`, and `others`, to pilots, those of `whole`."""
    places = np.array([whole.index[name] for name in scored.ids])
    parts = (answers.persons, others.persons), (places[answers.items], others.items), (answers.marks, others.marks)
    return FinalFit(whole, Answers.from_entries((answers.n_persons, len(whole)), *map(np.concatenate, parts)), prior)
