"""The stratified adaptive test: Weiss, D. J. (1973), Research Report 73-3, University of Minnesota."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tailorcat.arrays import Bools, Floats, Ints
from tailorcat.bank import Bank
from tailorcat.content import Question
from tailorcat.methods.base import Batch, Method, State
from tailorcat.methods.plan import Design
from tailorcat.methods.stradaptive import record
from tailorcat.methods.stradaptive.branching import Branching, next_items, used_up
from tailorcat.methods.stradaptive.entry import Entry
from tailorcat.methods.stradaptive.neighbours import local_discrimination
from tailorcat.methods.stradaptive.pool import build_pool, discriminations, pool_notes
from tailorcat.methods.stradaptive.scores import Records, mean_difficulty_right, ten_scores
from tailorcat.methods.stradaptive.settings import StradaptiveSettings
from tailorcat.methods.stradaptive.tally import Tally
from tailorcat.methods.stradaptive.termination import ROUNDING, Bounds, at_chance, own_level
from tailorcat.models.classical import difficulties, with_classical_statistics
from tailorcat.responses import Answers
from tailorcat.results import Scores, Stop, Table

SCORED_AT_ONCE = 2048
"""Persons. Their answers then fit in the processor's cache, and memory does not grow with the cohort."""


@dataclass
class Walk(State):
    """Where each examinee is in the pool."""

    last: Ints
    """The stratum of their last answer; -1 before the first."""
    target: Ints
    """The stratum that the branch leads to, kept within the pool."""
    at_ceiling: Bools
    tally: Tally
    """By seat: like the batch's cells, it is too large to shrink each time someone finishes."""

    def keep(self, rows: Ints) -> "Walk":
        return Walk(self.last.take(rows), self.target.take(rows), self.at_ceiling.take(rows), self.tally)


class Stradaptive(Method[StradaptiveSettings, Walk]):
    def __init__(self, bank: Bank, design: Design, settings: StradaptiveSettings) -> None:
        super().__init__(bank, design, settings)
        self.pool = build_pool(bank, settings)
        self.entry = Entry(self.pool, settings)
        self.branching = Branching(bank, settings)
        self.notes += pool_notes(bank, settings, self.pool)

    @classmethod
    def needs_pretest(cls, bank: Bank, settings: StradaptiveSettings) -> bool:
        return bool(
            (difficulties(bank) is None and not bank.has("stratum"))
            or (settings.min_discrimination is not None and np.isnan(discriminations(bank)).any())
            or (settings.local_after is not None and np.isnan(bank.column("local_discrimination")).all())
        )

    @classmethod
    def pretest(cls, bank: Bank, answers: Answers) -> Bank:
        bank = with_classical_statistics(bank, answers)
        return bank.with_columns(local_discrimination=local_discrimination(answers, bank.column("p_value")))

    def entry_question(self) -> Question | None:
        return self.entry.question

    def batch_size(self, tested: int, waiting: int) -> int:
        # A batch runs until its longest test ends, at several times the median, so large ones waste fewer rounds.
        return min(2**15, 2**24 // len(self.bank), 2**19 // len(self.pool))

    def start(self, batch: Batch) -> Walk:
        tally = Tally.blank(len(batch.cells), len(self.pool))
        return Walk(np.full(len(batch), -1), self.entry.strata(batch.prior), np.zeros(len(batch), bool), tally)

    def record(self, state: Walk, batch: Batch, items: Ints, marks: Ints, options: Ints) -> None:
        state.last = self.pool.stratum.take(items)
        target = state.last + self.branching.move(batch.steps, items, marks, options)
        state.target = np.minimum(np.maximum(target, 0), len(self.pool) - 1)
        tally, cells = state.tally, batch.seats * len(self.pool) + state.last
        tally.count(self.pool, cells, items, marks)
        if self.settings.target_consistency is not None:
            tally.weigh(self.pool, cells, items, marks)
        counts = tally.asked.take(cells), tally.right.take(cells), tally.guessable.take(cells)
        state.at_ceiling |= at_chance(*counts, self.settings)

    def stop(self, state: Walk, batch: Batch) -> Ints:
        reasons = np.zeros(len(batch), np.int8)
        at_top = np.flatnonzero(state.last == len(self.pool) - 1)
        if len(at_top):
            reasons[at_top[used_up(self.pool, batch, at_top, state.last[at_top])]] = Stop.TOP_USED_UP
        found = np.flatnonzero(state.at_ceiling)
        reasons[found] = Stop.CEILING
        if self.settings.target_consistency is not None and len(found):
            tally = state.tally[batch.seats[found]]
            bounds = Bounds.of(tally, self.settings)
            level = own_level(self.pool, tally, bounds)
            reasons[found[(level >= 0) & ~used_up(self.pool, batch, found, np.maximum(level, 0))]] = Stop.UNFINISHED
            reasons[found[tally.sd(bounds.between) <= self.settings.target_consistency + ROUNDING]] = Stop.CONSISTENT
        return reasons

    def choose(self, state: Walk, batch: Batch) -> Ints:
        target = state.target
        if state.at_ceiling.any():
            tally, target = state.tally[batch.seats[state.at_ceiling]], target.copy()
            target[state.at_ceiling] = own_level(self.pool, tally, Bounds.of(tally, self.settings))
        return next_items(self.pool, batch, target, state.tally.asked, state.last)

    def score(self, answers: Answers, prior: Floats) -> Scores:
        return Scores(
            "mean difficulty of the items answered right (Weiss's score 8)",
            _in_blocks(answers, lambda block: mean_difficulty_right(block, self.pool)),
            details=lambda: self._fields(self.records(answers)),
            overall=lambda: {"pool": record.pool_rows(self.pool)},
            sections=lambda: [record.pool_table(self.pool)],
            sheet=lambda person: self._sheet(self.records(answers.block(person, person + 1))),
        )

    def records(self, answers: Answers) -> Records:
        return Records.of(answers, self.pool, self.settings)

    def ten_scores(self, answers: Answers) -> Floats:
        """(persons, 10): Weiss's scores without the rest of the details, for large cohorts."""
        return _in_blocks(answers, lambda block: ten_scores(self.records(block), self.branching))

    def _fields(self, records: Records) -> dict[str, Any]:
        return record.fields(records, ten_scores(records, self.branching), self.settings)

    def _sheet(self, records: Records) -> list[Table | str]:
        person = {name: values[0] for name, values in self._fields(records).items()}
        return [
            record.accounting_table(records),
            record.path_table(records),
            record.scores_table(person["scores"]),
            record.consistency_table(person),
        ]


def _in_blocks(answers: Answers, score: Callable[[Answers], Floats]) -> Floats:
    starts = range(0, max(answers.n_persons, 1), SCORED_AT_ONCE)
    return np.concatenate([score(answers.block(start, start + SCORED_AT_ONCE)) for start in starts])
