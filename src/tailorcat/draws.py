"""Random draws keyed by seed, person and step, so that they never depend on who else is in a batch."""

from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from hashlib import blake2b

import numpy as np

from tailorcat.arrays import Floats, Ints, Keys

_GOLDEN = 0x9E3779B97F4A7C15
_WRAP = 2**64
_STRIDE, _FIRST, _SECOND = map(np.uint64, (_GOLDEN, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB))


class Stream(IntEnum):
    """What a draw is for. Draws of different streams are independent."""

    TIE = 1
    ANSWER = 2
    OPTION = 3
    ORDER = 4
    EXPOSURE = 5
    EXPLORE = 6
    PILOT = 7


def _mix(words: Keys) -> Keys:
    """The output function of SplitMix64 (Steele, Lea and Flood 2014)."""
    words = (words ^ (words >> 30)) * _FIRST
    words = (words ^ (words >> 27)) * _SECOND
    words ^= words >> 31
    return words


def id_numbers(ids: Iterable[str]) -> Keys:
    """A number for each id. "0", "1", ... stand for themselves, so that a million of them need no hashing."""

    def number(text: str) -> int:
        if len(text) < 19 and text.isascii() and text.isdigit() and str(int(text)) == text:
            return int(text)
        return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest())

    return np.fromiter(map(number, ids), np.uint64)


def person_keys(seed: int, numbers: Keys) -> Keys:
    return _mix(numbers * _STRIDE + _salt(seed))


@lru_cache(maxsize=64)
def _salt(seed: int) -> Keys:
    return _mix(np.array([(seed + 1) * _GOLDEN % _WRAP], np.uint64))


def uniform(keys: Keys, counter: Ints | int, stream: Stream) -> Floats:
    """Draws in [0, 1), one for each key and counter (a step or an item, under 2**40). The two broadcast."""
    place = np.atleast_1d(counter).astype(np.uint64) + (stream << 40)
    words = _mix(keys + place * _STRIDE)
    return (words >> 11).view(np.int64) * 2.0**-53
