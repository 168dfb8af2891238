"""Do results hold from one term to the next, and is noise kept from being called change?

python benchmarks/two_terms.py [terms | change] [SEEDS]
"""

import sys
from pathlib import Path

import numpy as np

import tailorcat

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from retests import class_twice, two_terms

RETESTS = {
    "100 unknown items, 20 asked": {},
    "40 unknown items, 10 asked": {"items": 40, "length": 10},
    "200 unknown items, then frozen": {"items": 200, "second": {"frozen": True}},
    "calibrated": {"known": True},
    "calibrated, an able class, then frozen": {"known": True, "mean": 1.0, "second": {"frozen": True}},
    "calibrated, a very able class, 10 asked": {"known": True, "mean": 2.0, "length": 10, "second": {"frozen": True}},
    "all of 30 items, twice": {"items": 30, "length": 30},
}


def terms(seeds):
    runs = [two_terms(seed) for seed in range(seeds)]
    for frozen in True, False:
        print("frozen" if frozen else "not frozen", "(mean, its standard error, least, most)")
        for name in runs[0][frozen]:
            found = np.array([run[frozen][name] for run in runs])
            error = found.std(ddof=1) / np.sqrt(seeds)
            print(f"  {name:24}{found.mean():7.2f}{error:6.2f}{found.min():7.2f}{found.max():7.2f}")


def change(seeds):
    print(f"{'classes of 28':40}no change: pupils, class called changed; 0.5 SD gain: pupils, class found")
    for name, design in RETESTS.items():
        rows = []
        for seed in range(seeds):
            before, *later = class_twice(seed, (0, 0.5), **design)
            same, grown = (tailorcat.change(before, after).summary for after in later)
            false = 1 - same["no_clear_change"] / 28, same["verdict"] != "no clear change"
            rows.append((*false, grown["grew"] / 28, grown["verdict"] == "grew"))
        print(f"{name:40}", *(f"{share:14.1%}" for share in np.mean(rows, axis=0)))


if __name__ == "__main__":
    for job in terms, change:
        if sys.argv[1:2] in ([], [job.__name__]):
            job(int(sys.argv[2]) if len(sys.argv) > 2 else 20)
