"""A snapshot of what is known of the items: all that choosing and stopping need, whatever the size of the cohort."""

from dataclasses import dataclass, fields
from functools import cached_property
from io import BytesIO

import numpy as np

from tailorcat.arrays import Floats, Ints
from tailorcat.models.grid import log_table
from tailorcat.models.joint.evidence import INTERCEPT, SLOPE
from tailorcat.models.joint.fit import Fit
from tailorcat.models.joint.hierarchy import Hierarchy
from tailorcat.models.joint.prediction import Forecaster
from tailorcat.models.joint.propagation import flattened_curve, guessing

STANDARD = np.linspace(-4.4, 4.4, 45)
"""The grid of abilities, in the cohort's SDs from its mean."""


@dataclass(frozen=True, eq=False)
class Knowledge:
    items: Hierarchy
    grid: Floats
    answers: Ints
    """(items,): the answers behind it, inherited ones included."""
    planned: float
    """How many answers the cohort will soon have given, which sizes the working set."""

    @classmethod
    def of(cls, fit: Fit, planned: float) -> "Knowledge":
        return cls(fit.items, fit.cohort.mean + fit.cohort.sd * STANDARD, fit.evidence.answers, planned)

    def to_bytes(self) -> bytes:
        file = BytesIO()
        np.savez(file, grid=self.grid, answers=self.answers, planned=self.planned, **vars(self.items))
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Knowledge":
        with np.load(BytesIO(data)) as stored:
            items = Hierarchy(*(stored[each.name] for each in fields(Hierarchy)))
            return cls(items, stored["grid"], stored["answers"], float(stored["planned"]))

    @cached_property
    def chance(self) -> Floats:
        """(items, nodes): of a right answer, flattened by what is not known of the item."""
        mean, upper = self.items.mean.T[:, :, None], self.items.upper[:, None]
        curve, _ = flattened_curve(self.grid, mean, self.items.covariance.transpose(1, 2, 0)[..., None])
        c = guessing(mean, upper)
        return np.where(self.items.counts[:, None], c + (upper - c) * curve, 0.5)

    @cached_property
    def log_table(self) -> Floats:
        return log_table(self.chance)

    @cached_property
    def uncertainty(self) -> Floats:
        """(items,): roughly the SD of the logarithm of each item's worth, which depends more on slope than on place."""
        covariance, slope = self.items.covariance, np.maximum(self.items.mean[:, SLOPE], 0.1)
        found = np.sqrt(covariance[:, SLOPE, SLOPE] / slope**2 + 0.03 * covariance[:, INTERCEPT, INTERCEPT])
        # Parameters that were given as fixed are left with a trace of variance, which would break their ties.
        return np.where(found > 0.01, np.minimum(found, 1), 0)

    @cached_property
    def forecaster(self) -> Forecaster:
        return Forecaster(self.items, self.grid)
