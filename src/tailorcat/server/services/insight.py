"""What a test's answers say beyond the grades. The analysis is imported on first use, to keep the web process small."""

from threading import Lock
from typing import TYPE_CHECKING

import numpy as np

from tailorcat.models.joint.fit import Cohort as Population
from tailorcat.models.joint.fit import Fit
from tailorcat.models.joint.running import running_percent
from tailorcat.responses import Answers, Responses
from tailorcat.results import Percent, Scores
from tailorcat.server.models import Attempt, Test
from tailorcat.server.services.cohorts import Cohort
from tailorcat.server.services.engines import engine_of
from tailorcat.server.services.releases import AT_ONCE
from tailorcat.server.services.standings import Standings, for_scoring

if TYPE_CHECKING:
    from tailorcat.lab.analysis.analyze import Analysis

Version = tuple[str, int, int]

_latest: "dict[Version, Analysis]" = {}
"""One analysis only, since it holds every answer."""
_analysing = Lock()


def version_of(test: Test, standings: Standings) -> Version:
    """It changes with a further answer, and with any amendment or deletion."""
    return test.slug, test.revision, int(standings.persons["asked"].sum())


def responses_of(test: Test) -> tuple[Responses, dict[int, int]]:
    """Everyone's answers that count, under their names, and each attempt's row in them."""
    cohort = Cohort(test, engine_of(test))
    cohort.catch_up()
    log, names = cohort.log(), dict(test.attempts.values_list("pk", "examinee__name"))
    ids = [names.get(attempt, "") for attempt in cohort.rows]
    return Responses(ids, cohort.engine.bank.ids, log.answers(), log.prior(), test.title), cohort.rows


def answers_of(attempt: Attempt) -> Answers:
    """One person's answers that count."""
    indexes = engine_of(attempt.test).indexes
    found = attempt.answers.order_by("number").values_list("place", "counted", "option")
    entries = [(0, indexes[place], mark, option) for place, mark, option in found if place in indexes]
    return Answers.from_entries((1, len(indexes)), *np.array(entries, np.int32).reshape(-1, 4).T)


def scores_of(test: Test, responses: Responses) -> Scores:
    """The method's own, with its record of each person."""
    engine = engine_of(test)
    prior = np.full(len(responses.ids), np.nan) if responses.prior is None else responses.prior
    return for_scoring(engine.plan).build(engine.bank).score_named(responses.answers, prior, responses.ids)


def running(test: Test, standings: Standings, answers: Answers) -> Percent:
    """One person's percent after each answer. It takes the items from the standings, so nobody else is read."""
    columns = {name: standings.items[name] for name in ("a", "b", "c", "se_a", "se_b", "se_c")}
    fit = Fit(engine_of(test).bank.with_columns(**columns), frozen=True)
    fit.cohort = Population(standings.summary.get("cohort_mean", 0), standings.summary.get("cohort_sd", 1))
    return running_percent(fit, answers.items, answers.marks)


def is_quick(test: Test, standings: Standings) -> bool:
    """Whether a page can have the analysis without keeping its reader waiting."""
    version = version_of(test, standings)
    return version[-1] <= AT_ONCE or version in _latest


def analysis(test: Test, standings: Standings) -> "Analysis":
    from tailorcat.lab.analysis.analyze import analysis_of

    version, engine = version_of(test, standings), engine_of(test)
    with _analysing:  # A page's charts arrive together, and would each make the same fit.
        if version not in _latest:
            _latest.clear()
            found = analysis_of(responses_of(test)[0], engine.bank, for_scoring(engine.plan))
            _ = found.flags
            _latest[version] = found
        return _latest[version]
