"""The settings that are written as short texts: ranges, branching schedules and entry questions."""

import math
import re
from dataclasses import dataclass

from tailorcat import limits
from tailorcat.errors import UserError, suggestion

MOST_STRATA = 100


@dataclass(frozen=True)
class Phase:
    """For this many answers, a right one moves `up` strata and a wrong one `down`."""

    up: int
    down: int
    answers: int


@dataclass(frozen=True)
class EntryQuestion:
    text: str
    options: tuple[str, ...]
    strata: tuple[int, ...]
    """The entry stratum of each option."""


FIGURE_3 = {
    "gpa": EntryQuestion(
        "What is your grade point average so far?",
        (*(f"{top / 100 - 0.24:.2f} to {top / 100:.2f}" for top in range(400, 200, -25)), "2.00 or less"),
        tuple(range(9, 0, -1)),
    ),
    "self-rating": EntryQuestion(
        "Out of ten people, how many do you think you are better than at this subject?",
        tuple(f"{count} out of 10" for count in range(1, 10)),
        tuple(range(1, 10)),
    ),
}
"""Weiss's two entry questions, for a pool of nine strata."""


def parse_range(name: str, text: str) -> tuple[float, float]:
    try:
        first, last = map(float, re.split(r"to|,", text.lower()))
    except ValueError:
        first = last = math.nan
    if not math.isfinite(last - first) or first == last:
        raise UserError(f"{name} must be two different numbers, like '0 to 100', not '{text}'.")
    return first, last


def parse_schedule(text: str) -> list[Phase]:
    phases = []
    for part in text.split(","):
        found = re.fullmatch(r"(\d{1,9})\s*/\s*(\d{1,9})\s+for\s+(\d{1,9})", part.strip().lower())
        if not found:
            raise UserError(f"step_schedule must look like '3/3 for 2, 2/2 for 8' (up/down for answers), not '{text}'.")
        phase = Phase(*map(int, found.groups()))
        if min(phase.up, phase.down, phase.answers) < 1 or max(phase.up, phase.down) > MOST_STRATA:
            raise UserError(f"step_schedule has '{part.strip()}'. Use steps of 1 to {MOST_STRATA}, for 1 or more.")
        phases.append(phase)
    limits.ITEMS.check(sum(phase.answers for phase in phases), "step_schedule")
    return phases


def parse_entry_question(text: str) -> EntryQuestion:
    question, *parts = (part.strip() for part in text.split("|"))
    form = "Write your own as 'How long have you studied? | A year=3 | Longer=7', with each option's stratum."
    if not parts:
        name = question.lower().replace("_", "-")
        if name not in FIGURE_3:
            raise UserError(f"entry_question cannot be '{text}'. {suggestion(name, FIGURE_3)} {form}")
        return FIGURE_3[name]
    if not question or len(parts) < 2:
        raise UserError(f"entry_question needs a question and at least two options. {form}")
    options, strata = [], []
    for part in parts:
        option, _, stratum = (piece.strip() for piece in part.rpartition("="))
        if not option or not re.fullmatch(r"-?\d{1,9}", stratum):
            raise UserError(f"entry_question has the option '{part}', which lacks its words or its stratum. {form}")
        options.append(option)
        strata.append(int(stratum))
    return EntryQuestion(question, tuple(options), tuple(strata))
