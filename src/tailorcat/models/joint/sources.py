"""Which response files a saved bank has learned from, so that their answers are never counted again."""

from dataclasses import replace
from hashlib import blake2b

import numpy as np

from tailorcat.bank import Bank
from tailorcat.errors import UserError
from tailorcat.models.joint.evidence import STORED
from tailorcat.responses import Responses

HASH_BITS = 32
"""A source is its number of persons, then this many bits of a hash. A float holds that exactly."""


def _source(responses: Responses, persons: int) -> float:
    """Of the first so many persons, whatever their order and that of the items."""
    answers = responses.answers.block(0, persons)
    tallies = zip(responses.item_ids, answers.tally(), strict=True)
    lines = sorted(f"{name}:{wrong}:{right}" for name, (wrong, right) in tallies if wrong + right)
    totals = np.sort(answers.number_right()).astype("<i8").tobytes()
    hashed = blake2b("\n".join(lines).encode() + totals, digest_size=HASH_BITS // 8).digest()
    return float(persons << HASH_BITS | int.from_bytes(hashed))


def counted_in(bank: Bank, responses: Responses) -> int:
    """How many persons, from the first on, the bank has already learned from: a file may have grown since."""
    sources = {source for item in bank for source in item.evidence[STORED:]}
    sizes = {int(source) >> HASH_BITS for source in sources}
    fitting = sorted((size for size in sizes if 0 < size <= len(responses.ids)), reverse=True)
    return next((size for size in fitting if _source(responses, size) in sources), 0)


def refuse_overlap(bank: Bank, responses: Responses, counted: int) -> None:
    if 0 < counted < len(responses.ids):
        raise UserError(
            f"{bank.name} has already learned from the first {counted:,} people in {responses.name}, and would count "
            "them twice. Give only the new people, or the bank as it was before, or score everyone with --frozen."
        )


def with_source(bank: Bank, before: Bank, responses: Responses) -> Bank:
    """`bank`, with the responses that it learned from noted on each item that gained answers."""
    source = _source(responses, len(responses.ids))
    items = (
        replace(item, evidence=(*item.evidence, source))
        if item.evidence and item.answers != (old.answers or 0)
        else item
        for item, old in zip(bank, before, strict=True)
    )
    return replace(bank, items=tuple(items))
