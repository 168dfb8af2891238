"""Testing with no memory between steps, for a server: each step starts from one person's logged answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Any

import numpy as np

from tailorcat.arrays import Bools, Ints
from tailorcat.bank import Bank
from tailorcat.draws import person_keys
from tailorcat.methods.base import Method
from tailorcat.methods.log import Log
from tailorcat.methods.plan import Plan
from tailorcat.responses import Answers
from tailorcat.results import Stop
from tailorcat.sitting.group import Group


@dataclass(frozen=True)
class Exposure:
    """What a cap on exposure needs to know: (items,) showings, among this many people."""

    shown: Ints
    persons: int


def snapshot_of(method: Method[Any, Any], log: Log, persons: Sequence[int]) -> bytes | None:
    """What a Chooser needs of the cohort. `persons` numbers the rows of the log."""
    if not method.needs_cohort:
        return method.snapshot(log)
    answers, file = log.answers(), BytesIO()
    np.savez(file, persons=persons, offsets=answers.offsets, items=answers.items, marks=answers.marks)
    return file.getvalue()


class Chooser:
    """Use it from one thread at a time."""

    def __init__(self, bank: Bank, plan: Plan) -> None:
        self.method = plan.build(bank)
        self._others: tuple[Ints, Answers] | None = None
        self.adopt(None)
        passages: dict[object, int] = {None: -1}
        texts = (item.question and item.question.passage for item in bank)
        self._passage = np.array([passages.setdefault(text, len(passages)) for text in texts])

    def adopt(self, snapshot: bytes | None) -> None:
        if not self.method.needs_cohort:
            self.method.adopt(snapshot)
        elif snapshot:
            with np.load(BytesIO(snapshot)) as stored:
                marks = stored["marks"]
                answers = Answers(stored["offsets"], stored["items"], marks, marks, len(self.method.bank))
                self._others = stored["persons"], answers

    def next(
        self,
        person: int,
        prior: float | None,
        steps: Sequence[tuple[int, int, int]],
        exposure: Exposure | None = None,
        seen: Sequence[int] = (),
    ) -> int | Stop:
        """The place of the next item, or why there is none. Each step is an item, a mark and an option.

        Once a passage has been shown, its other questions follow before any else. Items `seen` before come last.
        """

        def among(available: Bools) -> int | Stop:
            keys = person_keys(self.method.design.seed, np.array([person], np.uint64))
            known = np.array([np.nan if prior is None else prior], float)
            group = Group(self.method, self._log_without(person, exposure), keys, known, available[None])
            if seen:
                group.hold_back(seen)
            group.resume(steps)
            items = group.next_items()
            return int(items[0]) if len(items) else Stop(group.stops[0])

        found = among(np.ones(len(self._passage), bool))
        passage = self._passage[steps[-1][0]] if steps else -1
        if isinstance(found, Stop) or passage in (-1, self._passage[found]):
            return found
        together = among(self._passage == passage)
        return found if isinstance(together, Stop) else together

    def _log_without(self, person: int, exposure: Exposure | None) -> Log:
        if self._others is not None:
            return Log.of(self._others[1].take(np.flatnonzero(self._others[0] != person)))
        log = Log(len(self._passage))
        if exposure is not None:
            log.on_show, log.n_persons = exposure.shown, max(exposure.persons - 1, 0)
        return log
