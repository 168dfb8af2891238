"""What one replication adds to each measure.

A tally is (sums, bands): sums that add up over replications, in each band of ability, or in one column for a figure of
the whole cohort. Most are a total and a count. `estimates` turns them into measures.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from tailorcat.arrays import Bools, Floats
from tailorcat.lab.decisions import misjudged
from tailorcat.lab.studies.settings import Reading
from tailorcat.lab.studies.sources import ReplayedScene, SimulatedScene
from tailorcat.lab.studies.trial import Trial
from tailorcat.models.agreement import lowest_if_undefined, pearson, spearman
from tailorcat.responses import NOT_GIVEN

Tallies = dict[str, Floats]
ROUNDING = 1e-6
"""In percent: an interval that ends at 57 holds 57 of 100, whatever the floats say."""


@dataclass(frozen=True)
class View:
    """A trial, as one reading takes it."""

    trial: Trial
    reading: Reading
    cut: float | None

    @property
    def truth(self) -> Floats:
        return self.trial.scene.truth

    @cached_property
    def raw(self) -> Floats:
        return self.trial.values(self.reading.score)

    @cached_property
    def score(self) -> Floats:
        return lowest_if_undefined(self.raw)

    @cached_property
    def error(self) -> Floats:
        if isinstance(self.trial.scene, ReplayedScene):
            return self.trial.percent.estimate - self.truth
        if self.reading.scale == "own":
            return self.score - self.truth
        if not np.ptp(self.truth):
            return np.full(len(self.truth), np.nan)
        stretch = self.truth.std() / self.score.std() if np.ptp(self.score) else 0.0
        return np.asarray((self.score - self.score.mean()) * stretch + self.truth.mean() - self.truth)

    def sums(self, *columns: Floats | Bools) -> Floats:
        """Each column's total and then the count, by band, over the people for whom the first is defined."""
        scene, defined = self.trial.scene, np.isfinite(columns[0])
        weights = [*(each[defined].astype(float) for each in columns), None]
        return np.array([np.bincount(scene.bands[defined], each, len(scene.levels)) for each in weights], float)


def _once(value: float) -> Floats:
    return np.array([[value], [1.0]]) if np.isfinite(value) else np.zeros((2, 1))


def _where_defined(x: Floats, y: Floats) -> Floats:
    both = np.isfinite(x) & np.isfinite(y)
    return _once(pearson(x[both], y[both]))


def validity(view: View) -> Tallies:
    from scipy.stats import kendalltau

    score, truth, scene = view.score, view.truth, view.trial.scene
    r = pearson(score, truth)
    found = {"r": _once(r)}
    if isinstance(scene, ReplayedScene):
        # An adaptive test leaves the able their easy items, so a plain share right of the rest would echo the score.
        left = (scene.marks != NOT_GIVEN) & (view.trial.answers.matrix() == NOT_GIVEN)
        surplus = (left & (scene.marks == 1)).sum(axis=1) - np.einsum("pi,i->p", left, scene.easiness)
        found["r_unasked"] = _where_defined(score, surplus / np.where(left.any(axis=1), left.sum(axis=1), np.nan))
    return found | {
        "tau": _once(r if np.isnan(r) else kendalltau(score, truth).statistic),
        "spearman": _once(spearman(score, truth)),
        "undefined": view.sums(np.isnan(view.raw)),
        "r_defined": _where_defined(view.raw, truth),
    }


def error(view: View) -> Tallies:
    found = {"error": view.sums(view.error, view.error**2)}
    if view.reading.scale == "own" and view.reading.score == "score":
        found["stated_se"] = view.sums(view.trial.values("se") ** 2)
    return found


def information(view: View) -> Tallies:
    """Totals, then squares and products about each band's own means, then their degrees of freedom."""
    totals, bands = view.sums(view.score, view.truth), view.trial.scene.bands
    score, truth = np.stack((view.score, view.truth)) - (totals[:2] / np.maximum(totals[2], 1))[:, bands]
    squares = view.sums(score**2, score * truth, truth**2)
    return {"information": np.vstack((totals, squares[:3], np.maximum(totals[2] - 1, 0)))}


def coverage(view: View) -> Tallies:
    percent, whole = view.trial.percent, view.trial.scene.whole_percent
    return {
        "coverage": view.sums((percent.low - ROUNDING <= whole) & (whole <= percent.high + ROUNDING)),
        "interval_width": view.sums(percent.high - percent.low),
        "percent_bias": view.sums(percent.estimate - whole),
        "percent_rmse": view.sums((percent.estimate - whole) ** 2),
    }


def length(view: View) -> Tallies:
    lengths = view.trial.values("length")
    return {
        "length": view.sums(lengths),
        "median_length": _once(float(np.median(lengths))),
        "max_length": _once(lengths.max()),
    }


def exposure(view: View) -> Tallies:
    answers = view.trial.answers
    uses, persons = answers.tally().sum(axis=1).astype(float), answers.n_persons
    return {
        "max_exposure": _once(uses.max() / persons),
        "bank_used": _once(np.count_nonzero(uses) / len(uses)),
        "overlap": np.array([[(uses * (uses - 1)).sum()], [(persons - 1) * uses.sum()]]),
    }


def classification(view: View) -> Tallies:
    assert view.cut is not None
    errors = misjudged(view.cut, view.trial.percent.estimate, view.trial.scene.whole_percent)
    right = np.fmax(*errors.values()) == 0
    return {"accuracy": view.sums(right)} | {name: view.sums(each) for name, each in errors.items()}


def worth(view: View) -> Tallies:
    """Not by band: a column for each length of random form."""
    forms, r = view.trial.scene.forms, pearson(view.score, view.truth)
    own = np.outer([r, view.trial.answers.lengths.mean(), 1], np.ones(forms.shape[1]))
    return {"worth": np.zeros((5, forms.shape[1])) if np.isnan(r) else np.vstack((forms, own))}


def retest(view: View) -> Tallies:
    again = lowest_if_undefined(view.trial.retest.values(view.reading.score))
    return {"retest_r": _once(pearson(view.score, again))}


def _detail(view: View, name: str) -> Tallies:
    values, size = view.trial.values(name), np.abs(view.error)
    defined = np.isfinite(values)
    middle = np.median(values[defined]) if defined.any() else np.nan
    return {
        "detail_r": _where_defined(values, size),
        "rmse_low_detail": view.sums(np.where(values <= middle, size**2, np.nan)),
        "rmse_high_detail": view.sums(np.where(values > middle, size**2, np.nan)),
        "detail_defined": view.sums(defined),
    }


GROUPS: dict[str, Callable[[View], Tallies]] = {
    each.__name__: each
    for each in (validity, error, information, coverage, length, exposure, classification, worth, retest)
}
"""What `measures` can ask for."""
SIMULATED_ONLY = ("information", "retest")


def tallies_of(trial: Trial, reading: Reading, groups: Iterable[str], cut: float | None) -> Tallies:
    view = View(trial, reading, cut)
    found = {name: tally for group in groups for name, tally in GROUPS[group](view).items()}
    return found | (_detail(view, reading.detail) if reading.detail else {})


def scale_of(reading: Reading, scores_theta: bool, scene: SimulatedScene) -> Literal["own", "equated"]:
    own = reading.score == "eap" or (reading.score == "score" and scores_theta and scene.on_scale)
    return reading.scale or ("own" if own else "equated")
