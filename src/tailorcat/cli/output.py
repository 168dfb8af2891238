"""Printing results and progress."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from tailorcat.errors import UserError

if TYPE_CHECKING:
    from tailorcat.results import Result, Table


def emit(result: "Result", as_json: bool) -> None:
    """Results compute much of themselves only when asked, so this too can take a while."""
    with working("Summing up"):
        shown = json.dumps(result.to_dict(), allow_nan=False) if as_json else result.sections()
    if isinstance(shown, str):
        print(shown)
    else:
        print_sections(shown)


def check_report(path: str | None) -> str | None:
    """Before any work is done: a slip must not put a report in the place of the responses or a bank."""
    if path is None:
        return None
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise UserError(f"A report is a web page, so it cannot be called '{path}'. End its name with .html.")
    if not Path(path).parent.is_dir():
        raise UserError(f"Cannot write {path}: there is no folder {Path(path).parent}.")
    return path


def save_report(result: "Result", path: str | None, **about: str | None) -> None:
    if path is not None:
        with working("Drawing"):
            result.report(path, **about)
        warn(f"Saved {path}.")


def print_sections(sections: "Sequence[Table | str]") -> None:
    from rich.console import Console

    from tailorcat.reports.terminal import show

    # A file or a pipe has no width, so nothing need fold.
    show(sections, Console(width=None if sys.stdout.isatty() else 250))


def warn(words: str) -> None:
    from rich.console import Console

    from tailorcat.reports.terminal import literal

    Console(stderr=True).print(literal(words), soft_wrap=True)


@contextmanager
def working(doing: str) -> Iterator[Callable[[int], None] | None]:
    """On a terminal, show the time passing and the people tested; the function given counts more of them."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("{task.description}"), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task, done = progress.add_task(doing, total=None), 0

        def count(finished: int) -> None:
            nonlocal done
            if finished:
                done += finished
                progress.update(task, description=f"{doing}: {done:,} tested")

        yield count
