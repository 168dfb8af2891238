"""TAILOR's speed and memory on one core: python benchmarks/tailor.py [RESPONSES.csv]

With a file, it is replayed in each order of arrival.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import sys
import time
import tracemalloc

import numpy as np

import tailorcat
from tailorcat.bank import Bank
from tailorcat.formats.responses import read_responses
from tailorcat.lab import cliff1979
from tailorcat.lab.examinees import Recorded
from tailorcat.methods.plan import Plan
from tailorcat.responses import Answers
from tailorcat.sitting.cohort import run


def simulated(persons, items):
    return cliff1979.birnbaum(cliff1979.Condition(0, persons, items, 1, 0, 0, 1, 0), np.random.default_rng(0))[1]


def cohort(name, answers, arrival="together"):
    def once():
        return run(Plan.of(method="tailor", arrival=arrival).build(Bank.of(answers.n_items)), Recorded(answers))

    start = time.process_time()
    lengths = once().answers.lengths
    line = f"{name}, {arrival}: {time.process_time() - start:.2f} s, {lengths.mean():.1f} items each"
    if arrival == "together":
        # Tracing slows the run, so memory has a run of its own.
        tracemalloc.start()
        once()
        line += f", {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB allocated at the peak"
        tracemalloc.stop()
    print(line, flush=True)


def live(persons, items, earlier_answers=20, timed=5):
    """The time from an answer to the next item, for the last few people of a large sitting."""
    marks, random = simulated(persons, items), np.random.default_rng(1)
    sitting = tailorcat.start(Bank.of(items), method="tailor", length=earlier_answers)
    for person, row in enumerate(marks[:-timed]):
        asked = random.choice(items, earlier_answers, replace=False)
        sitting.admit(str(person), answered=[(str(item), bool(row[item]), None) for item in asked])
    steps = []
    for person in range(persons - timed, persons):
        item = sitting.next_item(str(person))
        while item:
            start = time.perf_counter()
            sitting.answer(str(person), item.id, correct=bool(marks[person, int(item.id)]))
            item = sitting.next_item(str(person))
            steps.append(time.perf_counter() - start)
    print(f"A live step, {persons:,} persons x {items:,} items: median {np.median(steps) * 1e3:.1f} ms", flush=True)


if __name__ == "__main__":
    cohort("1,000 persons x 200 items", Answers.from_matrix(simulated(1000, 200)))
    for size in [(30, 60), (2400, 100), (5000, 1000)]:
        live(*size)
    began = time.process_time()
    cliff1979.reproduce()
    print(f"reproduce cliff1979: {time.process_time() - began:.1f} s", flush=True)
    for path in sys.argv[1:]:
        for order in ("together", "one-by-one", "own-pace"):
            cohort(path, read_responses(path).answers, order)
