"""The item curves that an analysis reports, by the fit that suits the answers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from tailorcat.arrays import Bools, Floats
from tailorcat.bank import Bank
from tailorcat.models.calibration.fit import Fit, fit
from tailorcat.models.calibration.model import Name
from tailorcat.models.calibration.uncertainty import standard_errors
from tailorcat.models.curves import Curves
from tailorcat.models.joint.evidence import Evidence
from tailorcat.models.joint.final import FinalFit
from tailorcat.models.joint.sources import counted_in
from tailorcat.responses import Responses

PLENTY = 100
"""If a quarter of the items have fewer answers than this, the items borrow strength from one another."""
_GRID = np.linspace(-5, 5, 81)


@dataclass(frozen=True, eq=False)
class Estimates:
    """On the scale where these people are N(0, 1). Arrays are (items,) unless they say otherwise."""

    model: str
    curves: Curves
    errors: Callable[[], Floats]
    """(3, items), of a, b and c. They can cost more than the fit."""
    expected: Floats
    """The share of the whole group that would get each item right."""
    ability: Floats
    ability_se: Floats
    """(persons with answers,)"""
    earlier: Floats
    """How many other answers the curve rests on; infinite where the bank gives parameters without saying."""
    held: Bools
    """The curve is the bank's, and these answers did not move it."""
    reversed_key: Floats
    converged: bool


def estimate(responses: Responses, bank: Bank, model: Name | Literal["auto"] = "auto") -> Estimates:
    answers = responses.answers
    counts = answers.tally().sum(axis=1)
    if not counts.any():
        return _joint(responses, bank)
    if model != "auto":
        return _marginal(model, fit(bank, answers, model))
    if np.quantile(counts, 0.25) < PLENTY or Evidence.of(bank).known.any():
        return _joint(responses, bank)
    guessing = fit(bank, answers, "3pl")
    if np.mean(bank.chance > 0.1) < 0.5:
        # The prior holds each c, so it costs about half of Akaike's one unit.
        plain = fit(bank, answers, "2pl")
        if guessing.expected.log_likelihood < plain.expected.log_likelihood + len(bank) / 2:
            return _marginal("2pl", plain)
    return _marginal("3pl", guessing)


def _marginal(model: str, found: Fit) -> Estimates:
    own, mean, sd = found.curves(), found.mean, found.sd
    curves, none = _standard(own, mean, sd), np.zeros(len(own.a))
    density = np.exp(-(_GRID**2) / 2)
    return Estimates(
        model,
        curves,
        lambda: standard_errors(found)[0] * [[sd], [1 / sd], [1]],
        density @ curves.probability(_GRID[:, None]) / density.sum(),
        found.expected.means,
        np.sqrt(found.expected.variances),
        none,
        none > 0,
        none,
        found.converged,
    )


def _joint(responses: Responses, bank: Bank) -> Estimates:
    answers, tested = responses.answers, responses.answers.lengths > 0
    prior = np.full(answers.n_persons, np.nan) if responses.prior is None else responses.prior
    # A bank that has learned from these answers already must not count them twice.
    frozen = counted_in(bank, responses) > 0
    final = FinalFit(bank, answers, prior, frozen=frozen)
    found, inherited, people = final.parameters(), final.fit.inherited, final.abilities
    mean, sd = final.fit.cohort.mean, final.fit.cohort.sd
    errors = np.array([found["se_a"] * sd, found["se_b"] / sd, found["se_c"]])
    earlier = np.maximum(inherited.answers - frozen * answers.tally().sum(axis=1), 0)
    return Estimates(
        "joint",
        _standard(Curves(found["a"], found["b"], found["c"], bank.column("d", 1.0)), mean, sd),
        lambda: np.where(inherited.fixed, np.nan, errors),
        final.expected_right(),
        (people.mean[tested] - mean) / sd,
        people.sd[tested] / sd,
        np.where(inherited.known, np.where(inherited.answers > 0, earlier, np.inf), 0),
        inherited.fixed,
        final.fit.items.reversed,
        final.converged,
    )


def _standard(curves: Curves, mean: float, sd: float) -> Curves:
    return Curves(curves.a * sd, (curves.b - mean) / sd, curves.c, curves.d)
