"""The `responseProcessing` of QTI 2.x and 3.0: the standard templates, and rules written out."""

import math
import operator
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any, NamedTuple

from tailorcat.formats.markup import Element
from tailorcat.formats.moodle.answers import EXACT, check_count, number
from tailorcat.formats.qti.keys import Outcome, Rules, numeral, unfollowable
from tailorcat.formats.qti.nodes import Index, attribute, children, is_on, name_of, words
from tailorcat.questions import wildcards

_ORDERS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}
_SUMS: dict[str, Callable[[list[float]], float]] = {
    "sum": sum,
    "product": math.prod,
    "max": max,
    "min": min,
    "subtract": lambda both: both[0] - both[1],
    "divide": lambda both: both[0] / both[1],
    "integertofloat": lambda one: one[0],
}
_PATTERN_PART = re.compile(r"(\.\*)|\[(\w)(\w)\]|\\([^\w\s])|([^][\\.*+?(){}|^])|(.)", re.DOTALL)


class _Text(str):
    """What the examinee typed."""


class _Number(float):
    """The number that the examinee typed."""


_TYPED = _Text, _Number


class _Rule(NamedTuple):
    """An element of the rules, read once, since they are run many times."""

    name: str
    value: Any
    """A constant's value, or else the identifier that it names."""
    parts: list["_Rule"]
    element: Element


class Processing(Rules):
    """`mode` is single, multiple, text or number. A value is None, a bool, a float, a str or a frozenset."""

    def __init__(self, index: Index, declaration: Element, mode: str, feedback: dict[str, Element]) -> None:
        super().__init__()
        self._mode = mode
        self._response = attribute(declaration, "identifier")
        self._container = attribute(declaration, "cardinality") == "multiple"
        self._correct = [words(value) for each in children(declaration, "correctresponse") for value in each]
        self._mapping = next(iter(children(declaration, "mapping")), None)
        self._entries = [
            (attribute(each, "mapKey"), numeral(attribute(each, "mappedValue", "0")), attribute(each, "caseSensitive"))
            for each in (() if self._mapping is None else self._mapping)
        ]
        check_count(self._entries)
        self._rules = [_rule(rule) for each in index["responseprocessing"] for rule in each]
        # With a template, programs take the feedback's outcome to be the response.
        self._feedback = [
            (
                name,
                attribute(each, "outcomeIdentifier") if self._rules else self._response,
                attribute(each, "identifier"),
                attribute(each, "showHide") == "hide",
            )
            for name, each in feedback.items()
        ]
        scores = [attribute(each, "identifier") for each in index["setoutcomevalue"]]
        self._score = next((name for name in scores if name.upper() in ("SCORE", "QUE_SCORE")), None)
        template = "".join(attribute(each, "template") for each in index["responseprocessing"]).lower()
        self._mapped = bool(self._entries) and not ("match_correct" in template and self._correct)
        self._values: dict[str, Any] = {}
        outcomes = index["outcomedeclaration"] if self._rules else []
        self._defaults = {attribute(each, "identifier"): _default(each) for each in outcomes}
        self.plain_match = False
        """Whether a typed text was compared by `match`, which does not say that case counts but implies it."""
        if self._correct and mode in ("single", "multiple"):
            self.stated = [frozenset(self._correct)]

    def run(self, answer: frozenset[str]) -> Outcome:
        given: Any = answer
        if self._mode != "multiple":
            given = {"text": _Text, "number": _Number, "single": str}[self._mode](min(answer))
            given = answer if self._container and self._mode == "single" else given
        self._values = {**self._defaults, self._response: given}
        try:
            self._follow(self._rules)
            if self._score:
                score = float(self._values.get(self._score) or 0)
            elif self._mapped:
                score = self._map(given)
            elif self._mode == "multiple":
                score = float(answer == frozenset(self._correct))
            else:
                one = min(answer) if isinstance(given, frozenset) else given
                score = float(any([self._match(one, value) for value in self._correct]))  # noqa: C419 (each must run)
            shown = [
                name
                for name, outcome, value, hides in self._feedback
                if (value in _members(self._values.get(outcome))) != hides
            ]
            return Outcome(score, frozenset(shown))
        except (TypeError, ValueError, IndexError, ArithmeticError):
            raise unfollowable("a rule with missing or unfit parts") from None

    def _follow(self, rules: list[_Rule]) -> bool:
        """False once a rule ends the processing."""
        for name, identifier, parts, _ in rules:
            if name == "setoutcomevalue":
                self._values[identifier] = self._value(parts[0])
            elif name == "responsecondition":
                for branch in parts:
                    last = branch.name == "responseelse"
                    if last or self._value(branch.parts[0]):
                        if not self._follow(branch.parts[0 if last else 1 :]):
                            return False
                        break
            elif name == "exitresponse" or (name == "responseprocessingfragment" and not self._follow(parts)):
                return False
            elif name != "responseprocessingfragment" and identifier in ("", "SCORE"):
                raise unfollowable(f"<{name}>")
        return True

    def _value(self, rule: _Rule) -> Any:
        name, value, inner, element = rule
        if name == "basevalue":
            return value
        if name in ("variable", "correct", "mapresponse", "default"):
            return self._variable(name, value)
        parts = [self._value(each) for each in inner]
        if name == "isnull":
            return parts[0] is None or parts[0] == frozenset()
        if name in ("multiple", "ordered"):
            if self._mode in ("text", "number") and any(isinstance(part, _TYPED) for part in parts):
                raise unfollowable("a typed answer in a list")
            return frozenset().union(*map(_members, parts))
        if name in ("and", "or"):
            decisive = name == "or"
            return decisive if decisive in parts else None if None in parts else not decisive
        if name == "containersize":
            return float(len(_members(parts[0])))
        if name == "null" or None in parts:
            return None
        if name in _SUMS and not any(isinstance(part, _Number | str) for part in parts):
            return _SUMS[name](parts)
        return self._holds(element, name, parts)

    def _variable(self, name: str, identifier: str) -> Any:
        if name == "variable":
            return self._values.get(identifier, 1.0 if identifier == "numAttempts" else None)
        if name == "default" or identifier != self._response:
            return self._defaults.get(identifier)
        if name == "mapresponse":
            return self._map(self._values[identifier])
        if self._container and self._mode in ("single", "multiple"):
            return frozenset(self._correct)
        return _typed(self._correct[0], "float" if self._mode == "number" else "") if self._correct else None

    def _holds(self, element: Element, name: str, parts: list[Any]) -> bool:
        if name == "not":
            return not parts[0]
        if name == "match":
            return self._match(parts[0], parts[1])
        if name == "member":
            one, many = parts[::-1] if isinstance(parts[0], frozenset) else parts
            return any([self._match(one, each) for each in sorted(_members(many))])  # noqa: C419
        if name == "contains":
            return _members(parts[0]) >= _members(parts[1])
        if name in ("stringmatch", "substring"):
            typed, form = parts if isinstance(parts[0], _Text) else parts[::-1]
            within = name == "substring" or is_on(attribute(element, "substring"))
            if within and typed is not parts[name == "substring"]:
                raise unfollowable("any part of the key as an answer")
            pattern = f"*{wildcards.escaped(str(form))}*" if within else wildcards.escaped(str(form))
            return self.fits(str(typed), pattern, is_on(attribute(element, "caseSensitive", str(name == "substring"))))
        if name == "patternmatch":
            return self.fits(str(parts[0]), *_wildcards(element.get("pattern", "")))
        if name in (*_ORDERS, "equal", "equalrounded") and not any(isinstance(part, _Text) for part in parts):
            return self._compares(element, name, parts[0], parts[1])
        raise unfollowable(f"<{name}>")

    def _compares(self, element: Element, name: str, first: float, second: float) -> bool:
        """A tolerance is laid around the key, whichever side it stands on: that is how authors mean it."""
        given, key = (second, first) if isinstance(second, _Number) else (first, second)
        mark = self.point if isinstance(given, _Number) else float
        if name in _ORDERS:
            mark(key)
            return bool(_ORDERS[name](first, second))
        centre = Decimal(repr(float(key)))
        if name == "equalrounded":
            figures = int(attribute(element, "figures"))
            places = (
                figures if attribute(element, "roundingMode") == "decimalPlaces" else figures - centre.adjusted() - 1
            )
            step = Decimal(1).scaleb(-places)
            centre = centre.quantize(step, "ROUND_HALF_UP", EXACT)
            margins, closed = [step / 2] * 2, [centre > 0, centre < 0]
        else:
            mode = attribute(element, "toleranceMode", "exact")
            stated = attribute(element, "tolerance", "0").split() if mode != "exact" else ["0"]
            margins = [number(each, "tolerance") * (abs(centre) / 100 if mode == "relative" else 1) for each in stated]
            closed = [is_on(attribute(element, f"include{end}Bound", "true")) for end in ("Lower", "Upper")]
            closed = closed if mode != "exact" else [True, True]
        low, high = mark(float(centre - margins[0])), mark(float(centre + margins[-1]))
        return low < given < high or (closed[0] and given == low) or (closed[1] and given == high)

    def _match(self, one: Any, other: Any) -> bool:
        one, other = (other, one) if isinstance(other, _TYPED) else (one, other)
        if isinstance(one, _Number):
            return one == self.point(numeral(str(other)))
        if isinstance(one, _Text):
            self.plain_match = True
            return self.same(one, str(other), False)
        return one == other or _members(one) == _members(other)

    def _map(self, given: Any) -> float:
        if self._mapping is None:
            return 0.0
        total, default = 0.0, numeral(attribute(self._mapping, "defaultValue", "0"))
        for one in _members(given):
            if isinstance(one, _Text):
                fits = [(key != one, value) for key, value, case in self._entries if self.same(one, key, is_on(case))]
            elif isinstance(one, _Number):
                fits = [(False, value) for key, value, _ in self._entries if self._match(one, key)]
            else:
                fits = [(False, value) for key, value, _ in self._entries if key == one]
            total += min(fits, key=lambda fit: (fit[0], -fit[1]))[1] if fits else default
        for name, bound in (("lowerBound", max), ("upperBound", min)):
            total = bound(total, numeral(stated)) if (stated := attribute(self._mapping, name)) else total
        return total


def _rule(element: Element) -> _Rule:
    if (name := name_of(element.tag)) == "basevalue":
        return _Rule(name, _typed(words(element), attribute(element, "baseType")), [], element)
    return _Rule(name, element.get("identifier", "").strip(), [_rule(child) for child in element], element)


def _members(value: Any) -> frozenset[Any]:
    return value if isinstance(value, frozenset) else frozenset(() if value is None else [value])


def _typed(text: str, base_type: str) -> Any:
    return numeral(text) if base_type in ("float", "integer") else is_on(text) if base_type == "boolean" else text


def _default(declaration: Element) -> Any:
    kind = attribute(declaration, "baseType")
    values = [_typed(words(value), kind) for each in children(declaration, "defaultvalue") for value in each]
    if attribute(declaration, "cardinality", "single") != "single":
        return frozenset(values)
    return values[0] if values else 0.0 if kind in ("float", "integer") else None


def _wildcards(expression: str) -> tuple[str, bool]:
    """A regular expression of letters, `[aA]` and `.*` as a pattern, and whether case counts in it."""
    parts, paired, lone = [], False, False
    for anything, small, capital, escaped, letter, other in _PATTERN_PART.findall(expression):
        if other or small.lower() != capital.lower():
            raise unfollowable("a regular expression")
        parts.append("*" if anything else wildcards.escaped(small or escaped or letter))
        paired, lone = paired or bool(small), lone or len({letter.lower(), letter.upper()[:1]}) > 1
    if paired and lone:
        raise unfollowable("a regular expression")
    return "".join(parts), not paired
