"""Small stradaptive pools, and people who answer from a script."""

import numpy as np

from tailorcat import start
from tailorcat.bank import Bank


def ladder(strata=9, size=12, **columns):
    """Item "s.k" is the k-th of stratum s, and its difficulty is s."""
    ids = [f"{stratum}.{place}" for stratum in range(1, strata + 1) for place in range(1, size + 1)]
    numbers = np.repeat(np.arange(1, strata + 1), size)
    return Bank.of(ids, **{"stratum": numbers, "b": numbers.astype(float), "c": 0.2, **columns})


def sat(bank, signs, *, prior=None, exclude=(), chosen=None, **options):
    """A live test in which "p" answers as `signs` says, until they or the test run out."""
    sitting = start(bank, method="stradaptive", **options)
    sitting.admit("p", prior=prior, exclude=exclude)
    for stage, sign in enumerate(signs):
        if not (item := sitting.next_item("p")):
            break
        sitting.answer("p", item.id, correct=sign == "+", option=chosen[stage] if chosen else None)
    return sitting


def person(bank, signs, **options):
    return sat(bank, signs, **options).results().persons()[0]
