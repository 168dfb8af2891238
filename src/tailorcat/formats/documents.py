"""XML files and zips, whose suffix does not tell their format: from their content to the right reader."""

import posixpath
from collections.abc import Callable
from pathlib import Path

from tailorcat.bank import Bank
from tailorcat.errors import UserError, listed
from tailorcat.formats.archive import Archive
from tailorcat.formats.files import read_bytes
from tailorcat.formats.markup import Element, parse_xml
from tailorcat.formats.options import BankOptions
from tailorcat.formats.zipped import questions_in, read_zipped


def read_xml(source: str | Path, options: BankOptions) -> Bank:
    path = Path(source)
    root = parse_xml(read_bytes(path), path.name, options.encoding)
    if _is_moodle(root):
        return _read_moodle(root, path.name)
    from tailorcat.formats.qti.package import read_qti_file

    return read_qti_file(root, path, options.encoding)


def read_zip(source: str | Path, options: BankOptions, read_file: Callable[[Path], Bank]) -> Bank:
    """`read_file` reads a table or a text file of questions."""
    archive = Archive(source)
    documents = [name for name in archive.names if name.lower().endswith((".xml", ".qti"))]
    if "imsmanifest.xml" in map(posixpath.basename, documents):  # Blackboard's questions are in .dat files.
        documents += [name for name in archive.names if name.lower().endswith(".dat")]
    root = None
    if len(documents) == 1:
        root = parse_xml(archive.read(documents[0]) or b"", f"{archive.name}, {documents[0]}", options.encoding)
        if _is_moodle(root):
            return _read_moodle(root, archive.name)
    if not documents:
        if name := questions_in(archive):
            return read_zipped(archive, name, read_file)
        held = listed(archive.names, 4) or "nothing"
        raise UserError(f"{archive.name} holds no questions, only {held}. Zip a QTI package or a file of questions.")
    from tailorcat.formats.qti.package import read_qti_package

    return read_qti_package(archive, documents, options.encoding, root)


def _is_moodle(root: Element) -> bool:
    return root.tag == "quiz"  # Canvas has a <quiz> of settings too, in a namespace.


def _read_moodle(root: Element, name: str) -> Bank:
    from tailorcat.formats.moodle.xml_reader import read_moodle_xml

    return read_moodle_xml(root, name)
