"""A result's sections as HTML or plain text, for notebooks and the Python prompt."""

from collections.abc import Sequence
from html import escape
from io import StringIO

from rich.console import Console

from tailorcat.reports.terminal import show
from tailorcat.results import Table


def as_html(sections: Sequence[Table | str]) -> str:
    return "\n".join(_table(each) if isinstance(each, Table) else f"<p>{escape(each)}</p>" for each in sections)


def as_text(sections: Sequence[Table | str]) -> str:
    text = StringIO()
    show(sections, Console(file=text, width=120, force_jupyter=False))
    return text.getvalue().strip("\n")


def _table(table: Table) -> str:
    def row(cells: Sequence[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    head = f"<thead>{row(table.header, 'th')}</thead>" if any(table.header) else ""
    body = "".join(row(cells, "td") for cells in table.cells())
    caption = f"<p><small>{escape(table.caption)}</small></p>" if table.caption else ""
    return f"<h4>{escape(table.title)}</h4><table>{head}<tbody>{body}</tbody></table>{caption}"
