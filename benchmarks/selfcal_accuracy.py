"""How well selfcal ranks real examinees on 10 items with no bank, and whether its intervals are honest.

    python benchmarks/selfcal_accuracy.py FOLDER [SET ...]

FOLDER holds SET.csv files of complete responses. A method's worth is the length of a random fixed form that reaches
the same Spearman correlation with the whole test, over 10.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import tailorcat
from tailorcat.lab.examinees import Recorded
from tailorcat.methods.plan import Plan
from tailorcat.models.agreement import spearman
from tailorcat.responses import Answers
from tailorcat.sitting.cohort import run

SETS = ["medical100", "cdi_words680", "spisa45", "llm_swebench500"]
COHORTS = {30: 200, 200: 50, 1000: 12}
LENGTH = 10
ARRIVALS = "together", "one-by-one"


def test(marks, bank=None, **options):
    bank = bank or tailorcat.Bank.of(marks.shape[1])
    return run(Plan.of(**options).build(bank), Recorded(Answers.from_matrix(marks)))


def elo(marks, random):
    """An Elo-rating CAT (Pelánek 2016): the item nearest the person's rating, with steps that shrink."""
    hardness, seen, ability = np.zeros(marks.shape[1]), np.zeros(marks.shape[1]), np.zeros(len(marks))
    for person, row in enumerate(marks):
        closed = random.random(len(row)) * 1e-9
        for step in range(LENGTH):
            item = (np.abs(hardness - ability[person]) + closed).argmin()
            surprise = row[item] - 1 / (1 + np.exp(hardness[item] - ability[person]))
            ability[person] += surprise / (1 + 0.05 * step)
            hardness[item] -= surprise / (1 + 0.05 * seen[item])
            closed[item], seen[item] = np.inf, seen[item] + 1
    return ability


def measure(path, size):
    whole = tailorcat.read_responses(path).answers.matrix().clip(0)
    if size == 1000 > len(whole):
        return None
    lengths = np.arange(1, min(whole.shape[1], 60) + 1)
    calibrated = tailorcat.replay(whole, method="irt", length=LENGTH).score  # In five folds: on other people.
    found = {}
    for cohort in range(COHORTS[size]):
        random = np.random.default_rng([size, cohort, 2027])
        rows = random.permutation(len(whole))[:size]
        marks, truth = whole[rows], whole[rows].mean(axis=1) * 100
        fifth = len(rows) // 5

        def note(name, value):
            found.setdefault(name, []).append(value)

        for _ in range(6):
            right = marks[:, random.permutation(whole.shape[1])].cumsum(axis=1)
            note("forms", [spearman(right[:, length - 1], truth) for length in lengths])
        note("elo", spearman(elo(marks, random), truth))
        note("calibrated", spearman(calibrated[rows], truth))
        for arrival in ARRIVALS:
            results = test(marks, length=LENGTH, arrival=arrival, seed=cohort)
            note(arrival, spearman(results.score, truth))
            note("held", np.mean((results.percent.low <= truth) & (truth <= results.percent.high)))
        error = results.percent.estimate - truth
        note("first", error[:fifth].mean())
        note("last", error[-fifth:].mean())
        strong = truth > np.median(truth)
        order = np.argsort(~strong, kind="stable")
        ahead = test(marks[order], length=LENGTH, arrival="one-by-one", seed=cohort).percent.estimate - truth[order]
        note("strong", ahead[strong[order]].mean() - error[strong].mean())
        if cohort < COHORTS[size] // 4:
            results = test(marks, method="tailor", seed=cohort)
            note("tailor", (spearman(results.score, truth), results.answers.lengths.mean()))
            ours = [spearman(test(marks, length=k, seed=cohort).score, truth) for k in (2, 3, 5, 8, 12, 18, 27)]
            note("ours", ours)
    mean = {name: np.nanmean(values, axis=0) for name, values in found.items()}
    forms = np.maximum.accumulate(mean["forms"])
    worth = [np.interp(mean[name], forms, lengths) / LENGTH for name in (*ARRIVALS, "elo", "calibrated")]
    # Where TAILOR does worse than our 2 items, 2 is counted, which understates the ratio.
    needed = np.interp(mean["tailor"][0], np.maximum.accumulate(mean["ours"]), (2, 3, 5, 8, 12, 18, 27))
    return [*worth, mean["tailor"][1] / needed, 100 * mean["held"], mean["first"], mean["last"], mean["strong"]]


def main(folder, sets):
    names = *ARRIVALS, "Elo", "calibrated", "TAILOR/ours", "held %", "bias first", "bias last", "strong first"
    print(f"{'':24}" + "".join(f"{name:>13}" for name in names))
    with ProcessPoolExecutor() as pool:
        jobs = {(size, name): pool.submit(measure, folder / f"{name}.csv", size) for size in COHORTS for name in sets}
        for size in COHORTS:
            rows = {name: row for name in sets if (row := jobs[size, name].result())}
            if rows:
                rows["geometric mean"] = np.exp(np.log([row[:5] for row in rows.values()]).mean(axis=0))
            for name, row in rows.items():
                print(f"{name:18}{size:6}" + "".join(f"{value:13.2f}" for value in row), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or SETS)
