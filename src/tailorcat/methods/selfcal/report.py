"""selfcal's scores, and what it learned of the items."""

from typing import Any

import numpy as np

from tailorcat.bank import Bank
from tailorcat.errors import listed
from tailorcat.models.ability import extremes
from tailorcat.models.joint.final import FinalFit
from tailorcat.responses import Answers
from tailorcat.results import Scores, plain

SUSPECT = 0.5


def scores_of(final: FinalFit, bank: Bank, answers: Answers) -> Scores:
    people, fit, tested = final.abilities, final.fit, answers.lengths > 0
    suspects = np.flatnonzero(fit.items.reversed > SUSPECT)

    def details() -> dict[str, Any]:
        return {"extreme": extremes(answers)}

    def overall() -> dict[str, Any]:
        columns = {"id": bank.ids, **final.parameters(), "answers": fit.evidence.answers}
        columns["reversed_key"] = fit.items.reversed
        columns["flags"] = [["suspect_key"] if doubt > SUSPECT else [] for doubt in fit.items.reversed]
        rows = zip(*plain(columns).values(), strict=True)
        return {"items": [dict(zip(columns, row, strict=True)) for row in rows]}

    notes = []
    if len(suspects):
        notes.append(
            f"Check the key of {listed(bank.ids[item] for item in suspects)}: stronger people get it wrong more "
            "often than weaker ones. An item that runs backwards counts for nothing in the score."
        )
    if tested.any() and not fit.linked and not fit.frozen:
        notes.append(
            "No item answered was known beforehand, so the scale is unlinked: scores compare these people with "
            "each other (mean 0, SD 1), and not with another cohort. Percent can be compared."
        )
    if not final.converged:
        notes.append("The fit had not quite settled when it stopped, so scores may be off in the second decimal.")
    summary = {
        "linked": fit.linked,
        "cohort_mean": fit.cohort.mean,
        "cohort_sd": fit.cohort.sd,
        "converged": final.converged,
        "suspect_keys": [bank.ids[item] for item in suspects],
    }
    score, se = np.where(tested, people.mean, np.nan), np.where(tested, people.sd, np.nan)
    return Scores("ability (theta)", score, se, details, overall, joint=final, summary=summary, notes=tuple(notes))
