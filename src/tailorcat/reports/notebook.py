"""How a result shows itself: the one way in from `results`. Matplotlib loads only when something is drawn."""

from collections.abc import Sequence
from io import StringIO
from os import PathLike
from typing import TYPE_CHECKING, Any

from rich.console import Console

from tailorcat.reports.markup import as_html
from tailorcat.reports.terminal import show
from tailorcat.results import Result, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["as_html", "as_text", "plot", "report"]


def as_text(sections: Sequence[Table | str]) -> str:
    text = StringIO()
    show(sections, Console(file=text, width=120, force_jupyter=False))
    return text.getvalue().strip("\n")


def plot(result: Result, chart: str | None, **about: Any) -> "Figure":
    from tailorcat.reports import gallery

    return gallery.plot(result, chart, **about)


def report(result: Result, path: str | PathLike[str], **about: Any) -> None:
    from tailorcat.reports.page import write_report

    write_report(result, path, **about)
