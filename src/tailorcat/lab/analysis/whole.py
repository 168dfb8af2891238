"""What the answers say of the test as a whole."""

from collections import defaultdict
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtr

from tailorcat.arrays import Floats
from tailorcat.errors import listed
from tailorcat.lab.analysis.items import Items
from tailorcat.models.diagnostics.dimensions import FEWEST_ITEMS, FEWEST_PERSONS, second_factor
from tailorcat.models.diagnostics.textbook import alpha

ABILITIES = np.linspace(-3, 3, 25)
FEWEST_SCORED = 5
NEEDS = {
    "easier": (-np.inf, -0.675, "weakest quarter"),
    "middling": (-0.675, 0.675, "middle half"),
    "harder": (0.675, np.inf, "strongest quarter"),
}
"""The kinds of question that a bank may lack: their range of difficulty, and the people whom they would suit."""
SMALLEST_TOPIC, SCARCE, USEFUL_SLOPE = 5, 0.05, 0.3
SECOND_LEVEL, STRONG_SECOND = 0.05, 0.1


class WholeTest:
    def __init__(self, items: Items) -> None:
        self._items, self._basis, self._estimates = items, items.basis, items.estimates

    @cached_property
    def reliability(self) -> float:
        """The variance of the ability estimates, over that plus their mean squared error."""
        ability, se = self._estimates.ability, self._estimates.ability_se
        if len(ability) < FEWEST_SCORED:
            return np.nan
        return float(ability.var(ddof=1) / (ability.var(ddof=1) + (se**2).mean()))

    @cached_property
    def alpha(self) -> float:
        valid = not self._basis.adaptive and len(self._estimates.ability) >= FEWEST_SCORED
        return alpha(self._basis.responses.answers) if valid else np.nan

    @cached_property
    def precision(self) -> dict[str, Floats]:
        """At each of ABILITIES: the whole bank's information and standard error, and what people there really got."""
        information = self._basis.curves.information(ABILITIES[:, None]) @ self._items.known
        nearest = np.abs(self._estimates.ability[:, None] - ABILITIES).argmin(axis=1)
        people = np.bincount(nearest, minlength=len(ABILITIES))
        squares = np.bincount(nearest, self._estimates.ability_se**2, len(ABILITIES))
        return {
            "ability": ABILITIES,
            "information": information,
            "se": 1 / np.sqrt(np.where(information > 0, information, np.nan)),
            "persons": people,
            "se_achieved": np.sqrt(squares / np.where(people > 0, people, np.nan)),
        }

    @cached_property
    def gaps(self) -> list[dict[str, Any]]:
        """An item counts for a range by the chance that it lies there, so one little known opens no gap."""
        items, curves = self._items, self._basis.curves
        if len(self._estimates.ability) < 2 * FEWEST_SCORED:
            return []
        topics = defaultdict(list)
        for place, item in enumerate(self._basis.bank):
            topics[item.topic].append(place)
        topics[""] = list(range(len(curves.b)))
        se, useful = np.nan_to_num(items.errors[1]) + 0.01, (curves.a > USEFUL_SLOPE) & ~items.suspect
        found = []
        for need, (low, high, people) in NEEDS.items():
            within = np.where(items.known, useful * (ndtr((high - curves.b) / se) - ndtr((low - curves.b) / se)), 1 / 3)
            for topic, places in topics.items():
                count = within[places].sum()
                if len(places) >= SMALLEST_TOPIC and count < max(0.5, SCARCE * len(places)):
                    few = f"only about {count:.0f}" if count > 0.5 else "none"
                    words = (
                        f"Write {need} questions{f' on {topic}' if topic else ''}: of {len(places):,}, "
                        f"{few} can measure the {people} of this group well."
                    )
                    found.append({"topic": topic or None, "need": need, "items": len(places), "words": words})
        return sorted(found, key=lambda gap: gap["topic"] or "")

    @cached_property
    def dimensionality(self) -> dict[str, Any]:
        found = second_factor(self._items.posterior, self._basis.curves.a)
        if found is None:
            words = (
                f"Whether the test measures one thing takes {FEWEST_PERSONS} people and {FEWEST_ITEMS} items to tell."
            )
            return {"unidimensional": None, "z": None, "p": None, "second_share": None, "sides": [], "words": words}
        sides: list[list[str]] = []
        words = "There is no sign that the test measures more than one thing."
        if found.p < SECOND_LEVEL:
            size, ids = np.abs(found.loadings), self._basis.bank.ids
            marked = [j for j in np.argsort(-size, kind="stable") if size[j] > size.max() / 3]
            sides = [[ids[j] for j in marked if sign * found.loadings[j] > 0] for sign in (1, -1)]
            sides = sorted(filter(None, sides), key=len, reverse=True)
            words = (
                "The test measures more than one thing, so consider separate scores."
                if found.share > STRONG_SECOND
                else "The test shows a second factor, but a weak one, so one score still serves."
            )
            words += f" These items go together: {'. So do these: '.join(listed(side, 6) for side in sides)}."
        verdict = {"unidimensional": found.p >= SECOND_LEVEL, "z": found.z, "p": found.p, "second_share": found.share}
        return {**verdict, "sides": sides, "words": words}
