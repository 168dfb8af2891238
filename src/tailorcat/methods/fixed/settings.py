"""Settings of the fixed form."""

from dataclasses import dataclass
from typing import Literal

from tailorcat.settings import Settings, setting


@dataclass(frozen=True)
class FixedSettings(Settings):
    form: Literal["random", "peaked", "rectangular"] = setting(
        "random", "Items drawn at random, all of middling difficulty, or spread evenly over the difficulties."
    )
