"""Weiss's (1973) ten scores, from the log of answers."""

from dataclasses import dataclass

import numpy as np

from tailorcat.arrays import Bools, Floats, Ints
from tailorcat.methods.stradaptive.branching import Branching
from tailorcat.methods.stradaptive.pool import Pool
from tailorcat.methods.stradaptive.settings import StradaptiveSettings
from tailorcat.methods.stradaptive.tally import Tally, ratio
from tailorcat.methods.stradaptive.termination import Bounds, highest
from tailorcat.responses import Answers

SCORE_NAMES = (
    "hardest item answered right",
    "the item that would have come next",
    "hardest item answered right below the ceiling",
    "hardest stratum with a right answer",
    "the stratum that would have come next",
    "highest non-chance stratum",
    "interpolated stratum",
    "mean of all items answered right",
    "mean of those between basal and ceiling",
    "mean of those in the highest non-chance stratum",
)


@dataclass(frozen=True, eq=False)
class Records:
    """Some people's response records, laid out by stratum."""

    pool: Pool
    answers: Answers
    strata: Ints
    """(answers,)"""
    tally: Tally
    bounds: Bounds

    @classmethod
    def of(cls, answers: Answers, pool: Pool, settings: StradaptiveSettings) -> "Records":
        items = answers.items.astype(np.intp)
        strata, tally = pool.stratum.take(items), Tally.blank(answers.n_persons, len(pool))
        cells = answers.persons * len(pool) + strata
        tally.count(pool, cells, items, answers.marks)
        tally.weigh(pool, cells, items, answers.marks)
        return cls(pool, answers, strata, tally, Bounds.of(tally, settings))

    @property
    def placed(self) -> Bools:
        """(persons,): whether the ceiling means anything: it was found, or the person got to the top without one."""
        return (self.bounds.ceiling < len(self.pool)) | (self.tally.asked[:, -1] > 0)

    def greatest(self, values: Floats | Ints, chosen: Bools) -> Floats:
        """(persons,): the greatest of (answers,) `values` among each person's `chosen` answers; NaN with none."""
        some = self.answers.lengths > 0
        found = np.full(len(some), -np.inf)
        found[some] = np.maximum.reduceat(np.where(chosen, values, -np.inf), self.answers.offsets[:-1][some])
        return np.where(found > -np.inf, found, np.nan)

    def each_answer(self, values: Ints) -> Ints:
        """From (persons,) to (answers,)."""
        return np.repeat(values, self.answers.lengths)


def mean_difficulty_right(answers: Answers, pool: Pool) -> Floats:
    """(persons,): score 8, which needs no strata."""
    earned = np.bincount(answers.persons, pool.difficulty.take(answers.items) * answers.marks, answers.n_persons)
    return ratio(earned, answers.number_right())


def ten_scores(records: Records, branching: Branching) -> Floats:
    """(persons, 10), in the order of SCORE_NAMES. NaN where a score is undefined."""
    pool, answers, tally, bounds = records.pool, records.answers, records.tally, records.bounds
    difficulty, right = pool.difficulty.take(answers.items), answers.marks == 1
    best_stratum, non_chance = highest(tally.right > 0), bounds.ceiling - 1
    at_non_chance = np.arange(len(pool)) == non_chance[:, None]
    next_item, next_stratum = _what_came_next(records, branching)
    scores = (
        records.greatest(difficulty, right),
        next_item,
        records.greatest(difficulty, right & (records.strata < records.each_answer(bounds.ceiling))),
        np.where(best_stratum >= 0, pool.means[best_stratum], np.nan),
        next_stratum,
        np.where((non_chance >= 0) & records.placed, pool.means[non_chance], np.nan),
        _interpolated(pool, tally, non_chance),
        mean_difficulty_right(answers, pool),
        tally.mean(bounds.between),
        tally.mean(at_non_chance),
    )
    return np.column_stack(scores)


def _what_came_next(records: Records, branching: Branching) -> tuple[Floats, Floats]:
    """Scores 2 and 5. They follow the last branch even out of the pool, or into a used-up stratum."""
    pool, answers = records.pool, records.answers
    some = answers.lengths > 0
    last = answers.offsets[1:][some] - 1
    target = np.full(answers.n_persons, -1)
    moves = branching.move(answers.lengths[some], answers.items[last], answers.marks[last], answers.options[last])
    target[some] = records.strata[last] + moves
    inside = target.clip(0, len(pool) - 1)
    place_of = np.full(answers.n_items, -1.0)
    place_of[pool.order] = np.arange(len(pool.order))
    furthest = records.greatest(place_of.take(answers.items), records.strata == records.each_answer(target))
    places = np.fmax(furthest + 1, pool.starts[inside]).astype(np.intp)
    exists = (target == inside) & (places < pool.starts[inside + 1])
    item = np.where(exists, pool.difficulty[pool.order.take(places, mode="clip")], np.nan)
    return item, np.where(some, pool.mean_of(target), np.nan)


def _interpolated(pool: Pool, tally: Tally, non_chance: Ints) -> Floats:
    """Score 7: from the highest non-chance stratum's mean, towards the next one up or down by its share right."""
    cells = np.arange(len(non_chance)), non_chance
    excess = np.where(non_chance >= 0, ratio(tally.right[cells], tally.asked[cells]), np.nan) - 0.5
    level = pool.mean_of(non_chance)
    return level + np.abs(excess) * (pool.mean_of(non_chance + np.where(excess > 0, 1, -1)) - level)
