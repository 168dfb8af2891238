"""Pilot items in recorded or simulated answers: kept from every result, and learned afterwards."""

from collections.abc import Callable
from functools import cache

import numpy as np

from tailorcat.arrays import Ints, Keys
from tailorcat.bank import Bank
from tailorcat.draws import Stream, person_keys, uniform
from tailorcat.methods.plan import Design
from tailorcat.responses import Answers, Responses, numbers_of
from tailorcat.results import Results
from tailorcat.sitting.cohort import Examinees, Seated
from tailorcat.sitting.pilots import fit_with_pilots


def places_in(whole: Bank, part: Bank) -> Ints:
    return np.array([whole.index[name] for name in part.ids], np.int16)


def pilot_notes(whole: Bank, scored: Bank) -> list[str]:
    count = len(whole) - len(scored)
    return [f"Pilot items, which bear on no result: {count:,}."] if count else []


class Narrowed:
    """Examinees of a whole bank, as a method that has only some of its items meets them."""

    def __init__(self, examinees: Examinees, places: Ints) -> None:
        self.ids, self.prior, self._seat, self._places = examinees.ids, examinees.prior, examinees.seat, places

    def seat(self, start: int, stop: int, keys: Keys) -> Seated:
        whole, places = self._seat(start, stop, keys), self._places
        return Seated(whole.available.take(places, axis=1), lambda seats, items: whole.respond(seats, places[items]))


def learning_pilots(results: Results, whole: Bank, record: Responses, design: Design) -> Callable[[], Bank]:
    """The learned bank with its pilots. Every recorded answer to one counts, or `design.pilots` a person at random."""
    if len(results.bank) == len(whole):
        return results.learned_bank

    @cache
    def learned() -> Bank:
        answers, count = record.answers, len(record.ids)
        kept = np.flatnonzero(~np.isin(answers.items, places_in(whole, results.bank)))
        if design.pilots is not None:
            persons, keys = answers.persons[kept], person_keys(design.seed, numbers_of(record.ids))
            kept = kept[np.lexsort((uniform(keys[persons], answers.items[kept], Stream.PILOT), persons))]
            kept = kept[np.arange(len(kept)) - np.searchsorted(persons, persons) < design.pilots]
        entries = answers.persons[kept], answers.items[kept], answers.marks[kept]
        prior = np.full(count, np.nan) if record.prior is None else record.prior
        piloted = Answers.from_entries((count, len(whole)), *entries)
        return fit_with_pilots(whole, results.bank, results.answers, piloted, prior).learned()

    return learned
