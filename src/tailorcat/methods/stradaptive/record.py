"""A person's record: as JSON fields, and as the tables of Weiss's (1973) Figure 4 and Table 2."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tailorcat.arrays import Floats, Ints
from tailorcat.methods.stradaptive.consistency import Consistency, TraceLine
from tailorcat.methods.stradaptive.pool import Pool
from tailorcat.methods.stradaptive.scores import SCORE_NAMES, Records
from tailorcat.methods.stradaptive.settings import StradaptiveSettings
from tailorcat.methods.stradaptive.tally import ratio
from tailorcat.results import Table


def fields(records: Records, scores: Floats, settings: StradaptiveSettings) -> dict[str, Any]:
    """What the JSON holds of each person beyond the usual."""
    pool, answers = records.pool, records.answers
    consistency, line = Consistency.of(records), TraceLine.of(records)
    # One entry past the end serves both a missing ceiling and, as index -1, a missing basal stratum.
    numbers = np.array([*pool.numbers.tolist(), None])
    visited, spanned = pool.numbers[records.strata], consistency.strata_spanned
    return {
        "strata": [visited[answers.span(person)] for person in range(answers.n_persons)],
        "scores": scores,
        "basal": numbers[records.bounds.basal],
        "ceiling": numbers[records.bounds.ceiling],
        "length": answers.lengths,
        "strata_spanned": np.where(np.isnan(spanned), np.array(None), np.nan_to_num(spanned).astype(int)),
        "ceiling_to_basal": consistency.ceiling_to_basal,
        "difficulty_sd": consistency.difficulty_sd,
        "share_right": ratio(answers.number_right(), answers.lengths),
        "corrected_share_right": consistency.corrected_share_right,
        "verdict": consistency.verdicts(settings),
        "trace_line": [
            {number: share for number, share in zip(numbers[:-1], shares, strict=True) if share == share}
            for shares in records.tally.share().tolist()
        ],
        "trace_slope": line.slope,
        "trace_midpoint": line.midpoint,
        "trace_irregular": line.irregular,
    }


def pool_rows(pool: Pool) -> list[dict[str, Any]]:
    """The head of Table 1."""
    members = np.split(pool.difficulty[pool.order], pool.starts[1:-1])
    return [
        {"stratum": number, "items": len(each), "easiest": each.min(), "mean": mean, "hardest": each.max()}
        for number, mean, each in zip(pool.numbers, pool.means, members, strict=True)
    ]


def pool_table(pool: Pool) -> Table:
    rows = pool_rows(pool)
    return Table("Strata and their difficulties", list(rows[0]), [list(row.values()) for row in rows], digits=2)


def path_table(records: Records) -> Table:
    """The chart of Figure 4, for a lone person. A line holds one unbroken climb."""
    pool, marks = records.pool, records.answers.marks
    rows: list[list[str]] = []
    before = len(pool)
    for stage, (stratum, mark) in enumerate(zip(records.strata, marks, strict=True), 1):
        if stratum <= before:
            rows.append([""] * (len(pool) + 1))
        rows[-1][stratum + 1] = f"{stage}{'+' if mark else '-'}"
        before = stratum
    rows.append(["share right", *("" if np.isnan(share) else f"{share:.2f}" for share in records.tally.share()[0])])
    caption = f"Easy strata are on the left; + is right and - is wrong. In all, {marks.sum()} of {len(marks)} right."
    return Table("Path through the strata", ["stratum", *map(str, pool.numbers)], rows, caption)


def accounting_table(records: Records) -> Table:
    """Table 2, for a lone person."""
    used = np.unique(records.strata)
    counted = np.column_stack((records.strata[:, None] == used, np.ones(len(records.strata), bool)))
    asked, right = counted.cumsum(axis=0), (counted * records.answers.marks[:, None]).cumsum(axis=0)
    rows = [
        [stage, *(_count_and_share(*cell) if shown else "" for shown, *cell in zip(*row, strict=True))]
        for stage, row in enumerate(zip(counted, asked, right, strict=True), 1)
    ]
    header = ["stage", *map(str, records.pool.numbers[used]), "total"]
    return Table("Stage by stage", header, rows, "Answers so far in the stratum, and the share of them right.")


def _count_and_share(asked: Ints, right: Ints) -> str:
    # Halves round up, as in the paper: 5 of 8 is .63.
    return f"{asked} {(200 * right + asked) // (2 * asked) / 100:.2f}"


def scores_table(scores: Floats) -> Table:
    rows = list(zip(range(1, 11), SCORE_NAMES, scores, strict=True))
    return Table("Scores", ("", "difficulty of", "score"), rows, digits=2)


def consistency_table(person: Mapping[str, Any]) -> Table:
    """From one person's entry of each of `fields`."""
    rows = [
        ("basal stratum", person["basal"]),
        ("ceiling stratum", person["ceiling"]),
        ("items asked", person["length"]),
        ("strata spanned", person["strata_spanned"]),
        ("distance from basal to ceiling", person["ceiling_to_basal"]),
        ("SD of difficulties right between them", person["difficulty_sd"]),
        ("share right without routing items", person["corrected_share_right"]),
        ("verdict", person["verdict"]),
        ("trace line", "irregular" if person["trace_irregular"] else "regular"),
        ("its slope", person["trace_slope"]),
        ("its 50% point", person["trace_midpoint"]),
    ]
    return Table("Consistency", ("", ""), rows, digits=2)
