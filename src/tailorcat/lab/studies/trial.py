"""One method, run on one scene."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from tailorcat.arrays import Floats, Ints
from tailorcat.errors import UserError, suggestion
from tailorcat.lab.inputs import on_items
from tailorcat.lab.piloting import Narrowed, places_in
from tailorcat.lab.simulate import expected_ability
from tailorcat.lab.studies.sources import Part, Scene, SimulatedScene
from tailorcat.methods.base import Method
from tailorcat.methods.plan import Plan
from tailorcat.responses import Answers, Numbered, Responses
from tailorcat.results import Percent, Results, plain
from tailorcat.sitting.cohort import run
from tailorcat.sitting.pilots import split


def _built(plan: Plan, part: Part, seed: int) -> Method[Any, Any]:
    bank = split(part.bank, plan.design.frozen)[0]
    if part.others is not None and plan.method_class.needs_pretest(bank, plan.settings):
        others = Responses(Numbered(part.others.n_persons), part.bank.ids, part.others)
        bank = plan.method_class.pretest(bank, on_items(others, bank).answers)
    return replace(plan, design=replace(plan.design, seed=seed)).build(bank)


class Trial:
    """What the method found of each person. Anything costly is computed when first read."""

    def __init__(self, plan: Plan, scene: Scene, parts: Sequence[Part] | None = None) -> None:
        self.plan, self.scene, self._parts = plan, scene, parts or scene.parts
        self.methods = [_built(plan, part, scene.seed) for part in self._parts]

    @cached_property
    def results(self) -> list[Results]:
        return [
            run(method, part.examinees if places is None else Narrowed(part.examinees, places))
            for method, part, places in zip(self.methods, self._parts, self._places, strict=True)
        ]

    @cached_property
    def _places(self) -> list[Ints | None]:
        """Where a method's items lie in the scene's bank, if it is frozen and has set new ones aside."""
        pairs = zip(self._parts, self.methods, strict=True)
        return [places_in(part.bank, own.bank) if len(own.bank) < len(part.bank) else None for part, own in pairs]

    @cached_property
    def answers(self) -> Answers:
        found, count = [each.answers for each in self.results], len(self._parts[0].bank)
        return Answers.stack(
            [
                each if places is None else replace(each, items=places[each.items], n_items=count)
                for each, places in zip(found, self._places, strict=True)
            ]
        )

    @cached_property
    def percent(self) -> Percent:
        parts = [each.percent for each in self.results]
        return Percent(*np.hstack([(part.estimate, part.low, part.high) for part in parts]))

    @cached_property
    def retest(self) -> "Trial":
        assert isinstance(self.scene, SimulatedScene)
        return Trial(self.plan, self.scene, self.scene.retest)

    @cached_property
    def _details(self) -> list[Mapping[str, Any]]:
        return [each.scores.details() for each in self.results]

    def values(self, name: str) -> Floats:
        """(persons,): a score or a detail by its name in the JSON, NaN where undefined. `scores.7` is the seventh."""
        if name in ("score", "se"):
            return np.concatenate([getattr(each, name) for each in self.results])
        if name == "percent":
            return self.percent.estimate
        if name == "length":
            return self.answers.lengths.astype(float)
        if name == "eap" and isinstance(self.scene, SimulatedScene):
            return expected_ability(self.answers, self.scene.curves)
        field, _, place = name.partition(".")
        if field not in self._details[0]:
            known = ["score", "percent", "se", "length", *self._details[0]]
            raise UserError(f"{self.plan.design.method} gives no '{name}' here. {suggestion(field, known)}")
        found = [value for part in self._details for value in plain(part[field])]
        if place.isdecimal() and all(isinstance(each, list) and 1 <= int(place) <= len(each) for each in found):
            found, place = [each[int(place) - 1] for each in found], ""
        if place or not all(isinstance(each, Real | None) for each in found):
            cure = f"Use {field}.1 to {field}.{len(found[0])}." if isinstance(found[0], list) else "Name one that is."
            raise UserError(f"'{name}' is not one number a person. {cure}")
        return np.array(found, dtype=float)
