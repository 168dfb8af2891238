"""What answers say about items, apart from any prior: the part of a fit that a later cohort can add to."""

from dataclasses import dataclass

import numpy as np

from tailorcat.arrays import Bools, Floats, Ints
from tailorcat.bank import Bank, Item

SLOPE, INTERCEPT, GUESS = range(3)
FIXED = 1e7
"""The precision of a parameter that is given without a standard error."""
UPPER = np.triu_indices(3)
STORED = 11
"""The numbers that `Evidence.stored` gives. Any after them name the response files that went into it (sources.py)."""


def logit_guess(c: Floats) -> Floats:
    c = np.clip(c, 1e-6, 0.99)
    return np.log(c / (1 - c))


@dataclass(frozen=True, eq=False)
class Evidence:
    """A likelihood exp(shift . x - x' precision x / 2) for each item's vector x.

    precision is (items, 3, 3), shift (items, 3), and answers (items,) counts the answers behind them.
    """

    precision: Floats
    shift: Floats
    answers: Ints

    @classmethod
    def of(cls, bank: Bank) -> "Evidence":
        """What an earlier cohort left in the bank, or else its calibrated parameters, or else nothing."""
        precision, shift = np.zeros((len(bank), 3, 3)), np.zeros((len(bank), 3))
        kept = np.array([is_inherited(item) for item in bank], bool)
        if kept.any():
            stored = cls.unpacked(np.array([(*item.evidence[:9], 0) for item in bank if is_inherited(item)]))
            precision[kept], shift[kept] = stored.precision, stored.shift
        given = calibrated(bank)
        if given.any():
            a, b, c = bank.column("a", 1.0)[given], bank.column("b")[given], bank.column("c", 0.0)[given]
            errors = np.stack([bank.column(name, 0.0)[given] for name in ("se_a", "se_b", "se_c")], axis=1)
            errors[:, GUESS] /= np.maximum(c * (1 - c), 1e-3)
            # Errors of (a, b) are taken as independent; slope * b + intercept is what se_b measures, times the slope.
            errors[:, INTERCEPT] *= np.abs(a)
            rows = np.tile(np.eye(3), (len(a), 1, 1))
            rows[:, INTERCEPT, SLOPE] = b
            precision[given] = np.einsum("jki,jk,jkl->jil", rows, 1 / (errors**2 + 1 / FIXED), rows)
            shift[given] = np.einsum("jil,jl->ji", precision[given], np.stack((a, -a * b, logit_guess(c)), axis=1))
        return cls(precision, shift, bank.column("answers", 0).astype(np.int64))

    @classmethod
    def unpacked(cls, rows: Floats) -> "Evidence":
        return cls(rows[:, [[0, 1, 2], [1, 3, 4], [2, 4, 5]]], rows[:, 6:9], rows[:, 9].astype(np.int64))

    def packed(self) -> Floats:
        """(items, 10): the precision's upper triangle, the shift, and the answers."""
        return np.column_stack((self.precision[:, *UPPER], self.shift, self.answers))

    def __add__(self, other: "Evidence") -> "Evidence":
        return Evidence(self.precision + other.precision, self.shift + other.shift, self.answers + other.answers)

    @property
    def known(self) -> Bools:
        """(items,): those of which anything is known."""
        return np.asarray(self.precision[:, INTERCEPT, INTERCEPT] > 0)

    @property
    def fixed(self) -> Bools:
        """(items,): the anchors, whose parameters were given without errors."""
        return np.asarray(self.precision[:, INTERCEPT, INTERCEPT] > FIXED / 2)

    def stored(self, a: Floats, b: Floats) -> list[tuple[float, ...]]:
        """How `Item.evidence` starts: the first nine numbers of `packed`, then the a and b saved with them."""
        return list(map(tuple, np.column_stack((self.packed()[:, :9], a, b)).tolist()))


def is_inherited(item: Item) -> bool:
    """Whether the item's evidence stands. Parameters that were changed since it was saved take its place."""
    if len(item.evidence) < STORED:
        return False
    saved = zip((item.a, item.b), item.evidence[9:STORED], strict=True)
    return all(now is None or abs(now - then) <= 0.006 for now, then in saved)


def calibrated(bank: Bank) -> Bools:
    """(items,): those whose parameters come from outside."""
    return np.array([item.b is not None and not is_inherited(item) for item in bank], bool)
