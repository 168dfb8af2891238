"""Each item's merit: what it would tell of this person, and early in their test, what it might prove to be worth."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import ndtr

from tailorcat.arrays import Bools, Floats, Ints
from tailorcat.bank import Bank
from tailorcat.draws import Stream
from tailorcat.methods.base import Batch
from tailorcat.methods.selfcal.knowledge import STANDARD, Knowledge
from tailorcat.models.joint.evidence import SLOPE
from tailorcat.models.joint.hierarchy import TYPICAL_SLOPE

PERCENTILE = ndtr(STANDARD)
OFFSETS = 4096

OPTIMISM, SAMPLING = 2.0, 0.5
"""At the start of a test, log merit gains this many of an item's SDs, and that many times a normal draw."""
FIRST_ITEM_NOISE = 1.3
"""A first item drawn roughly in proportion to its merit links early and late comers, and tests the favourites."""
OUTSIDE = 0.4
"""What an untried item outside the working set loses in log merit."""

SHARPEST = 10
"""So many of a test's items are chosen for their sharpness. The rest, spread among them, survey the bank."""
SURVEY_NOISE, FLATTEST = 1.2, 0.6
"""A survey item suits the person in difficulty, but is otherwise drawn at random: its merit is divided by its squared
slope, down to this share of the typical one. The sharpest items often share a subtopic, and a long test of them alone
would measure that, and be too sure of it."""

DOUBTFUL = 0.08, 0.97
"""A probability of a wrong key between these calls for more answers, up to ENOUGH_TO_SETTLE."""
ENOUGH_TO_SETTLE = 100


def expected_fall(weights: Floats, chance: Floats) -> Floats:
    """(examinees, items) float32: the expected fall in the variance of each person's percentile rank.

    For a right-or-wrong answer that is cov(rank, P)^2 / (p (1 - p)). The products are taken in float64 and then
    rounded, so that equal items tie whatever the size of the batch.
    """
    right = (weights @ chance.T).astype(np.float32)
    fall: Floats = ((weights * (PERCENTILE - (weights @ PERCENTILE)[:, None])) @ chance.T).astype(np.float32)
    np.maximum(fall, 1e-6, out=fall)
    fall *= fall
    right *= 1 - right
    fall /= np.maximum(right, 1e-7, out=right)
    return fall


def working_size(answers: float) -> int:
    """How many items are worth learning with that many answers. An unknown difficulty cancels only among people
    who share the item, so a small class is kept to few."""
    return int(5 + 2 * np.sqrt(answers))


class Selector:
    def __init__(self, bank: Bank, inherited: Bools, seed: int, length: int, exploration: float) -> None:
        random = np.random.default_rng([seed, Stream.EXPLORE])
        self._length, self._exploration = length, exploration
        self._queue = _queue(bank, inherited, random)
        self._inherited_answers = bank.column("answers", 0).sum()
        # A window at a keyed offset gives each examinee a draw for every item, at the cost of one.
        self._noise = sliding_window_view(random.standard_normal(len(bank) + OFFSETS, np.float32), len(bank))

    def prepare(self, knowledge: Knowledge) -> None:
        size = working_size(self._inherited_answers + knowledge.planned) - working_size(self._inherited_answers) + 5
        outside = (self._queue >= size) & (knowledge.answers == 0)
        self._knowledge = knowledge
        self._uncertainty = np.where(outside, 0, self._exploration * knowledge.uncertainty).astype(np.float32)
        # Outside, the head of the queue comes first, so that people who need more items share them too.
        self._handicap = np.where(outside, OUTSIDE + 1e-4 * np.log1p(self._queue.clip(0)), 0).astype(np.float32)
        first = np.where(outside | (knowledge.uncertainty.max() == 0), 0, FIRST_ITEM_NOISE * min(self._exploration, 1))
        self._first_noise = first.astype(np.float32)
        surveyed = (first / FIRST_ITEM_NOISE).astype(np.float32)
        slopes = np.maximum(knowledge.items.mean[:, SLOPE] / knowledge.items.typical[TYPICAL_SLOPE], FLATTEST)
        self._survey_noise, self._sharpness = SURVEY_NOISE * surveyed, 2 * surveyed * np.log(slopes, dtype=np.float32)
        doubt = knowledge.items.reversed
        unsettled = (doubt > DOUBTFUL[0]) & (doubt < DOUBTFUL[1]) & (knowledge.answers < ENOUGH_TO_SETTLE)
        self._doubtful = np.flatnonzero(unsettled & (self._uncertainty > 0))

    def merit(self, weights: Floats, batch: Batch) -> Floats:
        """(examinees, items), from each one's posterior on the grid. They have all given as many answers."""
        merit, step = expected_fall(weights, self._knowledge.chance), int(batch.steps[0])
        if not self._uncertainty.any() and not self._handicap.any():
            return merit
        draws = batch.draw(Stream.EXPLORE)
        # An item is learned as well from a first answer as from a last, and a first costs the person least.
        early = np.float32(max(0, 1 - step / max(self._length - 1, 1)) ** 2)
        factor = self._noise[(draws * OFFSETS).astype(np.intp)]
        noise = self._first_noise if step == 0 else early * SAMPLING * self._uncertainty
        bonus = early * OPTIMISM * self._uncertainty - self._handicap
        if step and self._surveys(step):
            noise, bonus = np.hypot(noise, self._survey_noise), bonus - self._sharpness
        factor *= noise
        factor += bonus
        merit *= np.exp(factor, out=factor)
        if step == self._length // 2 and len(self._doubtful):
            # Half of the people spend one answer on an item whose key is in doubt, which would otherwise be dropped.
            rows = np.flatnonzero(draws < 0.5)
            merit[rows[:, None], self._doubtful] = 1e6
        return merit

    def _surveys(self, step: int) -> bool:
        count = max(0, self._length - SHARPEST)
        return step * count // self._length != (step + 1) * count // self._length


def _queue(bank: Bank, inherited: Bools, random: np.random.Generator) -> Ints:
    """(items,): each new item's place in the order of joining the working set; -1 for those known already.

    The order is random, but takes from each topic and level of difficulty in proportion.
    """
    groups: dict[tuple[str, float | None], list[int]] = {}
    for place in np.flatnonzero(~inherited).tolist():
        groups.setdefault((bank.items[place].topic, bank.items[place].level), []).append(place)
    turn = np.full(len(bank), -1.0)
    for members in groups.values():
        turn[members] = (random.permutation(len(members)) + random.random()) / len(members)
    return np.where(inherited, -1, turn.argsort().argsort() - inherited.sum())
