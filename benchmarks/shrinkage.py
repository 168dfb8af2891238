"""The bias of percent by ability, in cohorts of 200 with no bank: python benchmarks/shrinkage.py FOLDER

Each figure is the mean of percent less the whole-test percent, in one fifth of the people, from weakest to strongest.
"""

import sys
from pathlib import Path

import numpy as np
from selfcal_accuracy import SETS, test

import tailorcat

for name in SETS:
    whole = tailorcat.read_responses(Path(sys.argv[1], f"{name}.csv")).answers.matrix().clip(0)
    for length in 10, 20:
        fifths = []
        for cohort in range(10):
            marks = whole[np.random.default_rng(cohort).permutation(len(whole))[:200]]
            truth = 100 * marks.mean(axis=1)
            error = test(marks, length=length, seed=cohort).percent.estimate - truth
            fifths.append([part.mean() for part in np.array_split(error[truth.argsort()], 5)])
        print(f"{name:18}{length:4}", *(f"{bias:+6.1f}" for bias in np.mean(fifths, axis=0)))
