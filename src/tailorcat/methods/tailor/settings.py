from dataclasses import dataclass

from tailorcat.settings import Settings


@dataclass(frozen=True)
class TailorSettings(Settings):
    pass
