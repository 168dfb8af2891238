"""What the answers say of each item, and the flags in plain words."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from tailorcat.arrays import Bools, Floats
from tailorcat.lab.analysis.basis import Basis
from tailorcat.lab.analysis.estimates import Estimates
from tailorcat.methods.selfcal.report import SUSPECT
from tailorcat.models.diagnostics import textbook
from tailorcat.models.diagnostics.item_fit import ItemFit, item_fit
from tailorcat.models.diagnostics.keys import FEWEST_ANSWERS, KeyCheck, check_keys
from tailorcat.models.diagnostics.posterior import FIRST_OPTION, RIGHT, Posterior
from tailorcat.responses import NOT_GIVEN

FEW = 20
KEY_LEVEL, FIT_LEVEL = 0.05, 0.01
LEAST_RMSD = 0.04
"""With thousands of answers every curve is significantly off. A flag also needs a gap that matters."""
WEAK_SLOPE, EASY, HARD = 0.6, 0.97, 0.08
CROWD = 100
"""An item is overexposed only once this many met it. In a small class, selfcal shares items on purpose."""
TOO_FEW = "too_few_answers"
"""The one flag that is no fault of the item."""
TEXTBOOK = "p", "item_rest", "infit", "outfit"


class Items:
    """Arrays are (items,). `keys` holds each item's key as its file wrote it, where there was one."""

    def __init__(self, basis: Basis, estimates: Estimates, posterior: Posterior, keys: Sequence[str] = ()) -> None:
        self.basis, self.estimates, self.posterior = basis, estimates, posterior
        self._keys, self._first_number = keys, int("0" not in keys)
        self.tally = basis.responses.answers.tally()
        self.answers = self.tally.sum(axis=1)
        self.exposure: Floats = self.answers / max(len(estimates.ability), 1)
        self.judged: Bools = self.answers + estimates.earlier >= FEW
        self.known: Bools = self.answers + estimates.earlier > 0

    @cached_property
    def errors(self) -> Floats:
        return self.estimates.errors()

    @cached_property
    def fit(self) -> ItemFit:
        return item_fit(self.posterior, (self.basis.curves.c > 0) & ~self.estimates.held)

    @cached_property
    def key_check(self) -> KeyCheck:
        return check_keys(self.posterior)

    @cached_property
    def suspect(self) -> Bools:
        backwards = (self.estimates.reversed_key > SUSPECT) & (self.answers + self.estimates.earlier >= FEWEST_ANSWERS)
        return np.asarray((self.key_check.p < KEY_LEVEL) | backwards)

    @cached_property
    def textbook(self) -> dict[str, Floats]:
        if self.basis.adaptive or not self.answers.any():
            return dict.fromkeys(TEXTBOOK, np.full(len(self.answers), np.nan))
        return textbook.item_statistics(self.basis.responses.answers)

    def option_name(self, item: int, place: int) -> str:
        numbered = self._keys and self._keys[item][:1].isdigit()
        return str(place + self._first_number) if numbered else chr(ord("A") + place) if place < 26 else str(place + 1)

    def key(self, item: int) -> str | None:
        if self._keys and self._keys[item]:
            return self._keys[item]
        question = self.basis.bank.items[item].question
        options = enumerate(question.options if question else ())
        return "".join(self.option_name(item, place) for place, option in options if option.correct) or None

    def likely_key(self, item: int) -> str | None:
        rival = int(self.key_check.rival[item])
        return self.option_name(item, rival) if self.suspect[item] and rival != NOT_GIVEN else None

    def kind_name(self, item: int, kind: int) -> str:
        if kind >= FIRST_OPTION:
            return self.option_name(item, kind - FIRST_OPTION)
        return (self.key(item) or "right") if kind == RIGHT else "other"

    def options(self, item: int) -> list[dict[str, Any]]:
        """Each answer that was given, the key first. Empty where the options chosen are not known."""
        chosen, ability = self.key_check.chosen[item], self.key_check.ability[item]
        given = np.flatnonzero(chosen).tolist() if chosen[FIRST_OPTION:].any() else []
        return [
            {"option": self.kind_name(item, k), "key": k == RIGHT, "chosen": chosen[k], "ability": ability[k]}
            for k in given
        ]

    @cached_property
    def flags(self) -> list[dict[str, str]]:
        """For each item, its flags and their words, the gravest first."""
        found: list[dict[str, str]] = [{} for _ in self.answers]
        for name, (raised, words) in self._rules().items():
            for item in np.flatnonzero(raised).tolist():
                found[item][name] = words(item)
        return found

    def _rules(self) -> dict[str, tuple[Bools, Callable[[int], str]]]:
        expected, fit, sound = self.estimates.expected, self.fit, self.judged & ~self.suspect
        steepest = self.basis.curves.a + 1.645 * np.nan_to_num(self.errors[0])
        far_off, crowd = sound & (fit.rmsd > LEAST_RMSD), max(0.5, 3 * float(self.exposure.mean()))
        rasch = self.estimates.model == "rasch"
        # One item's drift pulls the scale, and so all the others with it. They share one level, by Bonferroni.
        drift_level = FIT_LEVEL / max(int(np.isfinite(fit.drift_p).sum()), 1)
        return {
            "suspect_key": (self.suspect, self._key_words),
            "weak": (
                sound & (steepest < WEAK_SLOPE) & (not rasch),
                lambda _: (
                    "It hardly tells stronger people from weaker ones. See whether it is unclear or off the subject."
                ),
            ),
            "drift": (
                far_off & (self.estimates.held | rasch) & (fit.drift_p < drift_level),
                lambda _: "Its slope or difficulty here is not the one that it was held to. Calibrate it afresh.",
            ),
            "misfit": (
                far_off & (fit.p < FIT_LEVEL),
                lambda j: (
                    f"The share right strays from its curve by about {100 * fit.rmsd[j]:.0f} points in 100. "
                    "Look for a second defensible answer, or a clue."
                ),
            ),
            "very_easy": (
                sound & (expected > EASY),
                lambda j: f"About {min(expected[j], 0.99):.0%} of this group would get it right, so it says little.",
            ),
            "very_hard": (
                sound & (expected < HARD),
                lambda j: (
                    f"Only about {max(expected[j], 0.01):.0%} of this group would get it right, so it says little."
                ),
            ),
            "overexposed": (
                (self.exposure > crowd) & (self.answers >= CROWD) & self.basis.adaptive,
                lambda j: f"{self.exposure[j]:.0%} of people met it, so it may become known. Write more like it.",
            ),
            TOO_FEW: (~self.judged & ~self.suspect, self._few_words),
        }

    def _few_words(self, item: int) -> str:
        return (
            f"Too few answers to judge it: {self.answers[item] + self.estimates.earlier[item]:.0f} of the {FEW} needed."
        )

    def _key_words(self, item: int) -> str:
        likely, key = self.likely_key(item), self.key(item)
        if likely is None:
            return "Check the key: stronger people get it wrong more often than weaker people do."
        return (
            f"Check the key: it may be {likely}{f', not {key}' if key else ''}. The stronger people are, the more "
            f"often they choose {likely}, and those who do are stronger than those marked right."
        )

    def columns(self) -> dict[str, Any]:
        """The JSON's fields, one entry an item. A curve that nothing supports is left out."""
        curves, places = self.basis.curves, range(len(self.answers))
        fitted = {"expected_right": self.estimates.expected, "a": curves.a, "b": curves.b, "c": curves.c}
        fitted |= dict(zip(("se_a", "se_b", "se_c"), self.errors, strict=True))
        return {
            "id": self.basis.bank.ids,
            "topic": [item.topic or None for item in self.basis.bank],
            "answers": self.answers,
            "right": self.tally[:, 1],
            "exposure": self.exposure,
            **{name: np.where(self.known, values, np.nan) for name, values in fitted.items()},
            **self.textbook,
            "fit_chi_square": self.fit.chi_square,
            "fit_p": self.fit.p,
            "rmsd": self.fit.rmsd,
            "key": [self.key(item) for item in places],
            "key_p": self.key_check.p,
            "likely_key": [self.likely_key(item) for item in places],
            "options": [self.options(item) for item in places],
        }
