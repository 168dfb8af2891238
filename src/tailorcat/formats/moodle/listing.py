"""What the three readers do with each question that they meet: give it an id and a topic, or list it."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tailorcat import limits
from tailorcat.bank import Bank, Item, Remark
from tailorcat.content import Question, Text
from tailorcat.errors import listed
from tailorcat.formats.check import Faulty, checked
from tailorcat.formats.media import Fetch, MediaStore
from tailorcat.formats.moodle.texts import brief

TYPED_FEEDBACK = "Feedback on particular typed answers"


class _Entry(NamedTuple):
    where: str
    title: str
    topic: str
    question: Question


def unmarkable(kind: str) -> Faulty:
    return Faulty(f"Its kind is {kind}, which cannot be marked as one right or wrong answer here.")


class Listing:
    """`where` is the place of the question being read, and `notes` is what there is to say of it so far."""

    def __init__(self, name: str) -> None:
        self.topic = ""
        self.where = ""
        self.notes: list[str] = []
        self._name = name
        self._media = MediaStore()
        self._entries: list[_Entry | Remark] = []
        self._remarks: list[Remark] = []
        self._lost: dict[str, dict[str, None]] = {}
        self._description = ""

    def add(self, where: str, title: str, read: Callable[[], Question]) -> None:
        self.where, self.notes = where, []
        try:
            question = read()
        except Faulty as fault:
            self.skip(where, str(fault))
            return
        if self._description:
            self.notes.append(
                f"It follows the description at {self._description}, which was not imported. "
                "If it or the next questions need that text, add it to them."
            )
            self._description = ""
        self._remarks += [Remark(where, note) for note in self.notes]
        self._append(_Entry(where, title, self.topic, question))

    def skip(self, where: str, reason: str) -> None:
        self._append(Remark(where, reason))

    def describe(self, where: str, text: Text) -> None:
        self.skip(where, f"It is a description, with no answers: '{brief(text)}'.")
        self._description = where

    def lose(self, what: str) -> None:
        """Losses that do not affect marking get one note for the whole file."""
        self._lost.setdefault(what, {})[self.where] = None

    def adopt(self, text: Text, fetch: Fetch) -> Text:
        return text if text.markup == "plain" else self._media.adopt(text, self.where, fetch)

    def bank(self) -> Bank:
        found = list(self._with_ids())
        lost = [Remark(self._name, f"{what} is not kept, at {listed(at, 5)}.") for what, at in self._lost.items()]
        return checked(self._name, found, [*self._remarks, *self._media.notes, *lost], self._media.files)

    def _append(self, entry: _Entry | Remark) -> None:
        self._entries.append(entry)
        limits.ITEMS.check(len(self._entries), self._name)

    def _with_ids(self) -> Iterator[tuple[str, Item] | Remark]:
        """Moodle lets questions share a name. The first keeps it, and one with no name takes its number in the file."""
        titles = {entry.title for entry in self._entries if isinstance(entry, _Entry)}
        used: set[str] = set()
        copies: Counter[str] = Counter()
        for place, entry in enumerate(self._entries, 1):
            if isinstance(entry, Remark):
                yield entry
                continue
            name = stem = entry.title or str(place)
            while name in used or (name != entry.title and name in titles):
                copies[stem] += 1
                name = f"{stem}-{copies[stem] + 1}"
            if entry.title and name != entry.title:
                self._remarks.append(Remark(entry.where, f"It repeats the id '{stem}', so its id is '{name}'."))
            used.add(name)
            yield entry.where, Item(name, entry.question, entry.topic)
