"""A question's key and feedback, found by running its scoring rules on trial answers.

QTI has no one place for the key: it is whatever the rules reward most.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from tailorcat.content import Option, Question, Span, Text
from tailorcat.errors import listed
from tailorcat.formats.check import Faulty
from tailorcat.formats.credit import near_miss_credit, partial_credit, several_keys
from tailorcat.formats.moodle.answers import LARGEST, check_count, number
from tailorcat.formats.moodle.listing import Listing
from tailorcat.formats.moodle.texts import brief
from tailorcat.formats.qti.content import joined
from tailorcat.questions import wildcards

OPEN_END = LARGEST / 10
"""Stands for infinity, which neither a table nor the server's JSON can hold."""

_NONSENSE = "\ue000"
_NO_KEY = "It has no key: no answer earns a mark. Give the right answer."
_TRUE_FALSE = (
    "true/false t/f richtig/falsch wahr/falsch vrai/faux verdadero/falso verdadeiro/falso vero/falso waar/onwaar "
    "juist/onjuist sant/falskt prawda/fałsz doğru/yanlış верно/неверно"
)
_PAIRS = {frozenset(pair.split("/")) for pair in _TRUE_FALSE.split()}


class Outcome(NamedTuple):
    score: float
    shown: frozenset[str]
    """The ids of the feedback that is shown."""


class Rules:
    """Running them gathers, in `forms` and `points`, all that a typed answer is compared with."""

    def __init__(self) -> None:
        self.stated: list[frozenset[str]] = []
        """Sets of options that the file names as right."""
        self.forms: dict[str, str] = {}
        """A trial answer, and the wildcard pattern that it stands for."""
        self.points: set[float] = set()

    def run(self, answer: frozenset[str]) -> Outcome:
        raise NotImplementedError

    def same(self, typed: str, form: str, case_counts: bool) -> bool:
        return self.fits(typed, wildcards.escaped(form), case_counts)

    def fits(self, typed: str, pattern: str, case_counts: bool) -> bool:
        if pattern:
            self.forms.setdefault(_NONSENSE.join(wildcards.pieces(pattern)), pattern)
        return wildcards.fits(typed, pattern) if case_counts else wildcards.fits(typed.casefold(), pattern.casefold())

    def point(self, value: float) -> float:
        self.points.add(value)
        return value


def numeral(text: str) -> float:
    try:
        if abs(value := float(text)) <= LARGEST:
            return value
    except ValueError:
        pass
    return float(number(text, "value"))


def unfollowable(what: str) -> Faulty:
    return Faulty(f"Its scoring uses {what[:60]}, which cannot be followed here. Give it a plain key.")


class Keying:
    """`feedback` has, by id, each text that the rules may show."""

    def __init__(self, listing: Listing, rules: Rules, feedback: Mapping[str, Text]) -> None:
        self._listing, self._rules = listing, rules
        self._feedback = {name: text for name, text in feedback.items() if text.source}
        self._unused = set(self._feedback)
        self._outcomes: dict[frozenset[str], Outcome] = {}

    def single(self, text: Text, options: Mapping[str, Option], true_false: bool | None = None) -> Question:
        """`true_false` is None where only the options' words can tell."""
        self._check_stated(options)
        outcomes = [self._try([name]) for name in options]
        best = _best(outcomes, "every option")
        general = self._general()
        made = self._options(options, [each.score == best for each in outcomes], [each.shown for each in outcomes])
        self._note_partial(((option.text, each.score) for option, each in zip(made, outcomes, strict=True)), best)
        if len(keys := [option.text for option in made if option.correct]) > 1:
            self._listing.notes.append(several_keys(keys))
        if true_false is None and len(made) == 2:
            true_false = frozenset(brief(option.text).lower().strip(".") for option in made) in _PAIRS
        kind = "true_false" if true_false and len(made) == 2 else "single_choice"
        return self._done(Question(kind, text, made, feedback=general))  # type: ignore[arg-type]

    def multiple(self, text: Text, options: Mapping[str, Option], near_miss: bool | None = None) -> Question:
        """`near_miss` says whether the file's own program gives partial credit, where its rules do not tell."""
        self._check_stated(options)
        everything = frozenset(options)
        alone = {name: self._try([name]) for name in options}
        trials = [*self._rules.stated, frozenset(name for name in options if alone[name].score > 0)]
        key = max(trials, key=lambda trial: self._try(trial).score if trial else -math.inf)
        if not key or self._try(key).score <= 0:
            raise Faulty(_NO_KEY)
        near = [self._try(key ^ {name}) for name in options if key != {name}]
        near += [self._try(trial) for trial in trials if trial and trial != key]
        counts = Counter(shown for outcome in alone.values() for shown in outcome.shown)
        own = [
            {shown for shown in alone[name].shown & self._try(everything).shown if counts[shown] == 1}
            for name in (options if self._feedback else ())
        ]
        general = self._general()
        made = self._options(options, [name in key for name in options], own or [set()] * len(options))
        if any(each.score > 0 for each in near) if near_miss is None else near_miss:
            self._listing.notes.append(near_miss_credit("The file", (each.text for each in made if each.correct)))
        return self._done(Question("multiple_response", text, made, feedback=general))

    def short_answer(self, text: Text) -> Question:
        outcomes = self._explore(lambda: [_NONSENSE, *self._rules.forms])
        if self._rules.points:
            raise unfollowable("a text compared as a number")
        best = _best(outcomes.values(), "any answer")
        if outcomes.pop(_NONSENSE).score == best:
            raise unfollowable("a list of wrong answers")
        patterns = {form: self._rules.forms[form] for form in outcomes}
        self._note_partial(((Text(patterns[form]), each.score) for form, each in outcomes.items()), best)
        right = [form for form, each in outcomes.items() if each.score == best]
        cased = [form for form in right if form.lower() != form.upper()]
        strict = [form for form in cased if min(self._try([way]).score for way in (form.lower(), form.upper())) < best]
        if 0 < len(strict) < len(cased):
            self._listing.notes.append("Letter case counts in only some of its answers. Here it counts in all.")
        wild = [patterns[form] for form in right if _NONSENSE in form]
        if any(wildcards.fits(form, pattern) for form in outcomes if form not in right for pattern in wild):
            raise unfollowable("an exception to a pattern")
        if wild:
            self._listing.notes.append(f"Here * stands for any characters in {listed(wild)}.")
        accepted = tuple(patterns[form] if wild else form for form in right)
        question = Question("short_answer", text, accepted=accepted, case_sensitive=bool(strict), wildcards=bool(wild))
        return self._done(replace(question, feedback=self._general()))

    def numeric(self, text: Text) -> Question:
        outcomes = self._explore(lambda: [repr(trial) for trial, _, _ in _stretches(self._rules.points)])
        if self._rules.forms:
            raise unfollowable("a number compared as text")
        best = _best(outcomes.values(), "any number")
        spans, partial = [], []
        for score, run in groupby(_stretches(self._rules.points), lambda each: outcomes[repr(each[0])].score):
            stretches = list(run)
            span = Span(max(stretches[0][1], -OPEN_END), min(stretches[-1][2], OPEN_END))
            spans += [span] * (score == best)
            partial.append((Text(f"{span.low:g} to {span.high:g}"), score))
        self._note_partial(partial, best)
        return self._done(Question("numeric", text, spans=tuple(spans), feedback=self._general()))

    def _try(self, answer: Iterable[str]) -> Outcome:
        if (chosen := frozenset(answer)) not in self._outcomes:
            score, shown = self._rules.run(chosen)
            if not math.isfinite(score):
                raise unfollowable("a score that is not a number")
            self._outcomes[chosen] = Outcome(round(score, 6), shown)
        return self._outcomes[chosen]

    def _explore(self, trials: Callable[[], list[str]]) -> dict[str, Outcome]:
        """A trial can reach a branch that compares the answer with something new."""
        outcomes: dict[str, Outcome] = {}
        while new := [trial for trial in trials() if trial not in outcomes]:
            for trial in new:
                outcomes[trial] = self._try([trial])
                check_count(range(len(self._rules.forms) + len(self._rules.points) // 2))
        return outcomes

    def _check_stated(self, options: Mapping[str, Option]) -> None:
        check_count(self._rules.stated)
        for name in sorted(name for stated in self._rules.stated for name in stated if name not in options):
            raise Faulty(f"Its key '{name[:40]}' is not one of its options ({listed(options)}). Mend the key.")

    def _general(self) -> Text | None:
        """Feedback that every answer gets. It is taken out of what is left for the options."""
        if not self._feedback:
            return None
        names = frozenset.intersection(*(outcome.shown for outcome in self._outcomes.values()))
        text = self._shown(names)
        self._feedback = {name: each for name, each in self._feedback.items() if name not in names}
        return text

    def _shown(self, names: Set[str], own: Text | None = None) -> Text | None:
        if not names:
            return own
        self._unused.difference_update(names)
        texts = [text for name, text in self._feedback.items() if name in names]
        return joined([own, *texts] if own else texts) if texts else own

    def _options(
        self, options: Mapping[str, Option], right: Sequence[bool], shown: Sequence[Set[str]]
    ) -> tuple[Option, ...]:
        return tuple(
            Option(option.text, correct, self._shown(names, option.feedback), option.pinned)
            for option, correct, names in zip(options.values(), right, shown, strict=True)
        )

    def _note_partial(self, scores: Iterable[tuple[Text, float]], best: float) -> None:
        if percents := [(text, 100 * score / best) for text, score in scores if 0 < score < best]:
            self._listing.notes.append(partial_credit("The file", percents))

    def _done(self, question: Question) -> Question:
        if self._unused:
            self._listing.lose("Feedback that belongs neither to one option nor to every answer, or a hint,")
        return question


def options_by_id(options: Sequence[tuple[str, Option]]) -> dict[str, Option]:
    check_count(options)
    if len(named := dict(options)) < len(options):
        raise Faulty("Two of its options have the same identifier, so its key is unclear. Give each its own.")
    if len(named) < 2:
        raise Faulty("It has fewer than two options. Add more.")
    if not all(option.text.source for option in named.values()):
        raise Faulty("One of its options is empty. Fill it in or remove it.")
    return named


def _best(outcomes: Iterable[Outcome], anything: str) -> float:
    scores = {outcome.score for outcome in outcomes}
    if max(scores) <= 0:
        raise Faulty(_NO_KEY)
    if len(scores) == 1:
        raise Faulty(f"It accepts {anything}, so it cannot be marked right or wrong.")
    return max(scores)


def _stretches(points: Iterable[float]) -> list[tuple[float, float, float]]:
    """The number line cut at these points: for each point and each gap, a trial value and the two ends."""
    found = []
    for low, high in pairwise([-math.inf, *sorted(points), math.inf]):
        if low < (middle := max(low, -LARGEST * 4) / 2 + min(high, LARGEST * 4) / 2) < high:
            found.append((middle, min(_past(low, 1), middle), max(_past(high, -1), middle)))
        if high < math.inf:
            found.append((high, high, high))
    return found


def _past(end: float, direction: int) -> float:
    """Just past an end that is itself left out: by more than marking forgives for rounding."""
    return end if math.isinf(end) else end + direction * max(abs(end) * 3e-14, 1e-300)
