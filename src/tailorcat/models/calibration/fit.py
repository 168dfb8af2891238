"""Marginal maximum likelihood by accelerated EM, on a grid that grows as fine as the test is sharp."""

from dataclasses import dataclass, replace

import numpy as np

from tailorcat.arrays import Bools, Floats, Ints
from tailorcat.bank import Bank
from tailorcat.models.calibration.acceleration import Anderson
from tailorcat.models.calibration.expectation import FINEST, Cohort, Expected, nodes_of
from tailorcat.models.calibration.maximisation import maximise
from tailorcat.models.calibration.model import Model, Name
from tailorcat.models.curves import Curves
from tailorcat.responses import Answers

TOLERANCE = 0.01
"""The fit has converged when no parameter is due to move by more than this many standard errors."""
_FLATTEST = 1e-3


@dataclass(frozen=True, eq=False)
class Fit:
    bank: Bank
    anchors: Bools
    counts: Ints
    """(items, 2): wrong and right answers."""
    model: Model
    cohort: Cohort
    rows: Floats
    nodes: Floats
    expected: Expected
    iterations: int
    settled: bool

    @property
    def mean(self) -> float:
        return float(self.rows[-1, 1])

    @property
    def sd(self) -> float:
        return float(self.rows[-1, 0])

    @property
    def runaway(self) -> Bools:
        """(items,): those with no finite estimate."""
        return self.model.runaway(self.rows)[:-1]

    @property
    def converged(self) -> bool:
        return self.settled and not self.runaway.any()

    def curves(self) -> Curves:
        """On the anchors' scale, if there are any."""
        slope = np.where(self.model.free[:-1, 0], self.rows[:-1, 0] / self.sd, 1.0)
        a = np.copysign(np.maximum(np.abs(slope), _FLATTEST), slope)
        b = self.mean - self.rows[:-1, 1] / a
        a, b = np.where(self.anchors, [self.bank.column("a", 1.0), self.bank.column("b")], [a, b])
        return Curves(a, b, self.model.floor(self.rows)[:-1], self.model.upper[:-1])

    def estimated_bank(self, errors: Floats | None = None) -> Bank:
        """The bank with its new parameters, and their (3, items) standard errors. Anchors are left as they were."""
        curves = self.curves()
        se_a, se_b, se_c = np.full(3, np.nan) if errors is None else errors
        c = curves.c if self.model.width == 3 else np.nan
        fitted = self.bank.with_columns(
            a=curves.a, b=curves.b, c=c, d=np.nan, se_a=se_a, se_b=se_b, se_c=se_c, answers=self.counts.sum(axis=1)
        )
        pairs = zip(self.anchors, self.bank, fitted, strict=True)
        return replace(fitted, items=tuple(old if held else replace(new, evidence=()) for held, old, new in pairs))


def calibrated_bank(bank: Bank, answers: Answers) -> Bank:
    """The bank with every item's 2PL curve estimated afresh, at the default priors."""
    return fit(bank, answers).estimated_bank()


def fit(
    bank: Bank,
    answers: Answers,
    name: Name = "2pl",
    *,
    anchored: bool = False,
    priors: bool = True,
    most_iterations: int = 500,
) -> Fit:
    """With `anchored`, the items that already have a `b` keep their curves."""
    if not answers.lengths.all() and answers.lengths.any():
        answers = answers.take(np.flatnonzero(answers.lengths))
    anchors = ~np.isnan(bank.column("b")) & anchored
    cohort = Cohort(answers)
    model = Model.of(name, bank, anchors, cohort.counts, priors)
    rows = _start(model, bank, anchors, cohort.counts)
    return Fit(bank, anchors, cohort.counts, model, cohort, *_iterate(model, cohort, rows, most_iterations))


def _start(model: Model, bank: Bank, anchors: Bools, counts: Ints) -> Floats:
    rows = np.column_stack(
        (np.ones_like(model.guess), np.zeros_like(model.guess), np.log(model.guess / (1 - model.guess)))
    )
    share = (counts[:, 1] + 0.5) / (counts.sum(axis=1) + 1)
    floor = model.floor(rows)[:-1] * model.answered[:-1]
    share = np.maximum((share - floor) / (1 - floor), share / 4)
    rows[:-1, 1] = 1.2 * np.log(share / (1 - share))  # Averaging over abilities flattens a curve by about this much.
    a = bank.column("a", 1.0)
    rows[:-1, :2][anchors] = np.column_stack((a, -a * bank.column("b")))[anchors]
    return rows


def _iterate(model: Model, cohort: Cohort, rows: Floats, most: int) -> tuple[Floats, Floats, Expected, int, bool]:
    nodes = nodes_of(min(0.5, 2 / np.sqrt(1 + cohort.answers.lengths.max())))
    anderson, retreat, least = Anderson(), None, np.full(2, -np.inf)
    for iteration in range(1, most + 1):
        expected = cohort.expect(model.chances(rows, nodes), nodes)
        merits = expected.log_likelihood + np.array([0, model.log_prior(rows).sum()])
        state = rows, nodes, expected, iteration
        # The scale follows the likelihood and the items the posterior, so a leap has failed only if both fell.
        if retreat is not None and (merits < least).all():
            rows, retreat = retreat, None
            anderson.forget()
            continue
        image, weights = maximise(model, rows, nodes, expected)
        if len(finer := _refined(nodes, rows[model.answered, 0], expected)) > len(nodes):
            rows, nodes, retreat = image, finer, None
            anderson.forget()
            continue
        lost = model.runaway(rows)
        weights[lost] = 0
        leap = model.bounded(np.where(lost[:, None], image, anderson.extrapolate(rows, image, weights)))
        if (np.abs(np.array([image, leap]) - rows) * weights).max() < TOLERANCE:
            return *state, True
        rows, retreat, least = leap if leap[-1, 0] > 0 else image, image, merits - 0.05
    return *state, False


def _refined(nodes: Floats, slopes: Floats, expected: Expected) -> Floats:
    """Nodes close enough for the narrowest posterior and the steepest item.

    With spacing h, the trapezoid rule errs by about 2 exp(-2 pi^2 s^2 / h^2) on a normal curve of SD s, and by
    exp(-2 pi^2 / (a h)) on a logistic one. Both are kept to a few parts in 10,000 for the worst person.
    """
    spacing = nodes[1] - nodes[0]
    needed = min(1.5 * np.sqrt(expected.variances.min()), 2 / np.abs(slopes).max())
    return nodes if spacing <= max(needed, FINEST) else nodes_of(max(0.85 * needed, spacing / 2))
