"""selfcal with no bank at the usual lengths, beside a random form: python benchmarks/long_tests.py FOLDER

The bias is that of percent in each fifth of the people, from the weakest on the whole test to the strongest.
"""

import sys
from pathlib import Path

import numpy as np
from selfcal_accuracy import SETS, test

import tailorcat
from tailorcat.models.agreement import spearman

print(f"{'':18}people length   rho random  held   bias by fifth")
for name in SETS:
    whole = tailorcat.read_responses(Path(sys.argv[1], f"{name}.csv")).answers.matrix().clip(0)
    for size, length, cohorts in (200, 10, 10), (200, 20, 10), (len(whole), 30, 3):
        found = []
        for cohort in range(cohorts):
            random = np.random.default_rng([cohort, 1])
            marks = whole[random.permutation(len(whole))[:size]]
            truth, results = 100 * marks.mean(axis=1), test(marks, length=length, seed=cohort + 10)
            forms = [
                spearman(marks[:, random.permutation(marks.shape[1])[:length]].sum(axis=1), truth) for _ in range(10)
            ]
            held = np.mean((results.percent.low <= truth) & (truth <= results.percent.high))
            fifths = map(np.mean, np.array_split((results.percent.estimate - truth)[truth.argsort()], 5))
            found.append([spearman(results.score, truth), np.mean(forms), held, *fifths])
        rho, form, held, *biases = np.mean(found, axis=0)
        print(
            f"{name:18}{len(marks):6}{length:7} {rho:.3f}  {form:.3f} {held:.1%}", *(f"{each:+5.1f}" for each in biases)
        )
