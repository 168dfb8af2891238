"""Building the stratified pool (Weiss 1973, "Item Pool Structure")."""

from dataclasses import dataclass

import numpy as np

from tailorcat.arrays import Bools, Floats, Ints
from tailorcat.bank import Bank
from tailorcat.errors import UserError, listed
from tailorcat.methods.stradaptive.notation import MOST_STRATA, parse_range
from tailorcat.methods.stradaptive.settings import StradaptiveSettings
from tailorcat.models.agreement import ranks
from tailorcat.models.classical import difficulties
from tailorcat.responses import offsets_of

THIN = 10
"""Weiss asks for at least ten to fifteen items in each stratum."""
USUAL_CHANCE = 0.2


@dataclass(frozen=True, eq=False)
class Pool:
    """In the code a stratum is an index, from 0, among those that have items. People see its entry of `numbers`."""

    numbers: Ints
    """(strata,)"""
    planned: range
    """Every stratum's number, empty ones included."""
    order: Ints
    """The items in use, stratum by stratum, each stratum in the order of asking."""
    starts: Ints
    """(strata + 1,): stratum s is order[starts[s]:starts[s + 1]]."""
    means: Floats
    """(strata,): mean difficulty."""
    stratum: Ints
    """(items,). An item left out by the floor is never asked, but a resumed test may hold it: it has the nearest."""
    difficulty: Floats
    """(items,)"""
    chance: Floats
    """(items,)"""

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def sizes(self) -> Ints:
        return np.diff(self.starts)

    def mean_of(self, strata: Ints) -> Floats:
        """Mean difficulty, extended beyond either end of the pool by the mean step between strata."""
        inside = strata.clip(0, len(self) - 1)
        step = (self.means[-1] - self.means[0]) / (len(self) - 1) if len(self) > 1 else np.nan
        means: Floats = self.means[inside] + np.where(strata == inside, 0, (strata - inside) * step)
        return means


def build_pool(bank: Bank, settings: StradaptiveSettings) -> Pool:
    difficulty, discrimination = _difficulty(bank), discriminations(bank)
    kept = np.flatnonzero(_above_floor(bank, discrimination, settings.min_discrimination))
    labels, planned = _stratify(bank, difficulty[kept], kept, settings)
    numbers, strata, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    starts, means = offsets_of(sizes), np.bincount(strata, difficulty[kept]) / sizes
    # NaN sorts last, so items of unknown position or discrimination follow the others, in the bank's order.
    order = kept[np.lexsort((-discrimination[kept], bank.column("position")[kept], strata))]
    if settings.local_after is not None:
        order = _later_by_local_discrimination(bank, order, starts, settings.local_after)
    stratum = np.abs(difficulty[:, None] - means).argmin(axis=1)
    stratum[kept] = strata
    chance = np.nan_to_num(bank.chance, nan=USUAL_CHANCE) if settings.chance is None else settings.chance
    return Pool(numbers, planned, order, starts, means, stratum, difficulty, np.full(len(bank), chance))


def check_pool(bank: Bank, settings: StradaptiveSettings | None = None) -> list[str]:
    """What is wrong with a bank as a stradaptive pool, such as thin or empty strata. Empty when all is well."""
    settings = settings or StradaptiveSettings()
    return pool_notes(bank, settings, build_pool(bank, settings))


def pool_notes(bank: Bank, settings: StradaptiveSettings, pool: Pool) -> list[str]:
    notes = []
    if empty := sorted(set(pool.planned) - set(pool.numbers.tolist())):
        notes.append(f"Empty strata, which the test steps over: {listed(empty, MOST_STRATA)}.")
    if thin := [f"{number} ({size})" for number, size in zip(pool.numbers, pool.sizes, strict=True) if size < THIN]:
        notes.append(
            f"Thin strata, with fewer than {THIN} items: {listed(thin, MOST_STRATA)}. Add items, or use fewer strata."
        )
    if len(small := pool.numbers[pool.sizes < settings.ceiling_count]):
        notes.append(f"Strata too small to be a ceiling, which takes {settings.ceiling_count}: {listed(small, 12)}.")
    if len(falling := pool.numbers[1:][np.diff(pool.means) < 0]):
        notes.append(f"Strata easier than the one below: {listed(falling)}. Number them from easiest to hardest.")
    if left_out := len(bank) - len(pool.order):
        notes.append(f"Items left out for a discrimination below {settings.min_discrimination:g}: {left_out:,}.")
    if bank.has("stratum") and (settings.strata, settings.stratify) != (StradaptiveSettings.strata, "equal-count"):
        notes.append(f"The stratum column of {bank.name} overrides the settings strata and stratify.")
    if settings.chance is None and np.isnan(bank.chance[pool.order]).any():
        notes.append(
            f"Where the chance of a right guess is not known, {USUAL_CHANCE} (five options) "
            "is assumed. Set chance if that is wrong: 0.25 for four options, 0.5 for true/false, 0 for free response."
        )
    return notes


def discriminations(bank: Bank) -> Floats:
    """(items,): `a`, or else the item-total correlation, whichever more items have. NaN where it is not known."""
    return min(bank.column("a"), bank.column("item_total"), key=lambda values: np.count_nonzero(np.isnan(values)))


def _labelled(bank: Bank) -> bool:
    return bank.has("level") and not (bank.has("b") or bank.has("p_value"))


def _difficulty(bank: Bank) -> Floats:
    found = difficulties(bank)
    if found is not None:
        # Only the order of labels means anything, so they count 1, 2, 3, ...
        return np.unique(found, return_inverse=True)[1] + 1.0 if _labelled(bank) else found
    if bank.has("stratum"):
        return bank.column("stratum")
    gaps = min((np.isnan(bank.column(name)) for name in ("b", "p_value", "level", "stratum")), key=np.count_nonzero)
    raise UserError(
        f"A stradaptive test needs a difficulty for every item, and {bank.name} has none for {_named(bank, gaps)}. "
        "Fill in one of the columns difficulty, p_value, irt_b and stratum, or use the method tailor."
    )


def _named(bank: Bank, chosen: Bools) -> str:
    return listed((bank.ids[item] for item in np.flatnonzero(chosen)), 3)


def _above_floor(bank: Bank, discrimination: Floats, floor: float | None) -> Bools:
    if floor is None:
        return np.ones(len(bank), bool)
    if (unknown := np.isnan(discrimination)).any():
        raise UserError(
            f"min_discrimination needs irt_a or item_total, and {bank.name} has neither for {_named(bank, unknown)}. "
            "Fill in one of those columns, or drop the setting."
        )
    if discrimination.max() < floor:
        raise UserError(
            f"No item of {bank.name} reaches a discrimination of {floor:g}; the best has {discrimination.max():.2f}. "
            "Lower min_discrimination."
        )
    return discrimination >= floor


def _stratify(bank: Bank, difficulty: Floats, kept: Ints, settings: StradaptiveSettings) -> tuple[Ints, range]:
    """The stratum number of each kept item, and the numbers that there would be with no stratum empty."""
    given = bank.column("stratum")
    if not np.isnan(given).all():
        planned = _numbered(bank, given)
        return given[kept].astype(np.intp), planned
    if _labelled(bank) and (labels := len(np.unique(bank.column("level")))) <= settings.strata:
        return difficulty.astype(np.intp), range(1, labels + 1)
    if settings.stratify == "equal-count":
        # Tied items share their mean rank, so they stay in one stratum.
        labelled = equal_parts(ranks(difficulty), 0.5, len(difficulty) + 0.5, settings.strata)
    else:
        ends = parse_range("difficulty_range", settings.difficulty_range) if settings.difficulty_range else difficulty
        labelled = equal_parts(difficulty, float(np.min(ends)), float(np.max(ends)), settings.strata)
    return labelled + 1, range(1, settings.strata + 1)


def _numbered(bank: Bank, given: Floats) -> range:
    if (gaps := np.isnan(given)).any():
        raise UserError(f"{bank.name} has no stratum for {_named(bank, gaps)}. Give every item one, or none.")
    first, last = min(1, int(given.min())), int(given.max())
    if last - first >= MOST_STRATA:
        raise UserError(f"{bank.name} is past the limit of {MOST_STRATA} strata. Number its strata 1, 2, 3 and so on.")
    return range(first, last + 1)


def equal_parts(values: Floats, first: float, last: float, count: int) -> Ints:
    """Which of `count` equal parts of the range each value is in, from 0. The end parts take what lies outside."""
    # The nudge puts a value on a boundary in the upper part, whichever way it was rounded.
    parts: Floats = np.clip((values - first) / (last - first or 1) * count + 1e-9, 0, count - 1)
    return parts.astype(np.intp)


def _later_by_local_discrimination(bank: Bank, order: Ints, starts: Ints, first: int) -> Ints:
    local = bank.column("local_discrimination")
    if np.isnan(local).all():
        raise UserError(f"local_after needs a local_discrimination column in {bank.name}. Add it, or drop the setting.")
    order = order.copy()
    for members in np.split(order, starts[1:-1]):
        later = members[first:]
        later[:] = later[np.argsort(-local[later], kind="stable")]
    return order
