"""Settings that selfcal and irt share, and the topic shares, which fixed has too. Nothing here loads NumPy."""

from dataclasses import dataclass
from typing import Literal

from tailorcat import limits
from tailorcat.errors import UserError
from tailorcat.methods.cuts import Grading
from tailorcat.settings import Settings, Shares, setting


@dataclass(frozen=True)
class TopicSettings(Settings):
    topics: Shares | None = setting(None, "Each topic's share of the test, like 'algebra=60, geometry=40'.", low=0)

    def check(self) -> None:
        super().check()
        if self.topics is not None and not any(self.topics.values()):
            raise UserError("Every share in topics is 0. Give at least one topic a share above 0.")


@dataclass(frozen=True)
class AdaptiveSettings(TopicSettings, Grading):
    min_length: int | None = setting(
        None, "The fewest items before a stop rule can end a test. By default 5.", low=1, high=limits.ITEMS.most
    )
    target_se: float | None = setting(None, "Stop once the standard error of the score is at most this.", low=0.001)
    confidence: float = setting(
        0.95, "How sure to be of a person's level, or side of the cut.", low=0.51, high=0.999999
    )

    randomesque: int = setting(1, "Give one of this many best items, at random.", low=1, high=limits.ITEMS.most)
    max_exposure: float | None = setting(
        None, "The largest share of people who may see any one item, like 0.25.", low=0.0001, high=1
    )
    exposure_control: Literal["cap", "sympson-hetter"] = setting(
        "cap", "Hold max_exposure by counting each item's uses, or by chances found beforehand by simulation."
    )

    def check(self) -> None:
        super().check()
        if self.exposure_control == "sympson-hetter" and self.max_exposure is None:
            raise UserError("sympson-hetter needs a rate to hold. Set max_exposure too, like 0.25.")

    @property
    def stops_early(self) -> bool:
        return self.target_se is not None or self.cut is not None
