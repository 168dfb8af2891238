"""The Monte Carlo study of TAILOR, run again.

The printed figures in `data/cliff1979_*` are Tables 1 to 6 and the Discussion of N. Cliff, R. Cudeck and
D. J. McCormick (1979), "Evaluation of implied orders as a basis for tailored testing with simulation data",
Applied Psychological Measurement.
"""

import csv
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from importlib.resources import files
from typing import Any

import numpy as np

from tailorcat.arrays import Floats, Ints
from tailorcat.bank import Bank
from tailorcat.lab.cliff1979_report import MEASURES, Reproduction
from tailorcat.lab.examinees import Recorded
from tailorcat.methods.plan import Plan
from tailorcat.models.agreement import kendall, pearson
from tailorcat.models.curves import Curves
from tailorcat.responses import Answers
from tailorcat.sitting.cohort import run

RUNS = 40
PAPER_RUNS = 140
"""Five of each condition."""
D = 1.7

NOTES = (
    "Condition 8 is printed as a repeat of condition 7, but its results fit a mean discrimination of 2, used here.",
    "Condition 4 is printed as a repeat of condition 3 and is run as printed; its true setting is unknown.",
    "A printed cell of Table 2 is a mean of five runs, so its tau is good to about .04. Judge by the means.",
    "The scan of Table 5 gives the weight of persons as 0.0036 beside a negative beta; it is read as -.0036.",
    "Two scanned figures of Table 3 disagree with Table 1, which fixes them: chance and mean difficulty with persons.",
    "The printed efficiencies for 15 items follow from the paper's stated method and conditions 21 and 22. Those for "
    "25 items do not, so both are shown. The Discussion quotes .965 for condition 26, where Table 2 has .956.",
)


@dataclass(frozen=True)
class Condition:
    """A row of Table 1."""

    condition: int
    persons: int
    items: int
    mean_a: float
    sd_a: float
    mean_b: float
    sd_b: float
    c: float


def conditions() -> list[tuple[Condition, dict[str, float]]]:
    """Each condition as it is run, with its printed results."""
    found = []
    for row in csv.DictReader((files("tailorcat") / "data/cliff1979_conditions.csv").read_text("utf-8").splitlines()):
        condition = Condition(*(json.loads(row[each.name]) for each in fields(Condition)))
        condition = replace(condition, mean_a=2) if condition.condition == 8 else condition
        found.append((condition, {name: float(row[name]) for name in MEASURES}))
    return found


def birnbaum(condition: Condition, random: np.random.Generator) -> tuple[Floats, Ints]:
    """True scores (persons,) and a complete score matrix (persons, items), by Equations 2 to 7."""

    def normal(mean: float, sd: float, count: int) -> Floats:
        return np.asarray(sd * (random.random((count, 12)).sum(axis=1) - 6) + mean)

    a = normal(condition.mean_a, condition.sd_a, condition.items)
    b = normal(condition.mean_b, condition.sd_b, condition.items)
    theta = normal(0, 1, condition.persons)
    chance = Curves(D * a, b, np.full_like(b, condition.c), np.ones_like(b)).probability(theta[:, None])
    return theta, (chance > random.random(chance.shape)).astype(np.int8)


def one_run(condition: Condition, random: np.random.Generator) -> dict[str, float]:
    """The validities of the Complete and the Tailored scores, and the share of the responses asked for."""
    theta, marks = birnbaum(condition, random)
    plan = Plan.of(method="tailor", arrival="together", seed=random.integers(2**53))
    results = run(plan.build(Bank.of(condition.items)), Recorded(Answers.from_matrix(marks)))
    complete = marks.sum(axis=1, dtype=float)
    return {
        "complete_tau": kendall(theta, complete),
        "complete_r": pearson(theta, complete),
        "tailored_tau": kendall(theta, results.score),
        "tailored_r": pearson(theta, results.score),
        "share_asked": len(results.answers.items) / marks.size,
    }


def correlations(columns: Mapping[str, Floats], printed: Mapping[str, Sequence[float | None]]) -> list[dict[str, Any]]:
    """Table 3. `printed` is its lower triangle."""
    return [
        {"row": row, "column": column, "r": pearson(columns[row], columns[column]), "paper": figure}
        for row, figures in printed.items()
        for column, figure in zip(printed, figures, strict=False)
    ]


def shares_asked(columns: Mapping[str, Floats], printed: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Table 4: the conditions that vary nothing but persons, items and mean discrimination."""
    basic = (columns["sd_a"] == 0) & (columns["mean_b"] == 0) & (columns["sd_b"] == 1) & (columns["c"] == 0)
    rows = []
    for row in printed:
        size = basic & (columns["persons"] == row["persons"]) & np.isin(columns["items"], row["items"])
        ours = {
            name: columns["share_asked"][size & np.isin(columns["mean_a"], levels)].mean()
            for name, levels in {"a_1": [1], "a_2": [2], "mean": [1, 2]}.items()
        }
        rows.append({**row, **ours, "paper": {name: row[name] for name in ours}})
    return rows


def regression(outcome: Floats, predictors: Mapping[str, Floats]) -> dict[str, dict[str, float]]:
    """Each predictor's weight, beta and F in the full equation, and R squared once it has entered, in the order given.

    F grows with the sample, so it is given for the paper's number of runs.
    """
    matrix = np.corrcoef([*predictors.values(), outcome])
    among, validity = matrix[:-1, :-1], matrix[:-1, -1]
    explained = np.cumsum(np.linalg.solve(np.linalg.cholesky(among), validity) ** 2)
    beta = np.linalg.solve(among, validity)
    f = beta**2 / np.diag(np.linalg.inv(among)) * (PAPER_RUNS - len(beta) - 1) / (1 - explained[-1])
    return {
        name: {"b": beta[k] * outcome.std() / values.std(), "beta": beta[k], "f": f[k], "r_squared": explained[k]}
        for k, (name, values) in enumerate(predictors.items())
    }


def efficiency(cell: Mapping[str, float]) -> float:
    """The share of the complete test that is as reliable as the tailored one (Spearman-Brown), over the share asked.

    A squared validity stands for a reliability.
    """
    complete, tailored = cell["complete_r"] ** 2, cell["tailored_r"] ** 2
    return tailored * (1 - complete) / (complete * (1 - tailored)) / cell["share_asked"]


def reproduce(runs: int = RUNS, seed: int = 0) -> Reproduction:
    """Run each of the 28 conditions `runs` times, and set the results beside the paper's."""
    paper = json.loads((files("tailorcat") / "data/cliff1979_tables.json").read_text("utf-8"))
    cells: dict[int, dict[str, Any]] = {}
    every_run: list[dict[str, float]] = []
    for condition, printed in conditions():
        random = np.random.default_rng([seed, condition.condition])
        found = [one_run(condition, random) for _ in range(runs)]
        means = {name: np.mean([each[name] for each in found]) for name in MEASURES}
        cells[condition.condition] = {**asdict(condition), **means, "paper": printed}
        every_run += [asdict(condition) | each for each in found]
    columns = {name: np.array([each[name] for each in every_run], float) for name in every_run[0]}

    def beside(outcome: str, table: str) -> list[dict[str, Any]]:
        fit = regression(columns[outcome], {name: columns[name] for name in paper[table]})
        return [{"variable": name, **fit[name], "paper": figures} for name, figures in paper[table].items()]

    return Reproduction(
        {
            "runs": runs,
            "seed": seed,
            "conditions": list(cells.values()),
            "mean": {name: columns[name].mean() for name in MEASURES},
            "paper_mean": paper["mean"],
            "table3": correlations(columns, paper["table3"]),
            "table4": shares_asked(columns, paper["table4"]),
            "table5": beside("share_asked", "table5"),
            "table6_with_complete_tau": beside("tailored_tau", "table6_with_complete_tau"),
            "table6_manipulated_only": beside("tailored_tau", "table6_manipulated_only"),
            "efficiency": [_efficiencies(cells[row["condition"]], row) for row in paper["efficiency"]],
            "notes": NOTES,
        }
    )


def _efficiencies(cell: Mapping[str, Any], printed: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "condition": cell["condition"],
        "efficiency": efficiency(cell),
        "printed": printed["printed"],
        "from_discussion": efficiency(printed["quoted"]) if printed["quoted"] else None,
        "from_table2": efficiency(cell["paper"]),
    }
