"""Scoring answers already collected, by a calibrated bank."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from tailorcat.bank import Bank
from tailorcat.errors import UserError, listed, suggestion
from tailorcat.lab.inputs import on_items, read_matched
from tailorcat.lab.piloting import learning_pilots, pilot_notes
from tailorcat.methods.cuts import Grading
from tailorcat.methods.irt.settings import Estimation
from tailorcat.methods.log import Log
from tailorcat.methods.plan import Plan
from tailorcat.models.joint.final import FinalFit
from tailorcat.models.joint.sources import counted_in
from tailorcat.responses import Responses
from tailorcat.results import Results, Stop
from tailorcat.settings import declared, take
from tailorcat.sitting.pilots import split
from tailorcat.sitting.scoring import results_of


def score(responses: Any, *, bank: Any = None, **options: Any) -> Results:
    """Each person's ability from all of their answers. An empty cell is an item not given, never a wrong answer.

    `responses` and `bank` are paths, arrays or frames. The options are those of `read_responses`, `estimator`,
    `ability_mean`, `ability_sd`, `cut` and `levels`.
    """
    if bank is None:
        raise UserError("Scoring needs a bank with item parameters. Give one, or make one with calibrate.")
    estimation, grading = take(Estimation, options), take(Grading, options)
    record, items = read_matched(responses, bank, options)
    for name in options:
        raise UserError(
            f"score has no setting '{name}'. {suggestion(name, [*declared(Estimation), *declared(Grading)])}"
        )
    frozen = counted_in(items, record) > 0
    scored = split(items, frozen)[0]
    if missing := [item.id for item in scored if item.b is None]:
        raise UserError(f"{items.name} has no irt_b for {listed(missing, 3)}. Calibrate it first, then score.")
    answers = on_items(record, scored).answers
    length = int(answers.lengths.max(initial=1))
    plan = Plan.of(method="irt", length=length, frozen=frozen, **asdict(estimation), **asdict(grading))
    stops = np.full(answers.n_persons, Stop.OUT_OF_ITEMS, np.int8)
    results = results_of(plan.build(scored), Log.of(answers), record.ids, stops)
    notes = (*record.notes, *results.notes, *pilot_notes(items, scored))
    return replace(results, notes=notes, learned_bank=learning_pilots(results, items, record, plan.design))


def recorded_fit(bank: Bank, record: Responses, earlier: FinalFit | None = None) -> FinalFit:
    """The fit to all of some answers, which needs no calibration. It builds on an `earlier` fit to the same bank."""
    scored, frozen = split(bank, frozen=False)[0], counted_in(bank, record) > 0
    known = earlier.learned() if earlier and not earlier.fit.frozen else scored
    return FinalFit(known, on_items(record, scored).answers, np.full(len(record.ids), np.nan), frozen=frozen)
