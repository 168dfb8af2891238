"""The charts of a replay, a scoring, a live test or a simulation."""

from collections.abc import Sequence

import numpy as np

from tailorcat.arrays import Floats, Ints
from tailorcat.models.joint.final import FinalFit
from tailorcat.models.joint.running import running_percent
from tailorcat.reports.canvas import Chart
from tailorcat.reports.charts import accuracy, cohort, order, path, strata
from tailorcat.results import Results, Scores, plain


def charts(results: Results, person: str | None = None) -> list[Chart]:
    if results.origin is not None:
        results.place_of(person or results.ids[0])
        return _of_person(results.origin, results.origin.place_of(results.ids[0]))
    if person is not None or len(results.ids) == 1:
        return _of_person(results, 0 if person is None else results.place_of(person))
    answers = results.answers
    if not len(answers.items):
        return []
    if results.theta is None:
        first = [cohort.percents(results.ids, results.percent), cohort.distribution(results.percent)]
    else:
        first = _accuracy(results, results.theta)
    used = cohort.exposure(results.bank.ids, answers.tally().sum(axis=1), int(np.count_nonzero(answers.lengths)))
    own = method_charts(results.method, results.ids, results.scores)
    return [*first, *own, cohort.lengths(answers.lengths[answers.lengths > 0]), used]


def _accuracy(results: Results, theta: Floats) -> list[Chart]:
    known, on_scale = np.isfinite(results.score), results.summary["rmse_of"] == "score"
    if not known.any():
        return []
    theta, score = theta[known], results.score[known]
    return [
        accuracy.against_truth(theta, score, on_scale),
        accuracy.error_by_ability(theta, score, results.se[known], on_scale),
    ]


def method_charts(method: str, ids: Sequence[str], scores: Scores) -> list[Chart]:
    """What only this method can show of a group."""
    if scores.outcome is not None:
        return [order.joint_order(scores.outcome)]
    if method != "stradaptive":
        return []
    traces = scores.details()["trace_line"]
    # Someone with nothing right has no score, and belongs at the bottom.
    ranked = [p for p in np.argsort(np.nan_to_num(scores.score, nan=-np.inf)).tolist() if traces[p]]
    return [strata.trace_lines([ids[p] for p in ranked], [traces[p] for p in ranked])]


def _of_person(results: Results, place: int) -> list[Chart]:
    span, percent = results.answers.span(place), results.percent
    items, marks = results.answers.items[span], results.answers.marks[span]
    if not len(items):
        return []
    joint = results.scores.joint
    if not isinstance(joint, FinalFit):
        joint = FinalFit(results.bank, results.answers, np.full(len(results.ids), np.nan))
    reported = percent.estimate[place], percent.low[place], percent.high[place]
    closing = path.closing_in(running_percent(joint.fit, items, marks), marks, reported)
    return [closing, *record_charts(results.method, results.scores, place, marks)]


def record_charts(method: str, scores: Scores, place: int, marks: Ints) -> list[Chart]:
    """What only this method can show of one person."""
    if scores.outcome is not None:
        return [order.joint_order(scores.outcome, [place])]
    if method != "stradaptive":
        return []
    details = scores.details()
    person = {name: plain(values[place]) for name, values in details.items()}
    pool = [row["stratum"] for row in scores.overall().get("pool", [])]  # Folds have no one pool.
    numbers = np.unique(np.concatenate([pool, *details["strata"]])).astype(int).tolist()
    return [strata.record(person, marks, numbers), strata.trace_lines([""], [person["trace_line"]])]
