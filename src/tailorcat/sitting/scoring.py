"""From a log to results."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from tailorcat.arrays import Ints
from tailorcat.grading import level_fields, pass_fields
from tailorcat.methods.base import Method
from tailorcat.methods.cuts import Grading
from tailorcat.methods.log import Log
from tailorcat.results import Results
from tailorcat.scores import Joint


def results_of(method: Method[Any, Any], log: Log, ids: Sequence[str], stops: Ints) -> Results:
    answers, bank, name = log.answers(), method.bank, method.design.method
    scores = method.score_named(answers, log.prior(), ids)
    joint = scores.joint or method.final_fit(answers, log.prior())
    scores = replace(scores, joint=joint)
    notes = (*method.notes, *scores.notes)
    if others := len(bank) - int(bank.reference.sum()):
        notes += (f"Percent is a share of the reference set alone. {others:,} other items help to estimate it.",)
    grades = grades_of(method.design, joint)
    return Results(name, bank, ids, answers, stops, scores, joint.percent, joint.learned, notes, grades=grades)


def grades_of(grading: Grading, joint: Joint) -> Callable[[], dict[str, Any]]:
    @cache
    def grades() -> dict[str, Any]:
        found = {} if grading.cut is None else pass_fields(grading.cut, joint.percent(), joint.reaching(grading.cut))
        return found | ({} if grading.levels is None else level_fields(grading.levels, joint.percent(), joint.reaching))

    return grades
