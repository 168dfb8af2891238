"""How long each report takes to draw, small and large, and its size. Run: python benchmarks/reports.py [NAME ...]"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from files import bank_of

import tailorcat
from tailorcat.bank import Bank
from tailorcat.lab.listing import Listing
from tailorcat.models.curves import Curves
from tailorcat.results import Result

SIZES = (30, 20), (5_000, 100)
STUDY = """
replications = 2
[[method]]
method = ["irt", "fixed"]
length = 10
"""


def results(persons: int, items: int, folder: Path) -> dict[str, Callable[[], Result]]:
    random = np.random.default_rng(0)
    difficulty = np.sort(random.standard_normal(items))
    labels = np.array(["A1", "A2", "B1", "B2"])[np.arange(items) * 4 // items]
    bank = Bank.of(items, a=random.lognormal(0.2, 0.3, items), b=difficulty, difficulty=labels)
    bank = bank.with_columns(level=np.arange(items) * 4 // items)
    chance = Curves.of(bank).probability(random.standard_normal((persons, 1)))
    before, after = (random.random((2, persons, items)) < chance).astype(float)
    study = folder / f"study{persons}.toml"
    study.write_text(f"{STUDY}[[bank]]\nitems = {items}\n[[population]]\npersons = {persons}")

    def replay(method: str) -> Callable[[], Result]:
        return lambda: tailorcat.replay(before, bank=bank, method=method, length=10)

    return {
        **{method: replay(method) for method in ("selfcal", "irt", "stradaptive", "tailor")},
        "simulate": lambda: tailorcat.simulate(bank, persons=persons, method="irt", length=10),
        "score": lambda: tailorcat.score(before, bank=bank),
        "calibrate": lambda: tailorcat.calibrate(before),
        "analyze": lambda: tailorcat.analyze(before, group=["north", "south"] * (persons // 2)),
        "link": lambda: tailorcat.link(bank, bank.with_columns(b=difficulty + random.normal(0.5, 0.1, items))),
        "cuts": lambda: tailorcat.cuts(bank),
        "change": lambda: tailorcat.change(before, after, bank=bank),
        "study": lambda: tailorcat.study(study, workers=1),
        "bank": lambda: Listing(bank_of(2 * persons, "plain")),
    }


def measure(title: str, make: Callable[[], Result], page: Path) -> None:
    """A result computes much of itself on first use, so that counts as part of its report."""
    start = time.process_time()
    result = make()
    made = time.process_time()
    result.report(page)
    drawn, size = time.process_time() - made, page.stat().st_size / 1000
    print(f"{title:28} result {made - start:5.2f} s of CPU, report {drawn:5.2f} s, {size:6,.0f} kB", flush=True)


def main(folder: Path, wanted: list[str]) -> None:
    import tailorcat.reports.page

    jobs = [
        (name, f"{name}, {persons:,} x {items}", make)
        for persons, items in SIZES
        for name, make in results(persons, items, folder).items()
    ]
    jobs += [("weiss1973", "weiss1973", lambda: tailorcat.reproduce("weiss1973"))]
    jobs += [("cliff1979", "cliff1979, 2 runs", lambda: tailorcat.reproduce("cliff1979", runs=2))]
    for name, title, make in jobs:
        if name in wanted or not wanted:
            measure(title, make, folder / "report.html")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), sys.argv[1:])
