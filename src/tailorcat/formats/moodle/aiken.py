"""Aiken: a question, options lettered `A)` or `A.`, and a line `ANSWER: B`. All of its text is plain."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from string import ascii_uppercase

from tailorcat.bank import Bank
from tailorcat.content import Option, Question, Text
from tailorcat.formats.check import Faulty
from tailorcat.formats.moodle.listing import Listing
from tailorcat.formats.moodle.texts import lines_of

KEY_LINE = re.compile(r"(?:CORRECT\s+)?ANSWER\s*:(.*)", re.IGNORECASE)
# A small letter and a full stop need a space after them, or "e.g." would be an option.
OPTION_LINE = re.compile(r"(?:\((?=.\)))?([A-Z](?=[).])|[a-z](?=\)|\.\s))[).](.*)")
_FEEDBACK_LINE = re.compile(r"(?:EXPLANATION|FEEDBACK|RATIONALE)\s*:(.*)", re.IGNORECASE)
_LABELLED = re.compile(r"\(?([A-Z])[).](.*)", re.IGNORECASE)


@dataclass
class _Paragraph:
    line: int
    lines: list[str]

    @property
    def text(self) -> Text:
        return Text("\n".join(self.lines))


@dataclass
class _Block:
    """`loose` is the text since the last option or key: what follows it shows what it belongs to."""

    stem: list[_Paragraph] = field(default_factory=list)
    letters: str = ""
    options: list[str] = field(default_factory=list)
    loose: list[_Paragraph] = field(default_factory=list)
    key: str | None = None
    feedback: list[str] = field(default_factory=list)
    wrapped: bool = False

    def settle(self) -> None:
        if self.options:
            self.wrapped |= bool(self.loose)
            self.options[-1] = " ".join([self.options[-1], *(line for each in self.loose for line in each.lines)])
        else:
            self.stem = self.loose
        self.loose = []


def read_aiken(text: str, name: str, fetch: object = None) -> Bank:
    """Aiken has no pictures, so `fetch` is only there to match `read_gift`."""
    listing = Listing(name)
    for block in list(_blocks(text)):  # A block's feedback comes after it.
        *above, stem = block.stem
        for paragraph in above:
            listing.describe(f"line {paragraph.line}", paragraph.text)
        listing.add(f"line {stem.line}", "", partial(_question, block, listing))
    return listing.bank()


def _blocks(text: str) -> Iterator[_Block]:
    block = _Block()
    keyed: _Block | None = None
    previous = ""
    for number, line in enumerate(map(str.strip, lines_of(text)), 1):
        option = OPTION_LINE.match(line)
        first = option is not None and option[1] in "Aa"
        if key := KEY_LINE.match(line):
            block.settle()
            block.key, block.stem = key[1].strip(), block.stem or [_Paragraph(number, [])]
            yield block
            keyed, block = block, _Block()
        elif keyed and not (block.loose or block.options) and (said := _FEEDBACK_LINE.match(line)):
            keyed.feedback.append(said[1].strip())  # Not Aiken, but common, and it gives the key away.
        elif option and (block.options or (first and block.loose)):
            if first and block.options and block.loose:  # The last question had no key, and a new one has begun.
                yield block
                block = _Block(loose=block.loose)
            block.settle()
            block.letters += option[1].upper()
            block.options.append(option[2].strip())
        elif line and previous and block.loose:
            block.loose[-1].lines.append(line)
        elif line:
            block.loose.append(_Paragraph(number, [line]))
        previous = line
    if block.options:
        yield block
    if block.loose:
        yield _Block(stem=block.loose)


def _question(block: _Block, listing: Listing) -> Question:
    stem = block.stem[-1]
    if not block.options:
        raise Faulty("It needs a line of question, then options lettered from 'A)', then a line such as 'ANSWER: B'.")
    if block.key is None:
        raise Faulty("It has no key. End it with a line such as 'ANSWER: B'.")
    if not ascii_uppercase.startswith(block.letters):
        raise Faulty(f"Its options are lettered {', '.join(block.letters[:27])}. Letter them A, B, C, ... in order.")
    if not all(block.options):
        raise Faulty(f"Its option {block.letters[block.options.index('')]} is empty. Fill it in or remove it.")
    keys = _keys(block.key, dict(zip(block.letters, block.options, strict=True)))
    if len(keys) > 1:
        listing.notes.append("Its key has several letters, so it is right only when exactly those are chosen.")
    if block.wrapped:
        listing.notes.append("A line with no letter was joined to the option above it. Check that it belongs there.")
    if len(stem.lines) > 1:
        listing.notes.append(f"Its text has {len(stem.lines)} lines, where Aiken has one. Check that they all belong.")
    options = tuple(Option(Text(text), at in keys) for at, text in zip(block.letters, block.options, strict=True))
    feedback = Text("\n".join(block.feedback)) if any(block.feedback) else None
    return Question("multiple_response" if len(keys) > 1 else "single_choice", stem.text, options, feedback=feedback)


def _keys(key: str, options: dict[str, str]) -> set[str]:
    """`B`, `B) Paris` or `A, C`."""
    keys = set(re.findall(r"[^\s,;&().]+", key.upper())) - {"AND"}
    if labelled := _LABELLED.fullmatch(key):
        letter, words = labelled[1].upper(), labelled[2].strip()
        if words == options.get(letter) or not keys <= options.keys():
            several = any(other in options for other in re.findall(r"(?:[,;&]|\band) *\(?([A-Z])\)", words))
            keys = {letter} if words == options.get(letter) or not several else set()
    if not keys or not keys <= options.keys():
        raise Faulty(f"Its key '{key[:40]}' is not an option. Give a letter from A to {max(options)}.")
    return keys
