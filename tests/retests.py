"""Two terms of testing on made-up people, for the tests and benchmarks of change."""

from dataclasses import replace

import made_up
import numpy as np
from scipy.special import ndtri

import tailorcat
from tailorcat.bank import Bank, Item
from tailorcat.grading import level_places

LEVELS = {"A1": 0, "A2": 30, "B1": 45, "B2": 60, "C1": 75}
ABILITIES = {"low": -1.28, "middle": 0.0, "high": 1.28}
"""The first cohort's 10th, 50th and 90th percentiles."""


def chances(truth, theta):
    c = truth.column("c")
    return c + (1 - c) / (1 + np.exp(-truth.column("a") * (np.asarray(theta)[:, None] - truth.column("b"))))


def marks_of(truth, theta, random):
    return (random.random((len(theta), len(truth))) < chances(truth, theta)).astype(float)


def class_twice(seed, gains, *, items=100, length=20, known=False, mean=0.0, first=None, second=None):
    """The Results of 28 pupils, then of a retest on unseen questions after each of the gains, in SDs."""
    truth, random = made_up.bank(items, seed, c=0.2), np.random.default_rng([seed, 2])
    theta, bank = random.normal(mean, 1, 28), truth if known else Bank.of(items)
    before = tailorcat.replay(marks_of(truth, theta, random), bank=bank, length=length, seed=seed, **first or {})
    seen, found = before.answers.matrix() >= 0, [before]
    for gain in gains:
        marks = np.where(seen & (2 * length <= items), np.nan, marks_of(truth, theta + gain, random))
        options = {"length": length, "seed": seed + 1000} | (second or {})
        found.append(tailorcat.replay(marks, bank=before.learned_bank(), **options))
    return found


def two_terms(seed, persons=400, length=25):
    """The second cohort is 0.4 SD abler, and the bank of 200 has gained 50 hard questions and retired 20.

    Gives the figures of the second term, by whether it is frozen.
    """
    random, old = np.random.default_rng([seed, 3]), made_up.bank(200, seed, c=0.2)
    added = (Item(f"new{n}", a=random.lognormal(0.3, 0.3), b=random.normal(1.5, 0.5), c=0.2) for n in range(50))
    truth, theta = Bank((*old.items, *added)), random.permutation(ndtri((np.arange(persons) + 0.5) / persons))
    marks = marks_of(old, theta, random), marks_of(truth, theta + 0.4, random)
    wholes = [100 * each[:, :200].mean(axis=1) for each in marks]
    options = {"length": length, "levels": LEVELS, "seed": seed, "max_exposure": 0.5}
    first = tailorcat.replay(marks[0], bank=Bank.of(200), **options)
    retired = set(random.choice(old.ids, 20, replace=False))
    kept = (replace(item, use="retired") if item.id in retired else item for item in first.learned_bank())
    bank, found = Bank((*kept, *map(Item, truth.ids[200:]))), {}
    true = np.array(list(LEVELS))[level_places(LEVELS.values(), wholes[1])]
    for frozen in True, False:
        second = tailorcat.replay(marks[1], bank=bank, frozen=frozen, **options)
        gained = second.percent.estimate.mean() - first.percent.estimate.mean()
        figures = {"gain": second.score.mean() - first.score.mean()}
        figures["gain by percent"] = 0.4 * gained / (wholes[1].mean() - wholes[0].mean())
        # What is expected at an ability is its true percent, which has not moved, plus the bias there.
        moved = bias(second, wholes[1], theta + 0.4) - bias(first, wholes[0], theta)
        figures |= {f"moved {name}": each for name, each in zip(ABILITIES, moved, strict=True)}
        for name in "likeliest", "runner_up":
            grades = second.grades()
            figures[f"overstated {name}"] = 100 * np.mean(grades[f"{name}_probability"] - (grades[name] == true))
        found[frozen] = figures
    return found


def bias(results, whole, theta):
    """Of percent at each of ABILITIES, from a parabola through everyone's errors."""
    return np.polyval(np.polyfit(theta, results.percent.estimate - whole, 2), list(ABILITIES.values()))
