"""Settings of TAILOR. The defaults are those of Cliff, Cudeck and McCormick (1979)."""

from dataclasses import dataclass

from tailorcat.settings import Settings, setting


@dataclass(frozen=True)
class TailorSettings(Settings):
    alpha: float = setting(0.22, "The one-tailed level at which one count beats another.", low=1e-6, high=0.5)
    p_zero: float = setting(
        0.5, "A count of 1 beats 0 when chance would give no match at least this often.", low=0, high=1
    )
    second_order: bool = setting(True, "Also order two items by the items that lie between them.")
    people_per_item: int | None = setting(
        None, "How many people may share an item in a round; by default, persons / items, rounded up.", low=1
    )
    swap: bool = setting(False, "Imply answers from the order of persons, not of items: for fewer persons than items.")
