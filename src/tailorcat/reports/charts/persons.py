"""The chart of person fit."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tailorcat.lab.analysis.persons import PersonFit
from tailorcat.reports.canvas import INK, SKY, VERMILION, Chart


def charts(found: PersonFit) -> list[Chart]:
    judged = np.isfinite(found.lz_star_p)
    if not judged.any():
        return []
    values, flagged = np.clip(found.found.lz_star[judged], -6, 4), found.flagged[judged]
    clean = np.clip(found.clean.lz_star[found.clean.judged], -6, 4)

    def draw(figure: Figure) -> None:
        axes, width = figure.subplots(), 0.25 if len(values) > 200 else 0.5
        edges = np.arange(np.floor(min(values.min(), -3)), 4 + width, width)
        everyone, unusual, expected = (np.histogram(each, edges)[0] for each in (values, values[flagged], clean))
        axes.stairs(everyone, edges, fill=True, color=SKY, label="These people")
        axes.stairs(unusual, edges, fill=True, facecolor=VERMILION, hatch="///", edgecolor="white", label="Flagged")
        middles = edges[:-1] + width / 2
        axes.plot(middles, expected * len(values) / len(clean), color=INK, label="Expected if everyone fits")
        axes.set(xlabel="Person fit, lz* (lower is more unusual)", ylabel="People")
        axes.yaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
        figure.legend(loc="outside lower center", ncols=3)

    caption = (
        f"{flagged.sum():,} of {len(values):,} people are flagged; chance alone flags 1 in 20. Bars that rise above "
        "the line at the left are more unusual patterns than chance would give."
    )
    return [Chart("person_fit", "How usual each person's answers are", caption, draw, (7.0, 3.2))]
