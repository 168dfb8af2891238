"""What TAILOR reports: net wins, the joint order, and which answers were given and which implied."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from tailorcat.arrays import Bools, Floats
from tailorcat.errors import listed
from tailorcat.responses import NOT_GIVEN, Answers
from tailorcat.results import SHOWN_ROWS, Scores, Table


@dataclass(frozen=True, eq=False)
class Outcome:
    """`known_right` and `known_wrong` are (persons, items), given or implied. Someone untested has NaN net wins."""

    ids: Sequence[str]
    item_ids: Sequence[str]
    answers: Answers
    known_right: Bools
    known_wrong: Bools
    person_wins: Floats
    item_wins: Floats

    def scores(self) -> Scores:
        return Scores(
            "net wins",
            self.person_wins,
            details=self.implied,
            overall=lambda: {"joint_order": self.joint_order()},
            sections=self.sections,
            sheet=self.sheet,
            outcome=self,
        )

    def implied(self) -> dict[str, list[list[str]]]:
        names, unasked = np.array(self.item_ids, dtype=object), self.answers.matrix() == NOT_GIVEN
        return {
            "implied_right": [names[row].tolist() for row in self.known_right & unasked],
            "implied_wrong": [names[row].tolist() for row in self.known_wrong & unasked],
        }

    def joint_order(self) -> list[dict[str, Any]]:
        """The ablest persons and hardest items first."""
        entries: list[dict[str, Any]] = [
            {"kind": kind, "id": name, "net_wins": int(wins)}
            for kind, names, all_wins in (
                ("person", self.ids, self.person_wins),
                ("item", self.item_ids, self.item_wins),
            )
            for name, wins in zip(names, all_wins, strict=True)
            if not np.isnan(wins)
        ]
        return sorted(entries, key=lambda entry: -entry["net_wins"])

    def sections(self) -> list[Table | str]:
        if not len(self.answers.items):
            return []
        order = self.joint_order()
        top, bottom = order[0]["net_wins"], order[-1]["net_wins"]
        width = (top - bottom) // SHOWN_ROWS + 1
        rows = []
        for _, entries in groupby(order, lambda entry: (top - entry["net_wins"]) // width):
            band = list(entries)
            span = " to ".join(dict.fromkeys(str(entry["net_wins"]) for entry in (band[0], band[-1])))
            names = [[entry["id"] for entry in band if entry["kind"] == kind] for kind in ("person", "item")]
            rows.append((span, listed(names[0], 3), listed(names[1], 3)))
        given = len(self.answers.items)
        known = np.count_nonzero(self.known_right | self.known_wrong)
        caption = (
            f"Answers: {given:,} given, {known - given:,} implied, {self.known_right.size - known:,} unknown. "
            "Net wins rank people within this group only."
        )
        return [Table("Joint order, ablest and hardest first", ("net wins", "persons", "items"), rows, caption)]

    def sheet(self, person: int) -> list[Table | str]:
        steps = {item: step for step, item in enumerate(self.answers.items[self.answers.span(person)].tolist(), 1)}
        marks = np.select([self.known_right[person], self.known_wrong[person]], ["right", "wrong"], "unknown").tolist()
        rows = [
            (
                self.item_ids[item],
                int(self.item_wins[item]),
                marks[item],
                "given" if item in steps else None if marks[item] == "unknown" else "implied",
                steps.get(item),
            )
            for item in np.argsort(-self.item_wins, kind="stable").tolist()
        ]
        return [
            Table("Answers given and implied, hardest item first", ("item", "net wins", "answer", "how", "step"), rows)
        ]
