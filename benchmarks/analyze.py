"""The item analysis: its false alarms and power by design, and its speed.

python benchmarks/analyze.py alarms [RUNS [DESIGN ...]]
python benchmarks/analyze.py speed
"""

import sys
import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import tailorcat
from tailorcat.bank import Bank
from tailorcat.lab.analysis.analyze import analysis_of
from tailorcat.lab.examinees import Recorded
from tailorcat.methods.plan import Plan
from tailorcat.responses import Answers, Numbered, Responses
from tailorcat.sitting.cohort import run

DESIGNS = {  # Persons, items, answers each, the floor, who chooses, and whether the curves are given.
    "complete": (600, 30, 30, 0.0, None),
    "guessing": (600, 30, 30, 0.2, None),
    "random": (1000, 60, 20, 0.2, None),
    "irt": (1000, 80, 20, 0.0, "irt"),
    "irt-guessing": (1000, 80, 20, 0.2, "irt"),
    "known": (1000, 80, 20, 0.2, "irt", True),
    "selfcal": (500, 50, 15, 0.2, "selfcal"),
    "stradaptive": (800, 90, 25, 0.2, "stradaptive"),
    "tailor": (300, 30, 30, 0.0, "tailor"),
    "class": (25, 200, 20, 0.2, "selfcal"),
    "small": (25, 30, 30, 0.2, None),
}


def made_up(seed, persons, items, each, c, method, known=False, fault=None):
    """Faults: item 0 is keyed to a wrong option, or the odd items measure a trait that correlates .6."""
    random = np.random.default_rng(seed)
    bank = Bank.of(items, a=random.lognormal(0.3, 0.3, items), b=random.normal(size=items), c=c)
    theta = random.normal(size=(persons, 1))
    if fault == "trait":
        theta = np.where(np.arange(items) % 2, 0.6 * theta + 0.8 * random.normal(size=(persons, 1)), theta)
    right = random.random((persons, items)) < c + (1 - c) / (1 + np.exp(-bank.column("a") * (theta - bank.column("b"))))
    options = np.where(right, 0, random.integers(1, 4, right.shape))
    marks = (options == (np.arange(items) == 0) * (fault == "key")).astype(np.int8)
    if method is None:
        marks[random.random(marks.shape).argsort(axis=1) >= each] = -1
    else:
        test = Plan.of(method=method, length=each, seed=seed).build(Bank.of(items) if method == "selfcal" else bank)
        marks = run(test, Recorded(Answers.from_matrix(marks))).answers.matrix()
    responses = Responses(Numbered(persons), bank.ids, Answers.from_matrix(marks, options))
    return analysis_of(responses, bank if known else Bank.of(items))


def alarms(runs="10", *names):
    for name in names or DESIGNS:
        seen, designs = defaultdict(list), set()
        for seed in range(int(runs)):
            found = made_up(seed, *DESIGNS[name])
            items, p = found.per_item, found.per_test.dimensionality["p"]
            designs.add(f"{found.design}/{found.estimates.model}")
            for test, values in (
                ("fit", items.fit.p),
                ("key", items.key_check.p),
                ("second factor", np.array([p], float)),
            ):
                seen[f"{test} at 5%"] += list(values[~np.isnan(values)] < 0.05)
            for flag in "suspect_key", "misfit", "drift", "weak":
                seen[flag] += [flag in flags for flags, count in zip(items.flags, items.answers, strict=True) if count]
            if seed % 4 == 0:
                found = made_up(seed, *DESIGNS[name], fault="key")
                if found.per_item.judged[0]:
                    seen["POWER key"].append(found.per_item.likely_key(0) == "A")
                found = made_up(seed, *DESIGNS[name], fault="trait")
                seen["POWER second factor"].append(found.per_test.dimensionality["unidimensional"] is False)
        print(name, sorted(designs), *(f"{test} {sum(hits)}/{len(hits)};" for test, hits in seen.items()))


def speed():
    for size in (25, 200, 20), (2400, 100, 100), (5000, 3000, 30), (50_000, 50, 50):
        found = made_up(0, *size, 0.2, None)
        with TemporaryDirectory() as folder:
            path, start = Path(folder, "report.html"), time.process_time()
            result = tailorcat.analyze(found.responses)
            _ = result.flags
            flagged = time.process_time() - start
            result.report(path)
            whole, kilobytes = time.process_time() - start, path.stat().st_size / 1000
        print(f"{size}: flags {flagged:.2f} s, with the report {whole:.2f} s, {kilobytes:.0f} kB")


{"alarms": alarms, "speed": speed}[sys.argv[1]](*sys.argv[2:])
