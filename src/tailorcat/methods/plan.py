"""A plan: which method, with which settings. Nothing here loads NumPy."""

from dataclasses import asdict, dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from tailorcat.errors import UserError, listed, suggestion
from tailorcat.methods.classic.settings import BinetSettings, EntrySettings, StrataSettings, TwoStageSettings
from tailorcat.methods.cuts import Grading
from tailorcat.methods.fixed.settings import FixedSettings
from tailorcat.methods.irt.settings import IrtSettings
from tailorcat.methods.selfcal.settings import SelfcalSettings
from tailorcat.methods.stradaptive.settings import StradaptiveSettings
from tailorcat.methods.tailor.settings import TailorSettings
from tailorcat.settings import Settings, declared, setting, take

if TYPE_CHECKING:
    from tailorcat.bank import Bank
    from tailorcat.methods.base import Method

CLASSIC: dict[str, type[Settings]] = {
    "binet": BinetSettings,
    "two-stage": TwoStageSettings,
    "pyramidal": EntrySettings,
    "flexilevel": StrataSettings,
}
METHODS: dict[str, type[Settings]] = {
    "selfcal": SelfcalSettings,
    "irt": IrtSettings,
    "stradaptive": StradaptiveSettings,
    "tailor": TailorSettings,
    "fixed": FixedSettings,
    **CLASSIC,
}
"""Each method's settings. The method `name` is the class `Name` in `methods/name/method.py`, or, for a
classic design, in `methods/classic/name.py`."""


@dataclass(frozen=True)
class Design(Grading):
    """The settings that every method shares."""

    method: Literal[
        "selfcal", "irt", "stradaptive", "tailor", "fixed", "binet", "two-stage", "pyramidal", "flexilevel"
    ] = setting("selfcal", "How items are chosen and scored.")
    length: int | None = setting(None, "The most items that anyone gets.", low=1)
    arrival: Literal["together", "one-by-one", "own-pace"] = setting(
        "together", "Whether people answer in rounds, each after the last has finished, or each at their own pace."
    )
    frozen: bool = setting(False, "Score by what the bank already knows, so that no result depends on anyone else.")
    pilots: int | None = setting(
        None, "How many unscored pilot questions each person gets. By default a tenth of the length.", low=0, high=100
    )
    seed: int = setting(0, "The same seed gives the same result.", low=0, high=2**53 - 1)


@dataclass(frozen=True)
class Plan:
    design: Design
    settings: Settings

    @classmethod
    def of(cls, **options: Any) -> "Plan":
        """Sort keyword options into the design and the method's settings, refusing those that belong to neither."""
        design = take(Design, options)
        kind = METHODS[design.method]
        if issubclass(kind, Grading):
            options |= {"cut": design.cut, "levels": design.levels}
        settings = take(kind, options)
        for name, value in options.items():
            owners = [method for method, kind in METHODS.items() if name in declared(kind)]
            if not owners:
                known = [*declared(Design), *declared(type(settings))]
                raise UserError(f"There is no setting '{name}'. {suggestion(name, known)}")
            if value is not None:
                raise UserError(
                    f"{name} is a setting of {listed(owners)}, not of {design.method}. Drop it, or change the method."
                )
        return cls(design, settings)

    def options(self) -> dict[str, Any]:
        """Every setting in JSON's types; `Plan.of` takes them back."""
        return asdict(self.design) | asdict(self.settings)

    @property
    def method_class(self) -> "type[Method[Any, Any]]":
        name = self.design.method.replace("-", "_")
        module = f"classic.{name}" if self.design.method in CLASSIC else f"{name}.method"
        found: type[Method[Any, Any]] = getattr(
            import_module(f"tailorcat.methods.{module}"), name.title().replace("_", "")
        )
        return found

    def build(self, bank: "Bank") -> "Method[Any, Any]":
        return self.method_class(bank, self.design, self.settings)
