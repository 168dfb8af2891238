"""What lies behind one person's percent: the questions that they were given, and each rescoring."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tailorcat.models.curves import Curves
from tailorcat.server.models import Act, Answer, Test
from tailorcat.server.services.engines import engine_of
from tailorcat.server.services.standings import Standings

ABILITIES = np.linspace(-6, 6, 121)
RESCORINGS = "correct_key", "accept_answer", "withdraw", "reinstate", "void"


@dataclass(frozen=True)
class Account:
    """The last three are percents."""

    size: int
    """Of the reference set."""
    complete: bool
    """Whether they answered the reference set and nothing else, so that nothing is estimated."""
    theirs: float
    """How much of their questions the class would get right."""
    typical: float
    """How much of the reference set the class would get right."""
    alone: float
    """Their percent at the ability that makes their answers likeliest, which owes nothing to the class's average."""


class Accountant:
    def __init__(self, test: Test, standings: Standings) -> None:
        engine, items = engine_of(test), standings.items
        self._indexes, self._reference, self._expected = engine.indexes, engine.bank.reference, items["expected"]
        a, b, c = (items[name][:, None] for name in "abc")
        self._chance = Curves(a, b, c, np.ones_like(c)).probability(ABILITIES).clip(1e-9, 1 - 1e-9)

    def of(self, answers: Sequence[Answer]) -> Account:
        """At least one of the answers must count."""
        marks = {self._indexes[each.place]: each.counted for each in answers if each.place in self._indexes}
        asked, right = list(marks), np.array(list(marks.values()), bool)
        likelihood = np.log(np.where(right[:, None], self._chance[asked], 1 - self._chance[asked])).sum(axis=0)
        chance = self._chance[:, likelihood.argmax()].copy()
        chance[asked] = right
        shares = self._expected[asked], self._expected[self._reference], chance[self._reference]
        size = int(self._reference.sum())
        complete = len(asked) == size and bool(self._reference[asked].all())
        return Account(size, complete, *(100 * float(each.mean()) for each in shares))


@dataclass(frozen=True)
class Rescoring:
    act: Act
    answer: Answer | None
    """Theirs to the question concerned, if they had given one by then."""
    marks: tuple[bool, bool] | None
    """Before and after, if the act changed that answer's mark."""
    percents: tuple[float, float] | None
    """Before and after. An open test has them only if it is frozen, and the percent changed."""


class Rescorings:
    def __init__(self, test: Test) -> None:
        self._acts = list(test.acts.filter(kind__in=RESCORINGS).order_by("pk"))
        releases = test.releases.filter(final=True).order_by("pk") if self._acts else ()
        self._releases = {each.pk: Standings.of(each) for each in releases}

    def of(self, attempt: int, answers: Mapping[int, Answer]) -> Iterator[Rescoring]:
        """Every one, whether or not it touched them. `answers` are by place."""
        for act in self._acts:
            answer = answers.get(act.detail.get("place"))
            gained, lost = (attempt in act.detail.get(name, ()) for name in ("gained", "lost"))
            yield Rescoring(
                act,
                answer if answer and answer.answered_at <= act.at else None,
                (lost, gained) if gained or lost else None,
                self._percents(attempt, act),
            )

    def _percents(self, attempt: int, act: Act) -> tuple[float, float] | None:
        if kept := act.detail.get("percents", {}).get(str(attempt)):
            return kept[0], kept[1]
        release = act.detail["after_release"]
        following = next((pk for pk in self._releases if pk > release), None)
        if release not in self._releases or following is None:
            return None
        before, after = (self._releases[pk].of_attempt(attempt) for pk in (release, following))
        return (before.percent, after.percent) if before and after else None
