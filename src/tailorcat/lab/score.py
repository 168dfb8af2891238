"""Scoring answers already collected, by a calibrated bank."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from tailorcat.errors import UserError, listed, suggestion
from tailorcat.lab.inputs import read_matched
from tailorcat.methods.irt.settings import Estimation
from tailorcat.methods.log import Log
from tailorcat.methods.plan import Plan
from tailorcat.models.joint.sources import counted_in
from tailorcat.results import Results, Stop
from tailorcat.settings import declared, take
from tailorcat.sitting.scoring import results_of


def score(responses: Any, *, bank: Any = None, **options: Any) -> Results:
    """Each person's ability from all of their answers. An empty cell is an item not given, never a wrong answer.

    `responses` and `bank` are paths, arrays or frames. The options are those of `read_responses`, `estimator`,
    `ability_mean` and `ability_sd`.
    """
    if bank is None:
        raise UserError("Scoring needs a bank with item parameters. Give one, or make one with calibrate.")
    estimation = take(Estimation, options)
    record, items = read_matched(responses, bank, options)
    for name in options:
        raise UserError(f"score has no setting '{name}'. {suggestion(name, declared(Estimation))}")
    if missing := [item.id for item in items if item.b is None]:
        raise UserError(f"{items.name} has no irt_b for {listed(missing, 3)}. Calibrate it first, then score.")
    answers = record.answers
    plan = Plan.of(
        method="irt",
        length=int(answers.lengths.max(initial=1)),
        frozen=counted_in(items, record) > 0,
        **asdict(estimation),
    )
    stops = np.full(answers.n_persons, Stop.OUT_OF_ITEMS, np.int8)
    results = results_of(plan.build(items), Log.of(answers), record.ids, stops)
    return replace(results, notes=(*record.notes, *results.notes))
