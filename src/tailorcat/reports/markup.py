"""A result's sections as HTML."""

from collections.abc import Sequence
from html import escape
from numbers import Real

from tailorcat.results import Table


def as_html(sections: Sequence[Table | str], heading: str = "h4") -> str:
    return "\n".join(_table(each, heading) if isinstance(each, Table) else _paragraph(each) for each in sections)


def _lines(words: str) -> str:
    return escape(words).replace("\n", "<br>")


def _paragraph(words: str) -> str:
    return f"<p>{_lines(words)}</p>"


def _table(table: Table, heading: str) -> str:
    numeric = [all(isinstance(row[place], Real | None) for row in table.rows) for place in range(len(table.header))]
    kinds = [' class="number"' if each else "" for each in numeric]

    def row(cells: Sequence[str], tag: str) -> str:
        tags = [tag if cell else "td" for cell in cells]
        found = (f"<{each}{kind}>{_lines(cell)}</{each}>" for each, kind, cell in zip(tags, kinds, cells, strict=True))
        return f"<tr>{''.join(found)}</tr>"

    head = f"<thead>{row(table.header, 'th')}</thead>" if any(table.header) else ""
    body = "".join(row(cells, "td") for cells in table.cells())
    caption = f"<p><small>{escape(table.caption)}</small></p>" if table.caption else ""
    grid = f'<div class="table" tabindex="0"><table>{head}<tbody>{body}</tbody></table></div>'
    return f"<{heading}>{escape(table.title)}</{heading}>{grid}{caption}"
