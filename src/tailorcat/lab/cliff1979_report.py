"""Our figures beside those of Cliff, Cudeck and McCormick (1979), laid out as the paper's tables."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from tailorcat.results import Result, Table, plain

MEASURES = {
    "complete_tau": "complete tau",
    "complete_r": "complete r",
    "tailored_tau": "tailored tau",
    "tailored_r": "tailored r",
    "share_asked": "share asked",
}
LABELS = MEASURES | {"mean_a": "mean discrimination", "mean_b": "mean difficulty", "c": "chance"}
BRACKETS = "The paper's figures are in brackets."


def _figure(value: float | None, digits: int) -> str:
    """Without the zero before the point, as in the paper, so that a table fits 80 columns."""
    if value is None:
        return "–"
    text = f"{value:.{digits}f}"
    return text.replace("0.", ".", 1) if text.lstrip("-").startswith("0.") else text


def _pairs(row: Mapping[str, Any], names: Iterable[str], digits: int = 3) -> list[str]:
    return [f"{_figure(row[name], digits)} ({_figure(row['paper'][name], digits)})" for name in names]


@dataclass(frozen=True, repr=False)
class Reproduction(Result):
    figures: Mapping[str, Any]
    """The fields of the JSON."""

    drawn_by = "cliff1979"

    @property
    def title(self) -> str:
        return "Cliff, Cudeck and McCormick (1979), reproduced"

    def to_dict(self) -> dict[str, Any]:
        return dict(plain(self.figures))

    def sections(self) -> list[Table | str]:
        return [
            self._conditions(),
            self._cell_means(),
            self._correlations(),
            self._shares(),
            self._regression("table5", "Table 5. Regression of the share asked"),
            self._regression("table6_with_complete_tau", "Table 6. Predictors of tailored tau, with complete tau"),
            self._regression("table6_manipulated_only", "Table 6. Predictors of tailored tau, manipulated only"),
            self._efficiency(),
            *self.figures["notes"],
        ]

    def _conditions(self) -> Table:
        names = ("condition", "persons", "items", "mean_a", "sd_a", "mean_b", "sd_b", "c")
        rows = [[f"{cell[name]:g}" for name in names] for cell in self.figures["conditions"]]
        return Table("Table 1. Conditions", [name.replace("_", " ") for name in names], rows)

    def _cell_means(self) -> Table:
        mean = {"condition": "mean", **self.figures["mean"], "paper": self.figures["paper_mean"]}
        rows = [(cell["condition"], *_pairs(cell, MEASURES)) for cell in (*self.figures["conditions"], mean)]
        caption = f"Runs of each condition: {self.figures['runs']:,}. {BRACKETS}"
        return Table("Table 2. Validities and the share of items asked", ("", *MEASURES.values()), rows, caption)

    def _correlations(self) -> Table:
        rows = [
            (LABELS.get(pair["row"], pair["row"]), LABELS.get(pair["column"], pair["column"]), pair["r"], pair["paper"])
            for pair in self.figures["table3"]
        ]
        caption = "A dash is a figure that cannot be read in the scan."
        return Table("Table 3. Correlations over all runs", ("of", "with", "ours", "paper"), rows, caption, digits=2)

    def _shares(self) -> Table:
        rows = [
            (row["persons"], " and ".join(map(str, row["items"])), *_pairs(row, row["paper"]))
            for row in self.figures["table4"]
        ]
        header = ("persons", "items", "discrimination 1", "discrimination 2", "mean")
        return Table("Table 4. Share of items asked", header, rows, BRACKETS)

    def _regression(self, table: str, title: str) -> Table:
        rows = [
            (
                LABELS.get(row["variable"], row["variable"]),
                *_pairs(row, ["b"], 4),
                *_pairs(row, ["beta"], 2),
                *_pairs(row, ["f"], 1),
                *_pairs(row, ["r_squared"], 2),
            )
            for row in self.figures[table]
        ]
        caption = f"Variables enter in the paper's order, and F is scaled to its 140 runs. {BRACKETS}"
        return Table(title, ("variable", "b", "beta", "F", "R²"), rows, caption)

    def _efficiency(self) -> Table:
        header = ("condition", "ours", "printed", "from the Discussion's r", "from Table 2's r")
        rows = [tuple(row.values()) for row in self.figures["efficiency"]]
        caption = "Items of a conventional test that one tailored item is worth."
        return Table("Efficiency, by Spearman-Brown", header, rows, caption)
