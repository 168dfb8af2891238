"""Settings of selfcal. Nothing here loads NumPy."""

from dataclasses import dataclass

from tailorcat.errors import UserError
from tailorcat.methods.adaptive.settings import AdaptiveSettings
from tailorcat.settings import setting


@dataclass(frozen=True)
class SelfcalSettings(AdaptiveSettings):
    exploration: float = setting(
        1.0, "How readily little-known items are tried: 0 serves only this person, 2 favours the bank.", low=0, high=5
    )
    stop_at_level: bool = setting(False, "Stop once a person's level is known.")

    def check(self) -> None:
        super().check()
        if self.stop_at_level and self.levels is None:
            raise UserError("stop_at_level needs levels to decide between. Name them, like 'A1=0, A2=35, B1=60'.")

    @property
    def stops_early(self) -> bool:
        return super().stops_early or self.stop_at_level
