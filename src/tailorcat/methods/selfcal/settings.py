"""Settings of selfcal. Nothing here loads NumPy."""

from dataclasses import dataclass

from tailorcat.methods.adaptive.settings import AdaptiveSettings
from tailorcat.settings import setting


@dataclass(frozen=True)
class SelfcalSettings(AdaptiveSettings):
    exploration: float = setting(
        1.0, "How readily little-known items are tried: 0 serves only this person, 2 favours the bank.", low=0, high=5
    )
