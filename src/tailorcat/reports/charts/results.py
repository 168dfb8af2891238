"""The charts of a replay, a scoring, a live test or a simulation."""

import numpy as np

from tailorcat.arrays import Floats
from tailorcat.models.joint.final import FinalFit
from tailorcat.models.joint.running import running_percent
from tailorcat.reports.canvas import Chart
from tailorcat.reports.charts import accuracy, cohort, order, path, strata
from tailorcat.results import Results, plain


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
    return [*first, *_of_method(results), cohort.lengths(answers.lengths[answers.lengths > 0]), used]


def _accuracy(results: Results, theta: Floats) -> list[Chart]:
    known, on_scale = np.isfinite(results.score), results.summary["rmse_of"] == "score"
    if not known.any():
        return []
    theta, score = theta[known], results.score[known]
    return [
        accuracy.against_truth(theta, score, on_scale),
        accuracy.error_by_ability(theta, score, results.se[known], on_scale),
    ]


def _of_method(results: Results) -> list[Chart]:
    if results.scores.outcome is not None:
        return [order.joint_order(results.scores.outcome)]
    if results.method != "stradaptive":
        return []
    traces = results.scores.details()["trace_line"]
    # Someone with nothing right has no score, and belongs at the bottom.
    ranked = [p for p in np.argsort(np.nan_to_num(results.score, nan=-np.inf)).tolist() if traces[p]]
    return [strata.trace_lines([results.ids[p] for p in ranked], [traces[p] for p in ranked])]


def _of_person(results: Results, place: int) -> list[Chart]:
    span, percent = results.answers.span(place), results.percent
    items, marks = results.answers.items[span], results.answers.marks[span]
    if not len(items):
        return []
    joint = results.scores.joint
    if not isinstance(joint, FinalFit):
        joint = FinalFit(results.bank, results.answers, np.full(len(results.ids), np.nan))
    reported = percent.estimate[place], percent.low[place], percent.high[place]
    found = [path.closing_in(running_percent(joint.fit, items, marks), marks, reported)]
    if results.scores.outcome is not None:
        found.append(order.joint_order(results.scores.outcome, [place]))
    if results.method == "stradaptive":
        details = results.scores.details()
        person = {name: plain(values[place]) for name, values in details.items()}
        pool = [row["stratum"] for row in results.scores.overall().get("pool", [])]  # Folds have no one pool.
        numbers = np.unique(np.concatenate([pool, *details["strata"]])).astype(int).tolist()
        found += [strata.record(person, marks, numbers), strata.trace_lines([""], [person["trace_line"]])]
    return found
