"""Settings of linking. Nothing here loads NumPy."""

from dataclasses import dataclass
from typing import Literal

from tailorcat.settings import Settings, setting


@dataclass(frozen=True)
class Linking(Settings):
    """How one calibration is put on the scale of another."""

    method: Literal["stocking-lord", "haebara", "mean-sigma"] = setting(
        "stocking-lord", "Whose constants put the new bank on the old scale."
    )
    drift: float = setting(0.05, "The least gap between an item's two curves that counts as drift.", low=0, high=1)
    keep_drifting: bool = setting(False, "Link on every common item, even those that have drifted.")
