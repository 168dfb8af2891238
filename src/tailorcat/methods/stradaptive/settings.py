"""Settings of the stradaptive test. Branching and termination default to those of Weiss's (1973) live tests."""

from dataclasses import dataclass
from typing import Literal

from tailorcat.errors import UserError
from tailorcat.methods.stradaptive.notation import MOST_STRATA, parse_entry_question, parse_range, parse_schedule
from tailorcat.settings import Settings, setting


@dataclass(frozen=True)
class StradaptiveSettings(Settings):
    strata: int = setting(9, "How many strata of difficulty to cut the bank into.", low=2, high=MOST_STRATA)
    stratify: Literal["equal-count", "equal-width"] = setting(
        "equal-count", "Strata with as many items each, or with the same range of difficulty each."
    )
    difficulty_range: str | None = setting(
        None, "The range that equal-width strata divide, like '-3 to 3'. By default, the bank's own."
    )
    min_discrimination: float | None = setting(
        None, "Leave out items whose irt_a (with D = 1), or else item_total, is lower. Weiss's floor is 0.51."
    )
    local_after: int | None = setting(
        None,
        "After this many items of a stratum, order the rest by discrimination among neighbouring abilities.",
        low=0,
    )

    entry: int | None = setting(None, "The stratum to start in, when nothing is known. By default, the middle one.")
    prior_range: str | None = setting(
        None, "The scale of people's priors, weakest first, like '0 to 100'. By default a prior is a stratum."
    )
    entry_question: str | None = setting(
        None, "A question that sets the entry stratum: gpa, self-rating, or 'text | option=stratum | ...'."
    )

    step_up: int = setting(1, "Strata to climb after a right answer.", low=1, high=MOST_STRATA)
    step_down: int = setting(1, "Strata to drop after a wrong answer.", low=1, high=MOST_STRATA)
    step_schedule: str | None = setting(
        None, "Other steps for the first answers: '2/2 for 10' is up two, down two for the first ten."
    )
    option_steps: bool = setting(True, "Drop by the wrong option chosen, where the bank has steps_down.")

    ceiling_rule: Literal["chance", "binomial", "interval"] = setting(
        "chance",
        "The ceiling is a stratum with a share right at or below chance, not significantly above chance, "
        "or whose confidence interval reaches chance.",
    )
    ceiling_count: int = setting(5, "The fewest answers in a stratum that can make it the ceiling.", low=1, high=20_000)
    ceiling_alpha: float = setting(
        0.05, "The binomial test's alpha, or one minus the interval's confidence.", low=1e-9, high=0.999
    )
    chance: float | None = setting(
        None, "The chance of a right guess. By default from the number of options, or else irt_c.", low=0, high=0.99
    )
    target_consistency: float | None = setting(
        None, "After the ceiling, go on until the SD of the difficulties answered right is at most this.", low=0
    )

    def check(self) -> None:
        if self.difficulty_range is not None:
            parse_range("difficulty_range", self.difficulty_range)
            if self.stratify != "equal-width":
                raise UserError("difficulty_range is for equal-width strata. Drop it, or set stratify to equal-width.")
        if self.prior_range is not None:
            parse_range("prior_range", self.prior_range)
            if self.entry_question is not None:
                raise UserError("prior_range and entry_question each say what a prior means. Drop one of them.")
        if self.entry_question is not None:
            parse_entry_question(self.entry_question)
        if self.step_schedule is not None:
            parse_schedule(self.step_schedule)
