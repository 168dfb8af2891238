"""Settings of the laboratory. Nothing here loads NumPy."""

from dataclasses import dataclass
from typing import Literal

from tailorcat import limits
from tailorcat.settings import Settings, Shares, setting


@dataclass(frozen=True)
class Population(Settings):
    """Who is simulated."""

    persons: int = setting(1000, "How many examinees to simulate.", low=1, high=limits.PERSONS.most)
    mean: float = setting(0.0, "Their mean ability.", low=-10, high=10)
    sd: float = setting(1.0, "The standard deviation of their abilities.", low=0, high=10)
    blind: bool = setting(False, "Hide the true item parameters from the method, as in a bank never pretested.")
    prior_validity: float | None = setting(
        None, "Give each examinee a prior, a standard score that correlates this much with ability.", low=-1, high=1
    )


@dataclass(frozen=True)
class CutScale(Settings):
    """Cuts to convert. Unlike a test's, they may be on any scale."""

    cut: float | None = setting(None, "A pass mark to convert.")
    levels: Shares | None = setting(None, "Levels to convert, each with its start, like 'A1=0, A2=35, B1=60'.")
    scale: Literal["percent", "raw", "theta"] = setting("percent", "The scale that those are given on.")


@dataclass(frozen=True)
class Placing(Settings):
    """The test that will place people."""

    length: int = setting(20, "How many items each person will get.", low=1)
    persons: int = setting(100, "How many people will sit the test.", low=1, high=limits.PERSONS.most)
    frozen: bool = setting(False, "The test will score by what the bank already knows.")


@dataclass(frozen=True)
class Replication(Settings):
    """How a paper's simulation is repeated."""

    runs: int | None = setting(None, "Runs of each condition (cliff1979).", low=1, high=10_000)
    seed: int | None = setting(None, "The same seed gives the same result (cliff1979).", low=0, high=2**53 - 1)


@dataclass(frozen=True)
class Calibrating(Settings):
    """How item curves are estimated."""

    model: Literal["rasch", "2pl", "3pl"] = setting("2pl", "The item curve.")
    priors: bool = setting(True, "Use weak priors, which keep the estimates finite on few answers.")
    anchors: bool = setting(True, "Keep the parameters that the bank already has, and put the rest on their scale.")
    max_iterations: int = setting(500, "Give up after this many EM steps.", low=1, high=100_000)
