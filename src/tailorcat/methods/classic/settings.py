"""Settings of the classic designs. Nothing here loads NumPy."""

from dataclasses import asdict, dataclass
from typing import Any

from tailorcat import limits
from tailorcat.methods.stradaptive.settings import StradaptiveSettings
from tailorcat.settings import Settings, declared, setting, take


def _as_stradaptive(name: str) -> Any:
    each = declared(StradaptiveSettings)[name]
    return setting(each.default, each.help, low=each.low, high=each.high)


@dataclass(frozen=True)
class StrataSettings(Settings):
    strata: int = _as_stradaptive("strata")

    def check(self) -> None:
        self.for_pool()

    def for_pool(self) -> StradaptiveSettings:
        return take(StradaptiveSettings, asdict(self))


@dataclass(frozen=True)
class EntrySettings(StrataSettings):
    entry: int | None = _as_stradaptive("entry")
    prior_range: str | None = _as_stradaptive("prior_range")
    entry_question: str | None = _as_stradaptive("entry_question")


@dataclass(frozen=True)
class BinetSettings(EntrySettings):
    level_size: int = setting(6, "How many items to ask in each stratum.", low=1, high=limits.ITEMS.most)


@dataclass(frozen=True)
class TwoStageSettings(StrataSettings):
    routing_length: int | None = setting(
        None, "Items in the first stage, which everyone gets. By default a third of the test.", low=1
    )
