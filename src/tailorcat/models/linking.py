"""Linking: the line, old = slope * new + intercept, between the scales of two calibrations of the same items."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import least_squares

from tailorcat.arrays import Bools, Floats
from tailorcat.models.curves import Curves

NODES = np.linspace(-4, 4, 41)
WEIGHTS = np.exp(-(NODES**2) / 2) / np.exp(-(NODES**2) / 2).sum()
"""Curves are compared over N(0, 1) on the old scale."""
STANDS_OUT = 3
"""A drifting item's gap is this many times the median gap."""


@dataclass(frozen=True)
class Line:
    slope: float
    intercept: float

    def __call__(self, new: Curves) -> Curves:
        return replace(new, a=new.a / self.slope, b=self.slope * new.b + self.intercept)


def mean_sigma(old: Curves, new: Curves) -> Line:
    """Marco (1977). NaN where the difficulties do not vary."""
    slope = float(old.b.std() / new.b.std()) if np.ptp(old.b) and np.ptp(new.b) else np.nan
    return Line(slope, float(old.b.mean() - slope * new.b.mean()))


def haebara(old: Curves, new: Curves) -> Line:
    """Haebara (1980): each item's two curves are brought as close as can be."""
    return _closest(old, new, summed=False)


def stocking_lord(old: Curves, new: Curves) -> Line:
    """Stocking and Lord (1983): the two curves of the expected total are brought as close as can be."""
    return _closest(old, new, summed=True)


def gaps(old: Curves, moved: Curves) -> Floats:
    """(items,): the root mean square difference between two chances of a right answer."""
    return np.asarray(np.linalg.norm(_differences(old, moved), axis=0))


def drifting(old: Curves, new: Curves, old_errors: Floats, new_errors: Floats, least: float) -> Bools:
    """The items that stand out from a link made on the others. Most items, and three at least, are always kept.

    The errors are (2, items): those of a and of b, 0 where not known. A change within three of them is no drift.
    """
    kept = np.ones(len(old.b), bool)

    def beyond_error(line: Line) -> Floats:
        moved = line(new)
        errors = np.hypot(old_errors, new_errors * [[1 / line.slope], [line.slope]])
        return gaps(old, moved) * (np.abs([old.a - moved.a, old.b - moved.b]) > 3 * errors).any(axis=0)

    line = haebara(old, new)
    while kept.sum() > max(3, len(kept) // 2 + 1):
        # A fiftieth at a time, so that a large bank needs no more rounds than a small one.
        ranked = np.flatnonzero(kept)[np.argsort(-beyond_error(line)[kept], kind="stable")]
        worst, others = np.split(ranked, [min(1 + len(kept) // 50, len(ranked) - len(kept) // 2 - 1)])
        line = haebara(old[others], new[others])
        usual = float(np.median(gaps(old, line(new))[others]))
        out = beyond_error(line)[worst] > max(least, STANDS_OUT * usual, 1e-6)
        if not out.any():
            break
        kept[worst[out]] = False
    return ~kept


def _differences(old: Curves, moved: Curves) -> Floats:
    at = NODES[:, None]
    return np.asarray(np.sqrt(WEIGHTS)[:, None] * (old.probability(at) - moved.probability(at)))


def _closest(old: Curves, new: Curves, *, summed: bool) -> Line:
    """Between two Rasch calibrations the slope is fixed by the model, and only the intercept is sought."""
    slope = float(np.clip(np.median(np.abs(new.a)) / max(np.median(np.abs(old.a)), 1e-3), 1e-3, 1e3))
    start = [np.median(old.b - slope * new.b), *([0.0] if np.ptp(old.a) or np.ptp(new.a) else [])]

    def line(values: Floats) -> Line:
        return Line(slope * float(np.exp(values[1:].sum())), float(values[0]))

    def residuals(values: Floats) -> Floats:
        differences = _differences(old, line(values)(new))
        return differences.sum(axis=1) if summed else differences.ravel()

    return line(least_squares(residuals, start, method="lm").x)
