"""Which charts belong to which result."""

from importlib import import_module
from inspect import signature
from typing import Any

from matplotlib.figure import Figure

from tailorcat.errors import UserError, listed, suggestion
from tailorcat.reports.canvas import Chart
from tailorcat.results import Result


def charts_of(result: Result, **about: Any) -> list[Chart]:
    """The result's `drawn_by` names a module of `charts`, whose function `charts` takes it and the keywords."""
    charts = import_module(f"tailorcat.reports.charts.{result.drawn_by}").charts
    try:
        signature(charts).bind(result, **about)
    except TypeError:
        known = listed(list(signature(charts).parameters)[1:]) or "no keyword"
        raise UserError(f"These charts cannot be chosen by {listed(about)}. They take {known}.") from None
    found: list[Chart] = charts(result, **about)
    return found


def plot(result: Result, name: str | None, **about: Any) -> Figure:
    charts = {chart.name: chart for chart in charts_of(result, **about)}
    if not charts:
        raise UserError("There is nothing to plot yet.")
    if name is not None and name not in charts:
        raise UserError(f"There is no chart '{name}' here. {suggestion(name, list(charts))}")
    return charts[name or next(iter(charts))].figure()
