"""The records printed in Weiss (1973), sat again through the ordinary driver.

The data are from David J. Weiss, The stratified adaptive computerized ability test, Research Report 73-3,
Psychometric Methods Program, University of Minnesota. `weiss1973_pool.csv` is its Table 1, and
`weiss1973_records.json` its Figures 4 to 8 and 10. Figure 9's answers cannot be read in the scan.
"""

import json
from dataclasses import dataclass
from importlib.resources import as_file, files
from typing import Any

import numpy as np

from tailorcat.arrays import Ints, Keys
from tailorcat.bank import Bank
from tailorcat.formats.banks import read_bank
from tailorcat.methods.plan import Design
from tailorcat.methods.stradaptive.method import Stradaptive
from tailorcat.methods.stradaptive.record import consistency_table, path_table
from tailorcat.methods.stradaptive.scores import SCORE_NAMES
from tailorcat.methods.stradaptive.settings import StradaptiveSettings
from tailorcat.responses import NOT_GIVEN
from tailorcat.results import Result, Table, plain
from tailorcat.sitting.cohort import Seated, run

TOLERANCE = 0.011
"""The paper prints two decimals, and rounds the stratum means before it uses them."""
_DATA = files("tailorcat") / "data"


def printed_pool() -> Bank:
    with as_file(_DATA / "weiss1973_pool.csv") as path:
        return read_bank(path)


def printed_records() -> list[dict[str, Any]]:
    records: list[dict[str, Any]] = json.loads((_DATA / "weiss1973_records.json").read_text(encoding="utf-8"))
    return records


class Scripted:
    """People who give their printed answers in turn, to whichever items they are asked, and then answer wrongly.

    Every item is open to them, so nothing but the method's own rules keeps them on the printed path.
    """

    def __init__(self, records: list[dict[str, Any]], n_items: int) -> None:
        self.ids = [record["name"] for record in records]
        self.prior = np.array([record["entry_stratum"] for record in records], float)
        self._marks = np.array([[sign == "+" for sign in each["answers"].ljust(n_items)] for each in records], np.int8)

    def seat(self, start: int, stop: int, keys: Keys) -> Seated:
        marks, given = self._marks[start:stop], np.zeros(stop - start, np.intp)

        def respond(seats: Ints, items: Ints) -> tuple[Ints, Ints]:
            given[seats] += 1
            return marks[seats, given[seats] - 1], np.full(len(seats), NOT_GIVEN, np.int8)

        return Seated(np.ones(marks.shape, bool), respond)


@dataclass(frozen=True, repr=False)
class Reproduction(Result):
    records: list[dict[str, Any]]
    """Each person's JSON fields, with the printed values beside them."""
    paths: list[Table]

    drawn_by = "weiss1973"

    @property
    def title(self) -> str:
        return "Weiss (1973), reproduced"

    def report_sections(self) -> tuple[list[Table | str], list[Table | str]]:
        *records, overview = self.sections()
        return [overview], [each for each in records if each not in self.paths]

    def to_dict(self) -> dict[str, Any]:
        summary = {
            "records": len(self.records),
            "same_items": sum(record["same_items"] for record in self.records),
            "stopped_on_printed_item": sum(record["stopped_on_printed_item"] for record in self.records),
            "scores": len(SCORE_NAMES) * len(self.records),
            "scores_within_tolerance": sum(record["scores_within_tolerance"] for record in self.records),
            "tolerance": TOLERANCE,
            "largest_difference": np.max([record["largest_difference"] for record in self.records]),
        }
        found: dict[str, Any] = plain({"records": self.records, "summary": summary})
        return found

    def sections(self) -> list[Table | str]:
        shown: list[Table | str] = []
        for record, path in zip(self.records, self.paths, strict=True):
            rows = list(zip(range(1, 11), SCORE_NAMES, record["scores"], record["printed_scores"], strict=True))
            scores = Table("Scores", ("", "difficulty of", "here", "printed"), rows, digits=2)
            shown += [f"Report on stradaptive test: {record['name']}", path, scores, consistency_table(record)]
        checks = ("same_items", "stopped_on_printed_item", "same_basal_and_ceiling")
        overview = [
            (
                each["name"],
                each["length"],
                *("yes" if each[name] else "NO" for name in checks),
                each["largest_difference"],
            )
            for each in self.records
        ]
        header = ("record", "items", "same items", "same stop", "same basal and ceiling", "largest difference")
        caption = "{scores_within_tolerance} of {scores} scores are within {tolerance} of the printed ones."
        return [*shown, Table("Against Weiss (1973)", header, overview, caption.format(**self.to_dict()["summary"]), 4)]


def reproduce() -> Reproduction:
    """Give the paper's six students their tests again, on its pool and with the default settings."""
    bank, printed = printed_pool(), printed_records()
    method = Stradaptive(bank, Design(method="stradaptive"), StradaptiveSettings())
    results = run(method, Scripted(printed, len(bank)))
    paths = [path_table(method.records(results.answers.block(row, row + 1))) for row in range(len(printed))]
    return Reproduction([_compared(*pair, bank) for pair in zip(results.persons(), printed, strict=True)], paths)


def _compared(person: dict[str, Any], printed: dict[str, Any], bank: Bank) -> dict[str, Any]:
    # The figures show strata, and the text says that each stratum's items are asked in the order of Table 1.
    table_1 = {(item.stratum, item.position): item.id for item in bank}
    strata = printed["strata"]
    items = [table_1[stratum, strata[: stage + 1].count(stratum)] for stage, stratum in enumerate(strata)]
    ours, theirs = np.array(person["scores"], float), np.array(printed["printed_scores"], float)
    differences = np.where(np.isnan(ours) & np.isnan(theirs), 0, np.abs(ours - theirs))
    return {
        "name": printed["name"],
        **person,
        "printed_strata": strata,
        "printed_items": items,
        "printed_scores": printed["printed_scores"],
        "same_items": person["items"] == items,
        "stopped_on_printed_item": person["length"] == len(items) and person["items"][-1] == items[-1],
        "same_basal_and_ceiling": (person["basal"], person["ceiling"]) == (printed["basal"], printed["ceiling"]),
        "scores_within_tolerance": int(np.count_nonzero(differences <= TOLERANCE)),
        "largest_difference": float(differences.max()),
    }
