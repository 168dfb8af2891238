"""Simulated stradaptive tests a second, beside fast-mlsirm (which needs Python 3.12) if it is installed.

On one core: python benchmarks/all.py stradaptive
"""

import time
from importlib.util import find_spec

import numpy as np

from tailorcat.bank import Bank
from tailorcat.lab.examinees import Recorded, Simulated
from tailorcat.methods.plan import Plan
from tailorcat.models.curves import Curves
from tailorcat.responses import Answers
from tailorcat.sitting.cohort import run

ITEMS, PERSONS, REPLAYED, CHANCE = 500, 200_000, 20_000, 0.2


def timed(job):
    """The best processor time of three runs, and the result."""
    times = []
    for _ in range(3):
        start = time.process_time()
        result = job()
        times.append(time.process_time() - start)
    return min(times), result


def sit(bank, examinees, all_scores):
    method = Plan.of(method="stradaptive").build(bank)
    results = run(method, examinees)
    return results, method.ten_scores(results.answers) if all_scores else results.score


def compare(bank, marks, results, scores):
    from fast_mlsirm import stradaptive_administer

    pool = Plan.of(method="stradaptive").build(bank).pool
    strata, difficulty = pool.stratum[pool.order], pool.difficulty[pool.order]
    rows = np.ascontiguousarray(marks[:, pool.order])
    options = {"entry_stratum": 4, "chance": CHANCE, "max_items": ITEMS}
    seconds, theirs = timed(lambda: [stradaptive_administer(strata, difficulty, row, **options) for row in rows])
    print(f"fast-mlsirm, replay, ten scores: {len(rows) / seconds:9,.0f} examinees a second")

    paths = [results.answers.items[results.answers.span(person)] for person in range(len(rows))]
    same = np.array([np.array_equal(a, pool.order[b["administered"]]) for a, b in zip(paths, theirs, strict=True)])
    used_up = np.array([(np.bincount(pool.stratum[path], minlength=len(pool)) == pool.sizes).any() for path in paths])
    print(f"same path: {same.sum():,} of {len(same):,}; of the rest, {(used_up & ~same).sum():,} used up a stratum")
    agree = np.isclose(scores, [each["scores"] for each in theirs], equal_nan=True)
    print("on the same path, people who differ in scores 1 to 10:", *(~agree[same]).sum(axis=0))


def main():
    rng = np.random.default_rng(1973)
    bank = Bank.of(ITEMS, a=1.702 * rng.lognormal(-0.2, 0.3, ITEMS), b=rng.uniform(-3, 3, ITEMS), c=CHANCE)
    curves, theta = Curves.of(bank), rng.normal(size=PERSONS)
    for label, all_scores in (("score 8", False), ("ten scores", True)):
        seconds, (results, _) = timed(lambda wanted=all_scores: sit(bank, Simulated(bank, curves, theta), wanted))
        print(f"tailorcat, simulation, {label}: {PERSONS / seconds:9,.0f} examinees a second")
    print(f"{ITEMS} items, 9 strata, mean length {results.answers.lengths.mean():.1f}")

    marks = (rng.random((REPLAYED, ITEMS)) < curves.probability(theta[:REPLAYED, None])).astype(np.int8)
    recorded = Recorded(Answers.from_matrix(marks))
    seconds, (results, scores) = timed(lambda: sit(bank, recorded, True))
    print(f"tailorcat, replay, ten scores: {REPLAYED / seconds:9,.0f} examinees a second")
    if find_spec("fast_mlsirm"):
        compare(bank, marks, results, scores)
    else:
        print("fast-mlsirm is not installed, so there is no comparison.")


if __name__ == "__main__":
    main()
