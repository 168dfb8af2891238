"""The record of a test sat in the terminal: one JSON object a line, each on disk before the test goes on.

The first line is the header. Then come an "asked" line and an "answered" line for each step, and a "finished" line.
"""

import json
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from tailorcat import __version__
from tailorcat.bank import Bank, Item
from tailorcat.errors import UserError

FORMAT = 1


def digest(value: object) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def revision(item: Item) -> str:
    """Changes when the question's wording, options or key do."""
    return digest([item.id, item.question and asdict(item.question)])


@dataclass
class Attempt:
    path: Path
    lines: list[dict[str, Any]]

    @classmethod
    def begin(cls, folder: Path, header: dict[str, Any]) -> "Attempt":
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        number = 1 + max((int(path.stem) for path in _logs(folder)), default=0)
        while True:
            attempt = cls(folder / f"{number:05}.jsonl", [])
            try:
                attempt.path.touch(exist_ok=False)
            except FileExistsError:  # Someone else began in the same instant.
                number += 1
            else:
                attempt.write("header", format=FORMAT, version=__version__, **header)
                return attempt

    @classmethod
    def read(cls, path: Path) -> "Attempt":
        """A last line without its line end was cut off by a crash before it was acknowledged, and is left out."""
        try:
            lines = [json.loads(line) for line in path.read_bytes().split(b"\n")[:-1]]
            readable = all(line["line"] for line in lines) and (not lines or lines[0]["format"] == FORMAT)
        except (ValueError, KeyError, TypeError):
            readable = False
        if not readable:
            raise UserError(f"{path} is damaged, or from a newer tailorcat. Upgrade, or move it out of its folder.")
        return cls(path, lines)

    def write(self, line: str, **fields: Any) -> None:
        entry = {"line": line, **fields}
        with self.path.open("r+b") as file:
            file.seek(file.read().rfind(b"\n") + 1)
            file.write(json.dumps(entry).encode() + b"\n")
            file.truncate()
            file.flush()
            os.fsync(file.fileno())
        self.lines.append(entry)

    @property
    def header(self) -> dict[str, Any]:
        return self.lines[0]

    @property
    def finished(self) -> bool:
        return bool(self.lines[-1]["line"] == "finished")

    @property
    def offered(self) -> str | None:
        return self.lines[-1]["item"] if self.lines[-1]["line"] == "asked" else None

    @property
    def answered(self) -> list[tuple[str, bool, int | None]]:
        return [(line["item"], line["correct"], line["option"]) for line in self.lines if line["line"] == "answered"]


def folder_for(data: Path, bank: Bank) -> Path:
    """Attempts are kept by the bank's questions, so an edited bank starts afresh and old records stay as they were."""
    return data / "attempts" / digest([revision(item) for item in bank])


def attempts_in(folder: Path) -> Iterator[Attempt]:
    return (attempt for attempt in map(Attempt.read, _logs(folder)) if attempt.lines)


def _logs(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.jsonl") if path.stem.isdecimal())
