"""Settings of the classic adaptive test, and of scoring by known curves. Nothing here loads NumPy."""

from dataclasses import dataclass
from typing import Literal

from tailorcat.errors import UserError
from tailorcat.methods.adaptive.settings import AdaptiveSettings
from tailorcat.settings import Settings, setting


@dataclass(frozen=True)
class Estimation(Settings):
    estimator: Literal["eap", "map", "ml", "wle", "owen"] = setting(
        "eap", "Ability as the posterior's mean or mode, by plain or weighted likelihood, or by Owen's update."
    )
    ability_mean: float = setting(0.0, "The mean of the normal prior on ability.", low=-10, high=10)
    ability_sd: float = setting(1.0, "The standard deviation of that prior.", low=0.1, high=10)


@dataclass(frozen=True)
class IrtSettings(AdaptiveSettings, Estimation):
    selection: Literal["information", "difficulty", "kullback-leibler", "posterior-variance", "a-stratified"] = setting(
        "information", "What makes an item the best to ask next."
    )
    slope_strata: int = setting(4, "How many strata of slope a-stratified selection works through.", low=1, high=100)
    start_at_prior: bool = setting(False, "Read a person's prior as a theta, and choose their first item for it.")
    cut_rule: Literal["interval", "sprt"] = setting(
        "interval", "Decide the cut by a confidence interval, or by the sequential probability ratio test."
    )
    indifference: float = setting(
        0.3, "For sprt, how far from the cut, in theta, a wrong decision starts to matter.", low=0.001, high=3
    )

    def check(self) -> None:
        super().check()
        if self.cut_rule == "sprt" and self.cut is None:
            raise UserError("sprt needs a pass mark to decide. Set cut too, in percent.")
