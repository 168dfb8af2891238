"""The joint order of persons and items that a set of answers implies. `steps` gives the shapes."""

from collections.abc import Sequence

import numpy as np

from tailorcat.arrays import Floats, Ints
from tailorcat.methods.tailor import steps
from tailorcat.methods.tailor.settings import TailorSettings
from tailorcat.methods.tailor.significance import Rule
from tailorcat.responses import Answers

SPARE_ROWS = 64
"""Rows are added this many at a time. An empty row neither wins nor loses, so it changes nothing."""


class JointOrder:
    """Item dominance, and the responses that it implies. `tested` is the Appendix's n."""

    def __init__(self, right: Floats, wrong: Floats, tested: int, settings: TailorSettings) -> None:
        self._rule, self._second_order = Rule(settings.alpha, settings.p_zero), settings.second_order
        self._right, self._wrong = right, wrong
        self._counts = steps.integer_item_dominance(right, wrong)._replace(length=tested)
        self._direct = steps.item_dominance(self._counts, self._rule)
        self.harder = self._extended()
        self.known_right, self.known_wrong = steps.implied_responses(right, wrong, self.harder, self._rule)

    def net_wins(self, persons: Ints) -> tuple[Floats, Floats]:
        """Those of `persons`, and of every item."""
        return steps.net_wins(self.known_right, self.known_wrong, self.harder, self._rule, persons)

    def revise(self, n_persons: int, answers: Sequence[tuple[int, int, int]]) -> None:
        """Take in a few more answers, each a person, an item and a mark, with just the result of starting again."""
        if (missing := n_persons - len(self._right)) > 0:
            self._right, self._wrong, self.known_right, self.known_wrong = (
                np.pad(matrix, ((0, missing + SPARE_ROWS), (0, 0)))
                for matrix in (self._right, self._wrong, self.known_right, self.known_wrong)
            )
        if not answers:
            return
        for answer in answers:
            self._count(*answer)
        self._reorder_items()
        rows = sorted({person for person, _, _ in answers})
        self.known_right[rows], self.known_wrong[rows] = steps.implied_responses(
            self._right[rows], self._wrong[rows], self.harder, self._rule
        )

    def _extended(self) -> Floats:
        return steps.second_order_dominance(self._direct, self._rule) if self._second_order else self._direct

    def _count(self, person: int, item: int, mark: int) -> None:
        right, wrong = self._right[person], self._wrong[person]
        if not (right.any() or wrong.any()):
            self._counts = self._counts._replace(length=self._counts.length + 1)
        if mark:
            self._counts.counts[:, item] += wrong
            self._counts.column_ones[item] += 1
            right[item] = 1
        else:
            self._counts.counts[item] += right
            self._counts.row_ones[item] += 1
            wrong[item] = 1

    def _reorder_items(self) -> None:
        """What is implied of an item depends only on its own row and column of N*, and few of those change."""
        before, self._direct = self._direct, steps.item_dominance(self._counts, self._rule)
        if np.array_equal(before, self._direct):
            return
        before, self.harder = self.harder, self._extended()
        changed = before != self.harder
        moved = np.flatnonzero(changed.any(axis=0) | changed.any(axis=1))
        if len(moved):
            self.known_right[:, moved], self.known_wrong[:, moved] = steps.implied_responses(
                self._right, self._wrong, self.harder, self._rule, moved
            )


class SwappedOrder:
    """The same with the roles exchanged: an item "passes" the persons who get it wrong."""

    def __init__(self, right: Floats, wrong: Floats, tested: Ints, settings: TailorSettings) -> None:
        self._tested = tested
        self._mirror = JointOrder(wrong[tested].T.copy(), right[tested].T.copy(), right.shape[1], settings)
        self.known_right, self.known_wrong = np.zeros_like(right), np.zeros_like(wrong)
        self.known_right[tested], self.known_wrong[tested] = self._mirror.known_wrong.T, self._mirror.known_right.T

    def net_wins(self, persons: Ints) -> tuple[Floats, Floats]:
        everyone = np.zeros(len(self.known_right))
        items, everyone[self._tested] = self._mirror.net_wins(np.arange(self.known_right.shape[1]))
        return everyone[persons], items


def joint_order(answers: Answers, settings: TailorSettings) -> JointOrder | SwappedOrder:
    """The order from these answers alone. People who have answered nothing count for nothing."""
    marks, tested = answers.matrix(), np.flatnonzero(answers.lengths)
    right, wrong = (marks == 1).astype(np.float32), (marks == 0).astype(np.float32)
    if settings.swap:
        return SwappedOrder(right, wrong, tested, settings)
    return JointOrder(right, wrong, len(tested), settings)
