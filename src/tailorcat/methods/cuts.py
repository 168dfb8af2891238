"""The pass mark and the levels, by which any method's results are graded. Nothing here loads NumPy."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from tailorcat.errors import UserError
from tailorcat.settings import Settings, Shares, setting


@dataclass(frozen=True)
class Grading(Settings):
    cut: float | None = setting(
        None, "The pass mark, in percent. selfcal and irt stop once a person's side of it is known.", low=0, high=100
    )
    levels: Shares | None = setting(
        None, "Each level and the percent where it starts, like 'A1=0, A2=35, B1=60'.", low=0, high=100
    )

    def check(self) -> None:
        if self.levels is not None:
            # A database need not keep the order of a mapping.
            object.__setattr__(self, "levels", dict(sorted(self.levels.items(), key=lambda level: level[1])))
            check_levels(list(self.levels.items()))


def check_levels(levels: Sequence[tuple[str, float]]) -> None:
    names, starts = [name.strip() for name, _ in levels], [start for _, start in levels]
    if len(levels) < 2 or starts[0] != 0:
        raise UserError("Name at least two levels, and start the lowest at 0.")
    if not all(names) or len(set(names)) < len(names):
        raise UserError("Give each level a name of its own.")
    if not all(low < high <= 100 for low, high in pairwise(starts)):
        raise UserError("Each level must start above the one before it, and at 100 at most.")
