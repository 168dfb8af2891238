"""Settings of the item analysis. Nothing here loads NumPy."""

from dataclasses import dataclass
from typing import Literal

from tailorcat.settings import Settings, setting


@dataclass(frozen=True)
class Analysing(Settings):
    model: Literal["auto", "rasch", "2pl", "3pl"] = setting(
        "auto", "The item curve. Naming one fits it afresh, whatever the bank knows."
    )
    reference_group: str | None = setting(None, "The group that the others are compared with. By default the largest.")
    seed: int = setting(0, "The same seed gives the same result.", low=0, high=2**53 - 1)
