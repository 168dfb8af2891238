"""Finished cells, kept on disk until the study is over."""

import json
from contextlib import suppress
from pathlib import Path

import numpy as np

from tailorcat.errors import UserError
from tailorcat.lab.studies.experiment import Cells


class Checkpoint:
    """A line of JSON a cell. The file's name holds the study's digest, so a changed study never finds it."""

    def __init__(self, beside: Path, digest: str) -> None:
        self.path = beside.with_name(f"{beside.stem}.{digest[:16]}.progress")

    def read(self) -> Cells:
        cells: Cells = {}
        with suppress(FileNotFoundError), self.path.open("rb") as file:
            for line in file:
                with suppress(ValueError):  # A line torn by the interruption is computed again.
                    condition, replication, tallies = json.loads(line)
                    cells[condition, replication] = {name: np.array(each, float) for name, each in tallies.items()}
        return cells

    def add(self, cells: Cells) -> None:
        # The line break comes first, to end any torn line.
        lines = ("\n" + json.dumps([*key, tallies], default=np.ndarray.tolist) for key, tallies in cells.items())
        try:
            with self.path.open("a", encoding="ascii") as file:
                file.write("".join(lines))
        except OSError as error:
            raise UserError(f"Cannot write {self.path}: {error.strerror}. Give -o in another folder.") from None

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)
