"""Reading responses."""

import csv
from pathlib import Path
from typing import Any

import numpy as np

from tailorcat.responses import NOT_GIVEN, Answers, Numbered, Responses


def read_responses(source: Any, **options: Any) -> Responses:
    """Read scored responses from a clean, wide CSV file or an array."""
    if isinstance(source, Responses):
        return source
    if not isinstance(source, str | Path):
        marks = np.nan_to_num(np.asarray(source, dtype=float), nan=NOT_GIVEN).astype(np.int8)
        return Responses(Numbered(len(marks)), Numbered(marks.shape[1]), Answers.from_matrix(marks))
    with Path(source).open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    marks = np.array([[int(cell or NOT_GIVEN) for cell in row[1:]] for row in rows], np.int8)
    return Responses([row[0] for row in rows], header[1:], Answers.from_matrix(marks), name=Path(source).name)
