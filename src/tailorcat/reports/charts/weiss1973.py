"""The records and the trace lines of Weiss (1973), drawn from the tests as they were sat again."""

from dataclasses import replace

import numpy as np

from tailorcat.errors import UserError, suggestion
from tailorcat.lab.weiss1973 import Reproduction
from tailorcat.reports.canvas import Chart
from tailorcat.reports.charts import strata


def charts(reproduction: Reproduction, person: str | None = None) -> list[Chart]:
    names = [each["name"] for each in reproduction.records]
    if person is not None and person not in names:
        raise UserError(f"There is no person '{person}'. {suggestion(person, names)}")
    numbers = sorted({number for each in reproduction.records for number in each["strata"]})
    shown = {each["name"]: each for each in reproduction.records if person in (None, each["name"])}
    records = [
        replace(strata.record(each, np.array(each["answers"]), numbers), title=f"The record of {name}")
        for name, each in shown.items()
    ]
    traces = strata.trace_lines(list(shown), [each["trace_line"] for each in shown.values()])
    if person is not None:
        return [*records, traces]
    named = [replace(chart, name=name) for chart, name in zip(records, shown, strict=True)]
    return [replace(traces, title="Figure 11. Trace lines"), *named]
