"""Time `calibrate` on one core, beside mirt and girth where installed: python benchmarks/all.py calibrate"""

import time
from importlib.util import find_spec

import numpy as np

import tailorcat

CASES = [(10_000, 100, 100), (20_000, 300, 30)]


def made_up(persons, items, each):
    random = np.random.default_rng(0)
    a, b = random.lognormal(0.2, 0.3, items), random.normal(size=items)
    chance = 1 / (1 + np.exp(-a * (random.normal(size=(persons, 1)) - b)))
    marks = (random.random(chance.shape) < chance).astype(float)
    marks[random.random(chance.shape).argsort(axis=1) >= each] = np.nan
    return marks


def best_time(work, *arguments, runs=3, **options):
    times = []
    for _ in range(runs):
        start = time.process_time()
        result = work(*arguments, **options)
        times.append(time.process_time() - start)
    return min(times), result


def with_errors(marks):
    return tailorcat.calibrate(marks).to_dict()


for persons, items, each in CASES:
    marks = made_up(persons, items, each)
    bare, result = best_time(tailorcat.calibrate, marks)
    full, _ = best_time(with_errors, marks)
    loss = tailorcat.calibrate(marks, priors=False).log_likelihood - result.log_likelihood
    print(f"2PL, {persons:,} x {items}, {each} answers each")
    print(f"  tailorcat: {bare:.3f} s, {full:.3f} s with standard errors")
    print(f"  log-likelihood {result.log_likelihood:.2f}, {loss:.2f} below the best")
    if find_spec("mirt"):
        import mirt

        codes = np.nan_to_num(marks, nan=-1).astype(int)
        mirt.fit_mirt(codes[:100, :5])  # Its first call loads more of the package.
        for errors, ours in ((False, bare), (True, full)):
            theirs, peer = best_time(mirt.fit_mirt, codes, runs=1, compute_standard_errors=errors)
            print(f"  mirt, errors {errors}: {theirs:.3f} s ({theirs / ours:.1f}x), reports {peer.log_likelihood:.2f}")

if find_spec("girth"):
    import girth

    marks = made_up(1000, 40, 40)
    ours, result = best_time(tailorcat.calibrate, marks, priors=False)
    theirs, peer = best_time(girth.twopl_mml, marks.T.astype(int), runs=2)
    apart = np.abs(peer["Difficulty"] - result.bank.column("b")).max()
    print("2PL, 1,000 x 40, without priors")
    print(f"  tailorcat: {ours:.3f} s; girth: {theirs:.3f} s ({theirs / ours:.1f}x); difficulties within {apart:.3f}")
