"""Where a package's files come from, a zip or a folder, and the listing that its readers share."""

import posixpath
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, cached_property, lru_cache, partial
from urllib.parse import unquote

from tailorcat.bank import Bank, Remark
from tailorcat.content import Question, Text
from tailorcat.formats.markup import Element
from tailorcat.formats.moodle.listing import Listing
from tailorcat.questions.references import may_refer

_FILE_BASE = re.compile(r"\$IMS[-_]CC[-_]FILE_?BASE\$/?", re.IGNORECASE)
_BLACKBOARD_ID = re.compile(r"xid-\d+_\d+")


class Source:
    """`read` gives a file's bytes by its name in the package, or None. `names` is empty for a folder."""

    def __init__(self, name: str, read: Callable[[str], bytes | None], names: Iterable[str] = ()) -> None:
        self.name, self.read, self._names = name, read, names
        self._read_once = cache(read)
        self.listing = Listing(name)
        self._notes: dict[str, None] = {}
        self._passages: dict[tuple[str, Text], Text] = {}

    def place(self, file: str, element: Element, title: str = "") -> str:
        line = ("" if file == self.name else f"{short(file)}, ") + f"line {element.sourceline}"
        return f"{line} ({' '.join(title.split())[:40]})" if title.strip() else line

    def note(self, reason: str) -> None:
        self._notes[reason] = None

    def bank(self) -> Bank:
        bank = self.listing.bank()
        return replace(bank, notes=(*bank.notes, *(Remark(self.name, reason) for reason in self._notes)))

    def adopt(self, text: Text, file: str, search: bool = False) -> Text:
        return self.listing.adopt(text, partial(self._media, file, search))

    def adopted(self, question: Question, file: str, search: bool = False) -> Question:
        """With its media stored. `search` is for QTI 1.2, whose programs each have a folder of their own in mind."""
        if not any(map(may_refer, question.texts())):
            return question

        def stored(text: Text) -> Text:
            if text is not question.passage:
                return self.adopt(text, file, search)
            if (file, text) not in self._passages:
                self._passages[file, text] = self.adopt(text, file, search)
            return self._passages[file, text]

        return question.with_texts(stored)

    def _media(self, file: str, search: bool, reference: str) -> bytes | None:
        path = _FILE_BASE.sub("", reference).replace("\\", "/")
        places = [f"web_resources/{path}"] * (path != reference) + [beside(file, path)]
        data = next(filter(None, map(self._read_once, places + [path] * search)), None)
        if search and not data:
            ident = _BLACKBOARD_ID.search(path)
            ending = "/" + posixpath.normpath(path).casefold().lstrip("./")
            named = self._by_ending.get(ident[0] if ident else posixpath.basename(ending), [])
            fitting = [name for name in named if ident or f"/{name.casefold()}".endswith(ending)]
            return self._read_once(fitting[0]) if len(fitting) == 1 else None
        return data

    @cached_property
    def _by_ending(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in self._names:
            last = posixpath.basename(name).casefold()
            if not last.endswith(".xml"):  # Blackboard puts a record beside each file.
                for ending in {last, *_BLACKBOARD_ID.findall(last)}:
                    found.setdefault(ending, []).append(name)
        return found


@lru_cache(maxsize=1)
def short(file: str) -> str:
    """For a message. Canvas names its files with long strings of digits."""
    return re.sub("([0-9a-f]{8})[0-9a-f]{16,}", r"\1…", file)


def beside(file: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(file), path))


def linked(file: str, address: str) -> str:
    """The name in the package that an address in this file stands for."""
    return beside(file, unquote(address.partition("#")[0]).replace("\\", "/"))
