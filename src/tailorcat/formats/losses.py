"""What a format of questions cannot hold, as its writer reports it."""

from collections.abc import Iterator
from dataclasses import replace

from tailorcat.bank import Bank, Item, Remark
from tailorcat.content import Question
from tailorcat.errors import UserError, listed

CONTROL_CHARACTERS = "XML cannot hold control characters, and they are left out"

_ONLY_A_TABLE = "a table (CSV or xlsx)"


class Losses:
    """One remark for each kind of loss, naming the items."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._ids: dict[str, dict[str, None]] = {}

    def add(self, item_id: str, loss: str) -> None:
        self._ids.setdefault(loss, {})[item_id] = None

    def remarks(self) -> list[Remark]:
        return [Remark(self.name, f"{loss}: {listed(ids)}.") for loss, ids in self._ids.items()]


def questions_of(bank: Bank, losses: Losses) -> Iterator[tuple[Item, Question]]:
    """The items that have a question. All else about them but the id and the topic is added to `losses`."""
    if not any(item.question for item in bank):
        raise UserError(f"{bank.name} has no questions to write to {losses.name}. Save it as CSV or xlsx.")
    for item in bank:
        if item.question is None:
            losses.add(item.id, "Items without a question are left out")
            continue
        if item.use:
            losses.add(item.id, f"Only {_ONLY_A_TABLE} can mark items as {item.use}, so these will be scored")
        if item.in_reference:
            losses.add(item.id, f"Only {_ONLY_A_TABLE} holds in_reference, so percent will be of the whole bank")
        if replace(item, use="", in_reference=False) != Item(item.id, item.question, item.topic):
            losses.add(item.id, f"Difficulties, enemies and parameters need {_ONLY_A_TABLE}, and are left out")
        yield item, item.question
