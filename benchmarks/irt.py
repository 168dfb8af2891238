"""Simulation speed of irt beside mirt and catsim, where installed, and the memory of a million examinees.

On one core: python benchmarks/all.py irt
"""

import sys
import time
import tracemalloc
from importlib.util import find_spec

import numpy as np

import tailorcat

ITEMS, LENGTH, TOPICS, RATE = 500, 30, 5, 0.25
random = np.random.default_rng(0)
A, B, C = random.lognormal(0.2, 0.3, ITEMS), random.normal(size=ITEMS), random.uniform(0.1, 0.25, ITEMS)
BANK = tailorcat.Bank.of(ITEMS, a=A, b=B, c=C, topic=[f"t{item % TOPICS}" for item in range(ITEMS)])
LIMITS = {"topics": {f"t{topic}": 1 for topic in range(TOPICS)}, "max_exposure": RATE}


def timed(work, runs):
    """The least processor time of a few runs, and the result."""
    seconds = []
    for _ in range(runs):
        start = time.process_time()
        result = work()
        seconds.append(time.process_time() - start)
    return min(seconds), result


def ours(label, persons, runs=2, **options):
    def work():
        results = tailorcat.simulate(BANK, method="irt", length=LENGTH, persons=persons, **options)
        return results.summary

    seconds, summary = timed(work, runs)
    print(
        f"{label:42} {persons / seconds:9,.0f} a second  RMSE {summary['rmse']:.4f}  "
        f"top exposure {summary['max_exposure']:.3f}"
    )
    return persons / seconds


def theirs(label, persons, constrained):
    from mirt.cat import CATEngine
    from mirt.cat.content import ContentArea, ContentBlueprint
    from mirt.cat.exposure import SympsonHetter
    from mirt.models import ThreeParameterLogistic

    model = ThreeParameterLogistic(n_items=ITEMS)
    model.set_parameters(discrimination=A, difficulty=B, guessing=C)
    model._is_fitted = True  # mirt runs a test only on a model that says it was fitted.
    limits = {}
    if constrained:
        each = LENGTH // TOPICS
        areas = [ContentArea(f"t{topic}", set(range(topic, ITEMS, TOPICS)), each, each) for topic in range(TOPICS)]
        # With no parameters its lottery refuses nothing: the quickest case for mirt, and not an RMSE to compare.
        limits = {"content_constraint": ContentBlueprint(areas), "exposure_control": SympsonHetter(target_rate=RATE)}
    engine = CATEngine(model, se_threshold=1e-9, max_items=LENGTH, seed=0, **limits)
    theta = np.random.default_rng(1).standard_normal(persons)
    seconds, results = timed(lambda: engine.run_batch_simulation(theta), runs=2)
    rmse = np.sqrt(np.mean((np.array([each.theta for each in results]) - theta) ** 2))
    print(f"{label:42} {persons / seconds:9,.0f} a second  RMSE {rmse:.4f}")
    return persons / seconds


def catsim(persons):
    """It has no EAP, so it estimates by maximum likelihood."""
    from catsim.estimation import NumericalSearchEstimator
    from catsim.initialization import FixedPointInitializer
    from catsim.selection import MaxInfoSelector
    from catsim.simulation import Simulator
    from catsim.stopping import TestLengthStopper

    theta = np.random.default_rng(1).standard_normal(persons)
    simulator = Simulator(np.column_stack([A, B, C, np.ones(ITEMS)]), theta)
    rules = FixedPointInitializer(0), MaxInfoSelector(), NumericalSearchEstimator(), TestLengthStopper(max_items=LENGTH)
    seconds, _ = timed(lambda: simulator.simulate(*rules), runs=1)
    print(f"{'catsim, information + ML':42} {persons / seconds:9,.0f} a second  RMSE {simulator.rmse:.4f}")
    return persons / seconds


def speed():
    by_likelihood = ours("information + ML", 2000, estimator="ml")
    if find_spec("catsim"):
        print(f"  ours is {by_likelihood / catsim(60):,.0f} times as fast")
    plain = ours("information + EAP", 100_000)
    capped = ours("topics and a running cap", 30_000, **LIMITS)
    tuned = ours("topics and Sympson-Hetter, with its set-up", 100_000, exposure_control="sympson-hetter", **LIMITS)
    if not find_spec("mirt"):
        print("mirt is not installed, so there is no comparison.")
        return
    print(f"  ours is {plain / theirs('mirt, information + EAP', 5000, False):,.0f} times as fast")
    slow = theirs("mirt, topics and Sympson-Hetter", 60, True)
    print(f"  ours is {capped / slow:,.0f} times as fast with the cap, and {tuned / slow:,.0f} with Sympson-Hetter")


def rules():
    for selection in ("difficulty", "kullback-leibler", "posterior-variance", "a-stratified"):
        ours(selection, 2000, runs=1, selection=selection)
    for estimator in ("map", "wle", "owen"):
        ours(estimator, 2000, runs=1, estimator=estimator)


def memory():
    tracemalloc.start()
    summary = tailorcat.simulate(BANK, method="irt", length=LENGTH, persons=1_000_000).summary
    print(f"{summary['persons']:,} examinees: {tracemalloc.get_traced_memory()[1] / 1e6:,.0f} MB allocated at the peak")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("speed", "rules", "memory"):
        {"speed": speed, "rules": rules, "memory": memory}[part]()
