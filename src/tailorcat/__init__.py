"""Adaptive tests that need no pretesting."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tailorcat.bank import Bank, Item
    from tailorcat.cli.take import take
    from tailorcat.errors import UserError
    from tailorcat.formats.banks import read_bank
    from tailorcat.formats.responses import read_responses
    from tailorcat.formats.writing import write_bank
    from tailorcat.lab.calibrate import calibrate
    from tailorcat.lab.replay import replay
    from tailorcat.lab.reproduce import reproduce
    from tailorcat.lab.score import score
    from tailorcat.lab.simulate import simulate
    from tailorcat.sitting.live import start

__version__ = "0.1.0"
__all__ = [
    "Bank",
    "Item",
    "UserError",
    "calibrate",
    "read_bank",
    "read_responses",
    "replay",
    "reproduce",
    "score",
    "simulate",
    "start",
    "take",
    "write_bank",
]

# Each name loads on first use, so that `tailorcat --help` does not wait for NumPy.
_HOMES = {
    "Bank": "bank",
    "Item": "bank",
    "UserError": "errors",
    "calibrate": "lab.calibrate",
    "read_bank": "formats.banks",
    "read_responses": "formats.responses",
    "replay": "lab.replay",
    "reproduce": "lab.reproduce",
    "score": "lab.score",
    "simulate": "lab.simulate",
    "start": "sitting.live",
    "take": "cli.take",
    "write_bank": "formats.writing",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'tailorcat' has no attribute {name!r}")
    return getattr(import_module(f"tailorcat.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
