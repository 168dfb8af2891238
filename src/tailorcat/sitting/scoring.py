"""From a log to results."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from tailorcat.arrays import Ints
from tailorcat.methods.base import Method
from tailorcat.methods.log import Log
from tailorcat.results import Results


def results_of(method: Method[Any, Any], log: Log, ids: Sequence[str], stops: Ints) -> Results:
    answers = log.answers()
    scores = method.score_named(answers, log.prior(), ids)
    joint = scores.joint or method.final_fit(answers, log.prior())
    scores = replace(scores, joint=joint)
    notes = (*method.notes, *scores.notes)
    return Results(method.design.method, method.bank, ids, answers, stops, scores, joint.percent, joint.learned, notes)
