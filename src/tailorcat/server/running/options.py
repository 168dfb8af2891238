"""The settings of the server's commands."""

from dataclasses import dataclass, field
from typing import Any

from tailorcat.settings import Settings, setting


@dataclass(frozen=True)
class Keeping(Settings):
    data: str = setting(
        "tailorcat-data", "The folder that holds the database and the secret key, unless DATABASE_URL is set."
    )


@dataclass(frozen=True)
class Serving(Keeping):
    host: str = setting("127.0.0.1", "The address to listen on. 0.0.0.0 lets in others on your network.")
    port: int = setting(8000, "The port to listen on; 0 takes any that is free.", low=0, high=65535)
    url: str | None = setting(None, "The address that people use, if a proxy is in front: https://tests.example.org.")


@dataclass(frozen=True)
class Giving(Settings):
    title: str | None = setting(None, "The test's title. By default it is the file's name.")
    minutes: float | None = setting(None, "A time limit for each examinee.")
    practice: bool = setting(False, "Show the right answer and feedback after each question.")


@dataclass(frozen=True)
class Opening:
    """What is to be published before the server answers."""

    demo: bool = False
    bank: str | None = None
    options: dict[str, Any] = field(default_factory=dict)
    """Those of Giving, of reading the bank, and of the plan."""


@dataclass
class Notice:
    """What to tell whoever started the server."""

    remarks: list[str] = field(default_factory=list)
    """On the bank's file."""
    lines: list[str] = field(default_factory=list)
    join: str | None = None
    """The link for a QR code."""
