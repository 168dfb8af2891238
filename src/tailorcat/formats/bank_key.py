"""The key that a bank's own questions give, for responses that hold the letters of the options chosen."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

import numpy as np

from tailorcat.arrays import Ints
from tailorcat.bank import Bank
from tailorcat.content import Question
from tailorcat.errors import UserError, listed
from tailorcat.formats.keys import matched
from tailorcat.formats.options import ResponseOptions
from tailorcat.formats.response_marks import MOST_OPTIONS, SCORES, Cells, absent_codes, canonical
from tailorcat.questions.render import as_plain
from tailorcat.responses import Numbered

_LETTERS = ascii_uppercase[:MOST_OPTIONS]


def holds_letters(cells: Cells, options: ResponseOptions) -> bool:
    """Whether most answers are letters. A number could be a mark, a place or a value."""
    needs = _options_needed(cells, options)
    lettered = (needs > 0) & (needs <= MOST_OPTIONS) & [canonical(text) not in SCORES for text in cells.texts]
    if not lettered.any():
        return False
    return bool(2 * np.count_nonzero(lettered[cells.codes]) > np.count_nonzero(needs[cells.codes]))


def bank_key(cells: Cells, bank: Bank, options: ResponseOptions) -> list[str]:
    """One entry an item. A cell that names an option which its question lacks is refused, not marked wrong."""
    questions = _questions(cells.item_ids, bank)
    key = list(map(_key_letters, questions))
    if unkeyed := [name for name, letters in zip(cells.item_ids, key, strict=True) if not letters]:
        raise UserError(
            f"{bank.name} does not tell which letter is right for {listed(unkeyed)}. "
            "Give --key, or name in --ignore-columns any that are not items."
        )
    sizes = np.array([len(question.options) if question else 0 for question in questions], np.int8)
    stray = _options_needed(cells, options)[cells.codes] > sizes[cells.items]
    cells.refuse(stray, f"not the letter of one of its options in {bank.name}", "Otherwise give --key.")
    return key


def _options_needed(cells: Cells, options: ResponseOptions) -> Ints:
    """For each distinct cell, how many options a question must have for it to name some of them; 0 if not given."""
    absent = absent_codes(options)

    def needed(cell: str) -> int:
        letters = re.sub("[ ,;|]", "", cell).upper()
        if cell in absent:
            return 0
        return _LETTERS.index(max(letters)) + 1 if letters and set(letters) <= set(_LETTERS) else MOST_OPTIONS + 1

    return np.array([needed(canonical(text)) for text in cells.texts], np.int8)


def _questions(item_ids: Sequence[str], bank: Bank) -> list[Question | None]:
    if isinstance(item_ids, Numbered) and len(item_ids) == len(bank):
        return [item.question for item in bank]
    by_id = {item.id: item.question for item in bank}
    return list(map(by_id.get, matched(item_ids, bank.ids)))


def _key_letters(question: Question | None) -> str:
    """Empty where letters cannot settle it: a typed answer, a choice of keys, or options that are other letters."""
    if question is None or len(question.options) > MOST_OPTIONS:
        return ""
    options = dict(zip(_LETTERS, question.options, strict=False))
    if any(as_plain(option.text).strip().upper() in options.keys() - {letter} for letter, option in options.items()):
        return ""
    right = "".join(letter for letter, option in options.items() if option.correct)
    return right if len(right) == 1 or question.kind == "multiple_response" else ""
