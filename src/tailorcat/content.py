"""A question as plain data. `questions/` marks and renders it, and `formats/` reads and writes it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

Markup = Literal["plain", "markdown", "html"]
Kind = Literal["single_choice", "multiple_response", "true_false", "short_answer", "numeric"]


@dataclass(frozen=True, slots=True)
class Text:
    """Words as the author wrote them, never yet sanitised."""

    source: str
    markup: Markup = "plain"


@dataclass(frozen=True, slots=True)
class Option:
    text: Text
    correct: bool = False
    feedback: Text | None = None
    pinned: bool = False
    """Keeps its place when the others are shuffled."""


@dataclass(frozen=True, slots=True)
class Span:
    """Numbers that count as right, both ends included."""

    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Unit:
    """A unit that may follow a number: the number typed, divided by `multiplier`, is what gets marked."""

    name: str
    multiplier: float = 1.0


@dataclass(frozen=True, slots=True)
class Question:
    """The three choice kinds have `options` (true/false has two), short answer `accepted`, and numeric `spans`."""

    kind: Kind
    text: Text
    options: tuple[Option, ...] = ()
    accepted: tuple[str, ...] = ()
    case_sensitive: bool = False
    spans: tuple[Span, ...] = ()
    units: tuple[Unit, ...] = ()
    feedback: Text | None = None
    passage: Text | None = None
    shuffle: bool = True
    wildcards: bool = False
    r"""In `accepted`, `*` stands for any characters or none, and `\*` for an asterisk."""

    def texts(self) -> list[Text]:
        """Every text, feedback included."""
        own = [self.passage, self.text, self.feedback]
        return [text for text in own + [t for each in self.options for t in (each.text, each.feedback)] if text]

    def with_texts(self, change: Callable[[Text], Text]) -> "Question":
        """A copy with every text changed."""
        return replace(
            self,
            passage=self.passage and change(self.passage),
            text=change(self.text),
            options=tuple(
                replace(each, text=change(each.text), feedback=each.feedback and change(each.feedback))
                for each in self.options
            ),
            feedback=self.feedback and change(self.feedback),
        )

    @property
    def chance(self) -> float:
        """The chance that a blind guess is right."""
        if self.kind == "multiple_response":
            return 1 / (2 ** len(self.options) - 1) if self.options else 0.0
        return 1 / len(self.options) if self.options else 0.0
