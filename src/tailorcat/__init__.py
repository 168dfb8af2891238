"""Adaptive tests that need no pretesting."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tailorcat.bank import Bank as Bank
    from tailorcat.bank import Item as Item
    from tailorcat.cli.take import take as take
    from tailorcat.errors import UserError as UserError
    from tailorcat.formats.banks import read_bank as read_bank
    from tailorcat.formats.responses import read_responses as read_responses
    from tailorcat.formats.writing import write_bank as write_bank
    from tailorcat.lab.analysis.analyze import analyze as analyze
    from tailorcat.lab.calibrate import calibrate as calibrate
    from tailorcat.lab.change_report import change as change
    from tailorcat.lab.cut_advice import cuts as cuts
    from tailorcat.lab.link import link as link
    from tailorcat.lab.replay import replay as replay
    from tailorcat.lab.reproduce import reproduce as reproduce
    from tailorcat.lab.score import score as score
    from tailorcat.lab.simulate import simulate as simulate
    from tailorcat.lab.studies.study import study as study
    from tailorcat.sitting.live import start as start

__version__ = "0.1.0"

# Each name loads on first use, so that `tailorcat --help` does not wait for NumPy.
_HOMES = {
    "Bank": "bank",
    "Item": "bank",
    "UserError": "errors",
    "analyze": "lab.analysis.analyze",
    "calibrate": "lab.calibrate",
    "change": "lab.change_report",
    "cuts": "lab.cut_advice",
    "link": "lab.link",
    "read_bank": "formats.banks",
    "read_responses": "formats.responses",
    "replay": "lab.replay",
    "reproduce": "lab.reproduce",
    "score": "lab.score",
    "simulate": "lab.simulate",
    "start": "sitting.live",
    "study": "lab.studies.study",
    "take": "cli.take",
    "write_bank": "formats.writing",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'tailorcat' has no attribute {name!r}")
    return getattr(import_module(f"tailorcat.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
