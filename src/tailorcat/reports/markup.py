"""A result's sections as HTML."""

from collections.abc import Sequence
from html import escape
from numbers import Real

from tailorcat.results import Table


def as_html(sections: Sequence[Table | str], heading: str = "h4") -> str:
    return "\n".join(
        _table(each, heading) if isinstance(each, Table) else f"<p>{escape(each)}</p>" for each in sections
    )


def _table(table: Table, heading: str) -> str:
    numeric = [all(isinstance(row[place], Real | None) for row in table.rows) for place in range(len(table.header))]
    kinds = [' class="number"' if each else "" for each in numeric]

    def row(cells: Sequence[str], tag: str) -> str:
        found = (f"<{tag}{kind}>{escape(cell)}</{tag}>" for kind, cell in zip(kinds, cells, strict=True))
        return f"<tr>{''.join(found)}</tr>"

    head = f"<thead>{row(table.header, 'th')}</thead>" if any(table.header) else ""
    body = "".join(row(cells, "td") for cells in table.cells())
    caption = f"<p><small>{escape(table.caption)}</small></p>" if table.caption else ""
    return f"<{heading}>{escape(table.title)}</{heading}><table>{head}<tbody>{body}</tbody></table>{caption}"
