"""What is estimated, what is held, and the priors.

All work is on the cohort's own scale, where ability z is N(0, 1). `rows` is (items + 1, 3): each item's slope,
intercept and logit of c. The last row is the ruler, an item with a = 1 and b = 0 on the scale to be reported, so its
slope is the cohort's SD and its intercept the cohort's mean. Anchors are tied to the ruler and move only with it.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from tailorcat.arrays import Bools, Floats, Ints
from tailorcat.bank import Bank
from tailorcat.models.curves import logistic

Name = Literal["rasch", "2pl", "3pl"]

CENTRE = np.array([1.0, 0.0])
SPREAD = np.array([1.25, 3.0])
"""The normal priors of slope and intercept."""
THIN_SLOPE_SPREAD = 0.5
THIN_ANSWERS = 50
"""On few answers a slope strays near 0, where b has no bound. So its prior starts this tight, and relaxes to SPREAD
over about this many answers."""
UNIFORM_SLOPE_SPREAD = 0.2
"""Answers that are all alike would flatten the curve and send b far away, so their slope is held near 1."""
GUESS_ANSWERS = 20
"""The beta prior of c weighs as much as this many blind guesses."""
USUAL_GUESS = 0.2
LIMITS = np.array([40.0, 200.0, 12.0])
"""Without priors a parameter can run off to infinity. It is stopped here."""


@dataclass(frozen=True, eq=False)
class Model:
    """Every array has one entry a row, the ruler included."""

    free: Bools
    """(rows, 3): estimated item by item."""
    tied: Bools
    """(rows, 2): slopes and intercepts that move with the ruler."""
    lower: Floats
    upper: Floats
    guess: Floats
    """Where the prior of c peaks."""
    guarded: Bools
    """Whether the priors apply."""
    precision: Floats
    """(rows, 2): of the normal priors."""
    answered: Bools

    @classmethod
    def of(cls, name: Name, bank: Bank, anchors: Bools, counts: Ints, priors: bool) -> "Model":
        """`anchors` is (items,), and `counts` (items, 2) of wrong and right answers."""
        held, answered = np.append(anchors, True), np.append(counts.any(axis=1), True)
        uniform = np.append(~counts.all(axis=1), False)
        free = ~held[:, None] & np.array([name != "rasch", True, name == "3pl"])
        tied = ~free[:, :2]
        linked = (held & answered)[:-1].any()
        tied &= [linked or name == "rasch", linked]
        # Without a prior, an item that lacks right or wrong answers has no finite estimate.
        guarded = priors | uniform
        precision = np.tile(SPREAD**-2, (len(held), 1))
        precision[:-1, 0] += (THIN_SLOPE_SPREAD**-2 - SPREAD[0] ** -2) * np.exp(-counts.sum(axis=1) / THIN_ANSWERS)
        precision[uniform & answered, 0] = UNIFORM_SLOPE_SPREAD**-2
        precision *= guarded[:, None] & free[:, :2]
        lower = np.where(held, np.append(bank.column("c", 0.0), 0), 0)
        upper = np.where(held, np.append(bank.column("d", 1.0), 1), 1)
        guess = np.clip(np.nan_to_num(np.append(bank.chance, 0), nan=USUAL_GUESS), 0.02, 0.5)
        return cls(free, tied, lower, upper, guess, guarded, precision, answered)

    @property
    def width(self) -> int:
        """How many of a row's three columns matter."""
        return 3 if self.free[:, 2].any() else 2

    def loosened(self) -> "Model":
        """Without the tighter hold on some slopes, which steadies them but is no knowledge of them."""
        return replace(self, precision=np.minimum(self.precision, SPREAD**-2))

    def bounded(self, rows: Floats) -> Floats:
        return np.where(self.free, np.clip(rows, -LIMITS, LIMITS), rows)

    def runaway(self, rows: Floats) -> Bools:
        """(rows,): curves so steep or so far off that only the limits hold them."""
        return np.asarray(((np.abs(rows) > LIMITS / 2) & self.free)[:, :2].any(axis=1))

    def floor(self, rows: Floats) -> Floats:
        """(rows,): c."""
        return np.where(self.free[:, 2], logistic(rows[:, 2]), self.lower)

    def chances(self, rows: Floats, nodes: Floats) -> Floats:
        """(rows, nodes): of a right answer."""
        floor = self.floor(rows)[:, None]
        right = floor + (self.upper[:, None] - floor) * logistic(rows[:, :1] * nodes + rows[:, 1:2])
        return np.asarray(np.minimum(right, 1 - 1e-15))

    def derivatives(self, rows: Floats, nodes: Floats) -> Floats:
        """(rows, width, nodes): of the chance of a right answer."""
        floor, rising = self.floor(rows)[:, None], logistic(rows[:, :1] * nodes + rows[:, 1:2])
        steepness = (self.upper[:, None] - floor) * rising * (1 - rising)
        lifted = [floor * (1 - floor) * (1 - rising)] if self.width == 3 else []
        return np.stack([steepness * nodes, steepness, *lifted], axis=1)

    def second_derivatives(self, rows: Floats, nodes: Floats, weights: Floats) -> Floats:
        """(rows, width, width): of the chance of a right answer, summed with (rows, nodes) weights."""
        floor, rising = self.floor(rows)[:, None], logistic(rows[:, :1] * nodes + rows[:, 1:2])
        derivatives, powers = self.derivatives(rows, nodes), np.column_stack((nodes, np.ones_like(nodes)))
        summed = np.zeros((len(rows), self.width, self.width))
        summed[:, :2, :2] = (derivatives[:, :2] * (weights * (1 - 2 * rising))[:, None]) @ powers
        if self.width == 3:
            lifted = derivatives[:, 2] * weights
            summed[:, 2, :2] = summed[:, :2, 2] = -(lifted * rising) @ powers
            summed[:, 2, 2] = (lifted * (1 - 2 * floor)).sum(axis=1)
        return summed

    def log_prior(self, rows: Floats) -> Floats:
        """(rows,), up to a constant."""
        beta = self.guess * rows[:, 2] - np.logaddexp(0, rows[:, 2])
        return np.asarray(self._guesses * beta - (self.precision * (rows[:, :2] - CENTRE) ** 2).sum(axis=1) / 2)

    def prior_terms(self, rows: Floats) -> tuple[Floats, Floats]:
        """The log prior's gradient, and the diagonal of its information. Both (rows, width)."""
        floor = logistic(rows[:, 2])
        gradient = np.column_stack((self.precision * (CENTRE - rows[:, :2]), self._guesses * (self.guess - floor)))
        information = np.column_stack((self.precision, self._guesses * floor * (1 - floor)))
        return gradient[:, : self.width], information[:, : self.width]

    def ruler_prior(self, rows: Floats) -> tuple[Floats, Floats]:
        """The same, both (2,), for a stretch and a shift of the ruler: gamma(2, 1) on the SD, normal on the mean."""
        sd, mean = rows[-1, :2]
        gradient, information = np.array([[1 - sd, -mean * sd / SPREAD[1] ** 2], [1, (sd / SPREAD[1]) ** 2]])
        return gradient * self.guarded[-1], information * self.guarded[-1]

    @property
    def _guesses(self) -> Floats:
        return np.where(self.guarded & self.free[:, 2], GUESS_ANSWERS, 0.0)


def scale_moves(rows: Floats, moving: Bools) -> Floats:
    """(rows, 2, 2): how the slopes and intercepts marked in `moving` change as z is stretched, and as it is shifted."""
    return (rows[:, :1] * moving)[:, :, None] * np.eye(2)
