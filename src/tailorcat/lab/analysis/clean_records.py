"""Records of simulated people who follow the curves exactly, tested as the real ones were."""

from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from tailorcat.arrays import Floats, Ints
from tailorcat.errors import UserError
from tailorcat.lab.analysis.basis import Basis
from tailorcat.lab.examinees import Simulated
from tailorcat.models.ability import Estimator, owen_update
from tailorcat.models.curves import Curves
from tailorcat.responses import Answers
from tailorcat.sitting.cohort import run

ANSWERS, FEWEST, MOST = 200_000, 1000, 4000
"""About so many answers are simulated, from so many people."""
LEARNING_COHORT = range(1000, 4001)
"""A method that learns is rerun on a cohort of the real size, which must be enough for cut-offs, and affordable."""
TRIES = 8


def clean_records(basis: Basis, seed: int) -> tuple[Answers, str]:
    """The records, and how their items were chosen: "same_items", "plan" or "imitated"."""
    answers, random = basis.responses.answers, np.random.default_rng([seed, 1])
    tested = np.flatnonzero(answers.lengths)
    count = int(np.clip(ANSWERS / answers.lengths[tested].mean(), FEWEST, MOST))
    # Each simulated person is the twin of a real one, with an ability drawn from that one's posterior.
    twins = np.resize(random.permutation(tested), count)
    real = answers.take(twins)
    known = Estimator(basis.curves, "eap", int(real.lengths.max()))(real)
    theta = random.normal(known.theta, known.se)
    if not basis.adaptive:
        return replace(real, marks=_marks(basis.curves[real.items], theta[real.persons], random)), "same_items"
    if (planned := _by_plan(basis, theta, twins)) is not None:
        return planned, "plan"
    return _imitated(real, known.theta, basis.curves, theta, random), "imitated"


def _marks(curves: Curves, theta: Floats, random: np.random.Generator) -> Ints:
    return (random.random(len(theta)) < curves.probability(theta)).astype(np.int8)


def _by_plan(basis: Basis, theta: Floats, twins: Ints) -> Answers | None:
    if basis.plan is None:
        return None
    try:
        method = basis.plan.build(basis.bank)
    except UserError:  # The bank no longer has what the method chose by.
        return None
    if method.learns:
        cohort = np.count_nonzero(basis.responses.answers.lengths)
        if cohort not in LEARNING_COHORT:
            return None
        theta, twins = theta[:cohort], twins[:cohort]
    prior = None if basis.responses.prior is None else basis.responses.prior[twins]
    return run(method, Simulated(basis.bank, basis.curves, theta, prior), None).answers


def _keeps_order(answers: Answers) -> bool:
    """A wide file lists everyone's items in one order, so that "comes just before" never leads round in a circle."""
    same = np.diff(answers.persons) == 0
    steps = answers.items[:-1][same], answers.items[1:][same]
    graph = coo_array((np.ones(len(steps[0])), steps), shape=(answers.n_items, answers.n_items))
    return bool(connected_components(graph, connection="strong")[0] < answers.n_items)


def _imitated(real: Answers, final: Floats, curves: Curves, theta: Floats, random: np.random.Generator) -> Answers:
    """At each step, give the item that a real person with nearly the same estimate was given at that step.

    Where the order of asking is lost, give any item of a real person whose final estimate is near. That adapts less
    closely than the real test did, so its cut-offs flag fewer people.
    """
    count, ordered = real.n_persons, _keeps_order(real)
    mean, real_mean = np.zeros(count), np.zeros(count) if ordered else final
    variance, real_variance = np.ones(count), np.ones(count)
    used, entries = np.zeros((count, real.n_items), bool), []
    for step in range(real.lengths.max()):
        going = np.flatnonzero(real.lengths > step)
        donors = going[np.lexsort((random.random(len(going)), real_mean[going]))]
        waiting, standing = going, real_mean[donors]
        for attempt in range(TRIES):
            low, high = np.searchsorted(standing, mean[waiting]), np.searchsorted(standing, mean[waiting], "right")
            reach = 1 + len(going) * (attempt + 1) // 100
            donor = donors[random.integers(np.maximum(low - reach, 0), np.minimum(high + reach, len(going)))]
            place = step if ordered and attempt < TRIES // 2 else random.integers(real.lengths[donor])
            items = real.items[real.offsets[donor] + place]
            new = ~used[waiting, items]
            persons, items, waiting = waiting[new], items[new], waiting[~new]
            marks = _marks(curves[items], theta[persons], random)
            used[persons, items] = True
            mean[persons], variance[persons] = owen_update(mean[persons], variance[persons], curves[items], marks)
            entries.append((persons, items, marks))
        if ordered:
            places = real.offsets[going] + step
            real_mean[going], real_variance[going] = owen_update(
                real_mean[going], real_variance[going], curves[real.items[places]], real.marks[places]
            )
    return Answers.from_entries((count, real.n_items), *map(np.concatenate, zip(*entries, strict=True)))
