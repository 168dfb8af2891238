"""The tables of a study file. Nothing here loads NumPy."""

import math
import re
from dataclasses import dataclass
from typing import Literal

from tailorcat import limits
from tailorcat.errors import UserError, suggestion
from tailorcat.settings import Settings, setting

CONDITIONS = limits.Limit(2_000, "conditions")
CELLS = limits.Limit(200_000, "cells (conditions times replications)")
ABILITIES = limits.Limit(101, "abilities in a grid")
FILE_BYTES = limits.Limit(1_000_000, "bytes (1 MB) in a study file")

FAMILIES = ("normal", "uniform", "lognormal", "beta")
BOUNDS = {"a": (0.01, 50.0), "b": (-20.0, 20.0), "c": (0.0, 0.95)}
"""Of generated parameters. A draw beyond one is moved to it."""


def distribution(name: str, text: str) -> tuple[str, float, float]:
    """A family of FAMILIES and its two parameters. A lone number is a uniform distribution of no width."""
    call = re.fullmatch(r"\s*(\w+)\s*\((.*),(.*)\)\s*", text.lower())
    try:
        first, second = map(float, call.group(2, 3) if call else (text, text))
    except ValueError:
        raise UserError(f"{name} must be a number or look like 'normal(0, 1)', not '{text}'.") from None
    family = call[1] if call else "uniform"
    if family not in FAMILIES:
        raise UserError(f"{name} cannot follow '{family}'. {suggestion(family, FAMILIES)}")
    low, high = BOUNDS[name]
    fits, cure = {
        "uniform": (low <= first <= second <= high, f"Keep from {low:g} to {high:g}, the lower first."),
        "normal": (low <= first <= high and 0 <= second <= 20, f"Give a mean from {low:g} to {high:g} and an SD."),
        "lognormal": (abs(first) <= 5 and 0 <= second <= 5, "Give the mean and SD of the logarithm, each up to 5."),
        "beta": (0 < first < math.inf and 0 < second < math.inf, "Give two numbers above 0."),
    }[family]
    if not fits:
        raise UserError(f"{name} cannot be '{text}'. {cure}")
    return family, first, second


def grid(text: str) -> list[float]:
    try:
        low, high, step = map(float, re.split(" to | by ", text.lower()))
    except ValueError:
        low = high = step = math.nan
    if not (-10 <= low < high <= 10 and 0.001 <= step <= high - low):
        raise UserError(f"abilities must look like '-3 to 3 by 0.5', within -10 to 10, not '{text}'.")
    count = int((high - low) / step + 1e-9) + 1
    ABILITIES.check(count, f"'{text}'")
    return [round(low + place * step, 9) + 0.0 for place in range(count)]


@dataclass(frozen=True)
class Heading(Settings):
    """What stands before the first table."""

    title: str | None = setting(None, "Of the report. By default, the file's name.")
    about: str | None = setting(None, "A paragraph for the top of the report.")
    replications: int = setting(20, "How often each condition is run, on new draws.", low=1, high=10_000)
    seed: int = setting(0, "The same seed gives the same result.", low=0, high=2**53 - 1)
    cut: float | None = setting(None, "The pass mark, in percent of the whole test.", low=0, high=100)
    baseline: str | None = setting(None, "The name of the method that the others are compared with.")


@dataclass(frozen=True)
class Showing(Settings):
    blind: bool = setting(False, "Hide the true item parameters from the method.")


@dataclass(frozen=True)
class Generating(Settings):
    """A bank drawn anew in each replication."""

    items: int = setting(200, "How many items.", low=1, high=limits.ITEMS.most)
    a: str = setting("lognormal(0.2, 0.3)", "The slopes.")
    b: str = setting("normal(0, 1)", "The difficulties.")
    c: str = setting("0", "The chances of a right guess.")
    irt_scale: float = setting(1.0, "The metric D of the slopes: 1.702 for the normal ogive's.", low=0.1, high=10)
    label_validity: float | None = setting(
        None, "Give each item an author's guess that correlates this much with its difficulty.", low=-1, high=1
    )

    def check(self) -> None:
        for name in BOUNDS:
            distribution(name, getattr(self, name))


@dataclass(frozen=True)
class Replaying(Settings):
    persons: int | None = setting(None, "The size of a cohort. By default, everyone.", low=2)
    items: Literal["unknown", "calibrated", "given"] = setting(
        "unknown", "What the method knows of the items: nothing, what other people's answers say, or the bank's values."
    )
    folds: int = setting(5, "How many folds the people are cut into for calibration.", low=2, high=100)


@dataclass(frozen=True)
class Reading(Settings):
    """What is read from one run of a method. Several readings share the run."""

    score: str = setting("score", "The method's own, percent, eap, or a field of its persons' JSON, like scores.7.")
    scale: Literal["own", "equated"] | None = setting(None, "Take the score as a theta, or equate it to the truth.")
    detail: str | None = setting(None, "A field of the persons' JSON that might predict the size of the error.")
