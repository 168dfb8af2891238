"""A result's sections in a terminal."""

from collections.abc import Sequence
from numbers import Real

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from tailorcat.results import Table

_CONTROLS = {code: "\ufffd" for code in (*range(32), *range(127, 160)) if chr(code) not in "\n\t"} | {13: ""}


def literal(words: str, style: str = "") -> Text:
    """Users' words as text only: neither Rich's markup nor a terminal's escape codes take effect."""
    return Text(words.translate(_CONTROLS), style=style)


def show(sections: Sequence[Table | str], console: Console) -> None:
    for section in sections:
        if isinstance(section, str):
            console.print(literal(section), soft_wrap=True)
        else:
            console.print(literal(section.title, "bold"), soft_wrap=True)
            console.print(_grid(section))
            if section.caption:
                console.print(literal(section.caption, "dim"), soft_wrap=True)
        console.print()


def _grid(table: Table) -> RichTable:
    grid = RichTable(box=box.SIMPLE_HEAD, show_header=any(table.header), show_edge=False, padding=(0, 0, 0, 1))
    for place, name in enumerate(table.header):
        numeric = all(isinstance(row[place], Real | None) for row in table.rows)
        grid.add_column(literal(name), justify="right" if numeric else "left", overflow="fold")
    for cells in table.cells():
        grid.add_row(*map(literal, cells))
    return grid
