"""One person's percent after each of their answers, by what is known of the items in the end."""

import numpy as np

from tailorcat.arrays import Ints
from tailorcat.grading import Percent
from tailorcat.models.grid import log_table, normalised
from tailorcat.models.joint.evidence import SLOPE
from tailorcat.models.joint.final import GRID
from tailorcat.models.joint.fit import Fit
from tailorcat.models.joint.prediction import TAIL, Forecaster
from tailorcat.responses import Answers, offsets_of


def running_percent(fit: Fit, items: Ints, marks: Ints) -> Percent:
    """(answers + 1,): before any answer, and then after each."""
    forecaster = Forecaster(fit.items, fit.cohort.footing + fit.cohort.sd * GRID)
    counts = (fit.items.counts * (fit.items.mean[:, SLOPE] > 0))[items]
    evidence = counts[:, None] * log_table(forecaster.chance[items])[2 * np.arange(len(items)) + marks]
    weights = normalised(np.vstack((-(GRID**2) / 2, evidence)).cumsum(axis=0))
    steps = np.tril_indices(len(items))[1]
    so_far = Answers(
        offsets_of(np.arange(len(items) + 1)), items[steps], marks[steps], marks[steps], len(fit.items.mean)
    )
    forecast = forecaster.forecast(so_far, weights)
    found = forecast.expected, forecast.quantile(TAIL), forecast.quantile(1 - TAIL)
    return Percent(*(100 * count / forecast.size for count in found))
