"""Reading responses and a bank, and matching the two."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from tailorcat.bank import Bank
from tailorcat.errors import UserError, listed, suggestion
from tailorcat.formats.banks import read_bank
from tailorcat.formats.keys import matched
from tailorcat.formats.options import ResponseOptions, SecondFileOptions
from tailorcat.formats.responses import read_responses
from tailorcat.responses import Answers, Numbered, Responses, offsets_of
from tailorcat.settings import Settings, declared, take


def read_matched(source: Any, bank_source: Any, options: dict[str, Any]) -> tuple[Responses, Bank]:
    """Responses whose items are the bank's, in its order. The options of reading are removed from `options`.

    With no bank, it is one of bare ids. An array is matched by position, anything else by item id.
    """
    reading, bank = take(ResponseOptions, options), read_second(bank_source, options)
    responses = read_responses(source, bank=bank, **asdict(reading))
    if bank is None:
        return responses, replace(Bank.of(responses.item_ids), name=responses.name)
    answers = responses.answers
    if isinstance(responses.item_ids, Numbered):
        if answers.n_items != len(bank):
            raise UserError(
                f"The array has {answers.n_items} columns but {bank.name} has {len(bank)} items. "
                "Give one column an item, in the bank's order."
            )
    else:
        ids = matched(responses.item_ids, bank.ids)
        if unknown := [name for name in ids if name not in bank.index]:
            raise UserError(
                f"{responses.name} has answers to {listed(unknown, 4)}, which {bank.name} lacks. "
                f"Use the same item ids in both. {suggestion(unknown[0], bank.ids)}"
            )
        places = np.array([bank.index[name] for name in ids], np.int16)
        answers = replace(answers, items=places[answers.items], n_items=len(bank))
    notes = (*responses.notes, *(note.replace("--encoding", "--bank-encoding") for note in bank_notes(bank)))
    return replace(responses, item_ids=bank.ids, answers=answers, notes=notes), bank


def on_items(record: Responses, part: Bank) -> Responses:
    """The answers to some of the items, numbered as in `part`."""
    answers = record.answers
    if len(part) == answers.n_items:
        return record
    places = np.array([part.index.get(name, -1) for name in record.item_ids], np.int16)[answers.items]
    kept = places >= 0
    offsets = offsets_of(np.bincount(answers.persons[kept], minlength=answers.n_persons))
    answers = Answers(offsets, places[kept], answers.marks[kept], answers.options[kept], len(part))
    return replace(record, item_ids=part.ids, answers=answers)


def refuse_unknown(command: str, own: type[Settings], options: dict[str, Any]) -> None:
    """For a command whose options are its `own` settings, and those of reading responses and a bank."""
    known = [*declared(own), *declared(ResponseOptions), *declared(SecondFileOptions)]
    for name in options.keys() - known:
        raise UserError(f"{command} has no option '{name}'. {suggestion(name, known)}")


def read_second(source: Any, options: dict[str, Any]) -> Bank | None:
    """The bank that comes with some responses, if any does. The options of reading it are removed from `options`."""
    how = take(SecondFileOptions, options)
    if source is None:
        if how != SecondFileOptions():
            raise UserError("--column, --bank-encoding and --bank-sheet describe a bank. Give one with --bank.")
        return None
    try:
        return read_bank(source, column=how.column, encoding=how.bank_encoding, sheet=how.bank_sheet)
    except UserError as error:  # The readers name the option as it is where the bank is the only file.
        raise UserError(str(error).replace("--encoding", "--bank-encoding")) from None


def bank_notes(bank: Bank) -> list[str]:
    """What the reader left out or had to decide, so that no command passes over it in silence."""
    said = [f"{bank.name}, {remark.where}, was left out: {remark.reason}" for remark in bank.skipped]
    said += [f"{bank.name}, {remark.where}: {remark.reason}" for remark in bank.notes]
    return said if len(said) <= 10 else [*said[:9], f"`tailorcat bank` lists {len(said) - 9:,} more such remarks."]
