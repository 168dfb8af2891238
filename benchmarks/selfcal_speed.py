"""selfcal's time and memory, on one core: python benchmarks/all.py selfcal_speed"""

import time
import tracemalloc

import numpy as np

import tailorcat


def bank(items):
    random = np.random.default_rng(items)
    return tailorcat.Bank.of(items, a=random.lognormal(0.3, 0.3, items), b=random.normal(size=items), c=0.2)


def cohort():
    def work():
        results = tailorcat.simulate(bank(500), persons=10_000, length=20, blind=True)
        return results.summary["correlation"], results.percent

    start = time.process_time()
    correlation, _ = work()
    seconds = time.process_time() - start
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    print(f"10,000 x 500, 20 asked, with percent: {seconds:.1f} s, {peak:.0f} MB allocated, r = {correlation:.3f}")


def live():
    truth, random = bank(2000), np.random.default_rng(0)
    sitting, person = tailorcat.start(tailorcat.Bank.of(2000), length=20), 0
    for cohort in 30, 300, 1000:
        times = []
        while person < cohort:
            person, theta = person + 1, random.normal()
            for _ in range(20):
                start = time.process_time()
                item = sitting.next_item(str(person))
                true = truth.items[int(item.id)]
                right = random.random() < 0.2 + 0.8 / (1 + np.exp(true.a * (true.b - theta)))
                sitting.answer(str(person), item.id, correct=right)
                times.append(1000 * (time.process_time() - start))
        print(
            f"live step, 2,000 items, up to {cohort:,} people: median {np.median(times):.2f} ms, "
            f"mean with refits {np.mean(times):.2f} ms, longest {max(times):.0f} ms"
        )


if __name__ == "__main__":
    cohort()
    live()
