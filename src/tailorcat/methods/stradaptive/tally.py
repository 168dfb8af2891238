"""Weiss's (1973) "simple accounting procedure": what each person has done in each stratum."""

from dataclasses import dataclass

import numpy as np

from tailorcat.arrays import Bools, Floats, Ints
from tailorcat.methods.stradaptive.pool import Pool


def ratio(top: Floats | Ints, bottom: Floats | Ints) -> Floats:
    """NaN where there is nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.nan)


@dataclass(frozen=True, eq=False)
class Tally:
    """Each array is (persons, strata)."""

    asked: Ints
    right: Ints
    guessable: Floats
    """How many blind guessing would get right."""
    total: Floats
    """The sum of the difficulties answered right."""
    squares: Floats
    """The sum of their squares."""

    @classmethod
    def blank(cls, persons: int, strata: int) -> "Tally":
        shape = (persons, strata)
        return cls(np.zeros(shape, np.intp), np.zeros(shape, np.intp), *np.zeros((3, *shape)))

    def count(self, pool: Pool, cells: Ints, items: Ints, marks: Ints) -> None:
        """Count some answers, each in its cell: person * strata + stratum."""
        np.add.at(self.asked.ravel(), cells, 1)
        np.add.at(self.right.ravel(), cells, marks.astype(np.intp))
        np.add.at(self.guessable.ravel(), cells, pool.chance.take(items))

    def weigh(self, pool: Pool, cells: Ints, items: Ints, marks: Ints) -> None:
        """Sum the same answers' difficulties, which `mean` and `sd` need."""
        earned = pool.difficulty.take(items) * marks
        np.add.at(self.total.ravel(), cells, earned)
        np.add.at(self.squares.ravel(), cells, earned * earned)

    def __getitem__(self, rows: Ints) -> "Tally":
        return Tally(self.asked[rows], self.right[rows], self.guessable[rows], self.total[rows], self.squares[rows])

    def share(self) -> Floats:
        """(persons, strata): the share right, NaN where nothing was asked."""
        return ratio(self.right, self.asked)

    def mean(self, within: Bools) -> Floats:
        """(persons,): the mean difficulty of the right answers `within` some of each person's strata."""
        return self._average(self.total, within)

    def sd(self, within: Bools) -> Floats:
        """(persons,): their standard deviation. Weiss's variance "is a mean", so it divides by their number."""
        return np.sqrt(np.maximum(self._average(self.squares, within) - self.mean(within) ** 2, 0))

    def _average(self, sums: Floats, within: Bools) -> Floats:
        return ratio(np.einsum("ps,ps->p", sums, within), np.einsum("ps,ps->p", self.right, within))
