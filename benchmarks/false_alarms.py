"""False alarms and power of person fit and DIF, with two groups one standard deviation apart.

python benchmarks/false_alarms.py [RUNS [PERSONS [DESIGN ...]]]
"""

import sys
import time
from collections import defaultdict
from dataclasses import replace

import numpy as np

from tailorcat.bank import Bank
from tailorcat.lab.analysis.basis import Basis
from tailorcat.lab.analysis.fairness import TOO_FEW, fairness
from tailorcat.lab.analysis.persons import person_fit
from tailorcat.lab.calibrate import calibrate
from tailorcat.lab.examinees import Recorded
from tailorcat.methods.plan import Plan
from tailorcat.models.curves import Curves
from tailorcat.responses import Answers, Numbered, Responses
from tailorcat.sitting.cohort import run


def cohort(design, seed, persons, faults=False):
    """With faults, every tenth item is 0.8 harder for the focal group, and as many are half as steep for it; every
    twentieth person answers a third of the items by the toss of a coin. The curves are estimated from the answers."""
    random, items = np.random.default_rng(seed), 100 if design in ("irt", "selfcal") else 40
    bank = Bank.of(items, a=random.lognormal(0.2, 0.3, items), b=random.standard_normal(items))
    focal, true = np.arange(persons)[:, None] % 2, Curves.of(bank)
    theta, kind = random.standard_normal((persons, 1)) + 0.5 - focal, np.arange(items) % 10
    a, b = true.a / (1 + faults * focal * (kind == 1)), true.b + 0.8 * faults * focal * (kind == 0)
    chance = replace(true, a=a, b=b).probability(theta)
    chance[faults & (np.arange(persons)[:, None] % 20 == 0) & (random.random(chance.shape) < 1 / 3)] = 0.5
    marks, plan = (random.random(chance.shape) < chance).astype(np.int8), None
    if design == "incomplete":
        marks[random.random(marks.shape) < 0.3 + 0.3 * focal] = -1
    answers = Answers.from_matrix(marks)
    if design in ("irt", "selfcal"):
        bank, plan = bank if design == "irt" else Bank.of(items), Plan.of(method=design, length=20, seed=seed)
        answers = run(plan.build(bank), Recorded(answers), None).answers
    groups = ["focal" if each else "reference" for each in focal.ravel()]
    responses = Responses(Numbered(persons), bank.ids, answers, groups=groups)
    return Basis(responses, bank, calibrate(responses).fit.curves(), plan is not None, plan)


def alarms(basis, seed, faults=False):
    """Whether each test at 5% sounded: on everything if all is clean, and otherwise on the faults of its kind."""
    found, ways = {}, {"": basis}
    if basis.adaptive:
        wide = replace(basis.responses, answers=Answers.from_matrix(basis.responses.answers.matrix()))
        ways |= {", no plan": replace(basis, plan=None), ", no order": replace(basis, plan=None, responses=wide)}
    for way, each in ways.items():
        fit = person_fit(each, seed)
        for name, p in (("lz*", fit.lz_star_p), ("Guttman", fit.guttman_p)):
            p = p[:: 20 if faults else 1]
            found[name + way] = list(p[np.isfinite(p)] <= 0.05)
    records = fairness(basis, "reference").comparisons[0].records
    for name, kind in (("mh_p", 0), ("uniform_p", 0), ("nonuniform_p", 1), ("flags", 0)):
        judged = [each[name] for each in (records[kind::10] if faults else records) if each["ets_class"] != TOO_FEW]
        found[name] = [bool(value) if name == "flags" else value < 0.05 for value in judged]
    return found


def main(runs=5, persons=2000, *designs):
    for design in designs or ("irt", "selfcal", "incomplete", "complete"):
        start, found = time.process_time(), defaultdict(lambda: ([], []))
        for seed in range(int(runs)):
            for faults in (False, True):
                for name, sounded in alarms(cohort(design, seed, int(persons), faults), seed, faults).items():
                    found[name][faults].extend(sounded)
        print(f"{design} ({time.process_time() - start:.0f} s of CPU)")
        for name, (clean, faulty) in found.items():
            print(f"  {name:20} false alarms {np.mean(clean):6.1%} of {len(clean):<7,} power {np.mean(faulty):4.0%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
