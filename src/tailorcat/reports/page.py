"""A report: one HTML file that needs no network, and prints well."""

from collections.abc import Sequence
from html import escape
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

from tailorcat import __version__
from tailorcat.formats.files import write_bytes
from tailorcat.reports.canvas import Chart
from tailorcat.reports.gallery import charts_of
from tailorcat.reports.markup import as_html
from tailorcat.results import Result, Table

POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def as_figure(chart: Chart) -> str:
    caption = f"<figcaption>{escape(chart.caption)}</figcaption>"
    return f"<figure><h2>{escape(chart.title)}</h2>{chart.svg()}{caption}</figure>"


def as_page(title: str, parts: Sequence[Table | Chart | str]) -> str:
    body = "\n".join(as_figure(part) if isinstance(part, Chart) else as_html([part], heading="h2") for part in parts)
    style = files("tailorcat.reports").joinpath("report.css").read_text("utf-8")
    return (
        f'<!doctype html>\n<html lang="en"><head><meta charset="utf-8"><title>{escape(title)}</title>'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'
        f'<meta name="viewport" content="width=device-width, initial-scale=1"><style>{style}</style></head>\n'
        f"<body><main><h1>{escape(title)}</h1>\n{body}\n</main><footer>tailorcat {__version__}</footer></body></html>\n"
    )


def write_report(result: Result, path: str | PathLike[str], **about: Any) -> None:
    """What the result says first, then its charts, then its tables in full."""
    lead, rest = result.report_sections()
    write_bytes(Path(path), as_page(result.title, [*lead, *charts_of(result, **about), *rest]).encode(errors="replace"))
