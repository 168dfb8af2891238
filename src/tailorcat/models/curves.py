"""Item curves: the four-parameter logistic, on the metric D = 1."""

from dataclasses import dataclass

import numpy as np

from tailorcat.arrays import Floats, Ints
from tailorcat.bank import Bank
from tailorcat.errors import UserError, listed

OGIVE_SCALE = 1.702
"""A normal-ogive slope times this is the logistic slope of nearly the same curve."""


def logistic(z: Floats) -> Floats:
    # The clip keeps both the value and its complement above zero in float64.
    return np.asarray(1 / (1 + np.exp(-np.clip(z, -36, 36))))


@dataclass(frozen=True, eq=False)
class Curves:
    """Parameters of any one shape, usually (items,). Abilities broadcast against that shape."""

    a: Floats
    b: Floats
    c: Floats
    d: Floats

    @classmethod
    def of(cls, bank: Bank) -> "Curves":
        """The bank's own curves. Where only `b` is given, the curve is Rasch's."""
        if missing := [item.id for item in bank if item.b is None]:
            raise UserError(
                f"{bank.name} has no irt_b for {listed(missing, 3)}. Calibrate it first, or use the method selfcal."
            )
        return cls(bank.column("a", 1.0), bank.column("b"), bank.column("c", 0.0), bank.column("d", 1.0))

    def __getitem__(self, items: Ints) -> "Curves":
        return Curves(self.a[items], self.b[items], self.c[items], self.d[items])

    def probability(self, theta: Floats) -> Floats:
        return self.c + (self.d - self.c) * logistic(self.a * (theta - self.b))

    def information(self, theta: Floats) -> Floats:
        """Fisher information, P'^2 / (P (1 - P))."""
        rising, falling = logistic(self.a * (theta - self.b)), logistic(self.a * (self.b - theta))
        reach = self.d - self.c
        return (self.a * reach * rising * falling) ** 2 / ((self.c + reach * rising) * (1 - self.d + reach * falling))
