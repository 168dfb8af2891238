"""A QTI file or package: which of its files hold questions, and in what order."""

import re
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath

from tailorcat import limits
from tailorcat.bank import Bank
from tailorcat.errors import UserError
from tailorcat.formats import media
from tailorcat.formats.archive import Archive
from tailorcat.formats.files import read_bytes
from tailorcat.formats.markup import Element, parse_xml
from tailorcat.formats.qti.nodes import attribute, children, is_on, name_of
from tailorcat.formats.qti.source import Source, linked
from tailorcat.formats.qti.v1 import Quizzes
from tailorcat.formats.qti.v2 import Items, Placing

_ITEM = re.compile(rb"<(?:\w+:)?(?:assessmentItem|qti-assessment-item)\s")
_DOCUMENTS = (".xml", ".qti", ".dat", ".html", ".htm", ".xhtml")
_OLD_ROOTS = ("questestinterop", "assessment", "objectbank", "section", "item")


def read_qti_file(root: Element, path: Path, encoding: str | None) -> Bank:
    """A manifest or a test brings in the files that it names, from its own folder and below."""
    folder, fetch = path.absolute().parent.resolve(), media.beside(path)

    def read(name: str) -> bytes | None:
        if not name.lower().endswith(_DOCUMENTS):
            return fetch(name)
        if PureWindowsPath(name).anchor:  # Even to look at a network path would reach the network.
            return None
        try:
            file = (folder / name).resolve()
            found = folder in file.parents and file.is_file()
        except (OSError, ValueError, RuntimeError):
            return None
        return read_bytes(file) if found else None

    package = _Package(Source(path.name, read), encoding)
    package.take(path.name, root)
    return package.bank(f"It begins with <{name_of(root.tag)[:40]}>, which is neither QTI nor Moodle XML.")


def read_qti_package(archive: Archive, documents: list[str], encoding: str | None, root: Element | None) -> Bank:
    """`root` is that of the first document, if it is parsed already."""
    package = _Package(Source(archive.name, archive.read, archive.names), encoding)
    if root is not None:
        package.take(documents[0], root)
    # A manifest comes first, since it gives the order.
    package.open(sorted(documents, key=lambda name: not name.lower().endswith("imsmanifest.xml")))
    return package.bank("Export a quiz or a question bank as QTI.")


class _Package:
    def __init__(self, source: Source, encoding: str | None) -> None:
        self._source, self._encoding = source, encoding
        self._seen: set[str] = set()
        self._items: dict[str, tuple[str, bytes | Element]] = {}
        """Items of QTI 2 and 3 wait unparsed, which keeps memory low."""
        self._tests: dict[str, tuple[str, Element]] = {}
        self._old: list[tuple[str, Element]] = []
        self._old_items = 0
        self._shuffled: set[str] = set()
        self._reader = Items(source, self._parse)

    def open(self, files: Iterable[str]) -> None:
        for file in files:
            if file.casefold() in self._seen:
                continue
            self._seen.add(file.casefold())
            if (data := self._source.read(file)) is None:
                self._source.listing.skip(file, "The package names this file, but it is missing. Zip them together.")
            elif _ITEM.search(data, 0, 4000):
                self._items[file.casefold()] = file, data
            elif file.lower().endswith(".dat") and b"questestinterop" not in data:
                continue  # Blackboard keeps the rest of a course in these too.
            elif (root := self._parsed(file, data)) is not None:
                self.take(file, root)
            limits.ITEMS.check(len(self._items) + self._old_items, self._source.name)

    def take(self, file: str, root: Element) -> None:
        self._seen.add(file.casefold())
        name = name_of(root.tag)
        if name == "assessmentitem":
            self._items[file.casefold()] = file, root
        elif name in ("assessmenttest", "assessmentsection"):
            self._tests[file.casefold()] = file, root
        elif name in _OLD_ROOTS and (name == "questestinterop" or root.find(".//{*}presentation") is not None):
            self._old.append((file, root))
            self._old_items += sum(1 for _ in root.iter("{*}item"))
            limits.ITEMS.check(self._old_items, self._source.name)
        elif name == "quiz" and any(is_on(each.text) for each in children(root, "shuffle_answers")):
            self._shuffled.add(root.get("identifier", ""))
        elif name == "quiz" and children(root, "question"):
            self._source.listing.skip(file, "It is Moodle XML. Import it on its own.")
        elif name == "manifest" and len(self._seen) == 1:
            self.open(linked(file, address) for address in _resources(root))

    def bank(self, cure: str) -> Bank:
        Quizzes(self._source, self._old, self._shuffled).read()
        tests = [each for each in self._tests.values() if name_of(each[1].tag) == "assessmenttest"]
        for file, root in tests:
            self._place(root, Placing(file, attribute(root, "title") * (len(tests) > 1)))
        for file in [file for file, root in self._tests.values() if name_of(root.tag) == "assessmentsection"]:
            self._read(Placing(file))
        for file in [file for file, _ in self._items.values()]:
            self._read(Placing(file))
        bank = self._source.bank()
        if not bank.items and not bank.skipped:
            known = self._old or self._tests
            raise UserError(f"{bank.name} holds no questions. {'Export a quiz that has some.' if known else cure}")
        return bank

    def _place(self, root: Element, at: Placing, depth: int = 0) -> None:
        limits.NESTING.check(depth, self._source.name)
        for placing in self._reader.placings(root, at):
            self._read(placing, depth)

    def _read(self, at: Placing, depth: int = 0) -> None:
        """Each file is read once, however many tests use it."""
        self.open([at.file])
        if section := self._tests.pop(at.file.casefold(), None):
            self._place(section[1], at, depth + 1)
        elif item := self._items.pop(at.file.casefold(), None):
            file, held = item
            root = self._parsed(file, held) if isinstance(held, bytes) else held
            if root is not None:
                self._reader.read(root, at)

    def _parse(self, file: str) -> Element | None:
        data = self._source.read(file)
        return None if data is None else parse_xml(data, file, self._encoding)

    def _parsed(self, file: str, data: bytes) -> Element | None:
        """One damaged file does not keep the others out."""
        try:
            return parse_xml(data, file, self._encoding)
        except UserError as error:
            self._source.listing.skip(file, str(error))
            return None


def _resources(manifest: Element) -> Iterable[str]:
    for resource in manifest.iter("{*}resource"):
        if re.match("ims_?qti_(item|test|assessment|xml)", resource.get("type", "")):
            files = [resource, *children(resource, "file")]
            if address := next(filter(None, (each.get("href") for each in files)), None):
                yield address
