"""Settings of the fixed form."""

from dataclasses import dataclass
from typing import Literal

from tailorcat.methods.adaptive.settings import TopicSettings
from tailorcat.settings import setting


@dataclass(frozen=True)
class FixedSettings(TopicSettings):
    form: Literal["random", "peaked", "rectangular"] = setting(
        "random", "Items drawn at random, all of middling difficulty, or spread evenly over the difficulties."
    )
