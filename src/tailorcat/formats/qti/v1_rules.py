"""QTI 1.2's `resprocessing`, with the liberties that Canvas, Blackboard, D2L and Respondus take."""

import operator
from collections.abc import Callable, Collection
from typing import NamedTuple

from tailorcat.formats.markup import Element
from tailorcat.formats.qti.keys import Outcome, Rules, numeral, unfollowable
from tailorcat.formats.qti.nodes import Index, is_on, name_of, words
from tailorcat.questions import wildcards

Test = Callable[[frozenset[str]], bool]

_ORDERS = {"vargt": operator.gt, "vargte": operator.ge, "varlt": operator.lt, "varlte": operator.le}
_VALUES = "varequal", "varsubstring"
_ACTIONS: dict[str, Callable[[float, float], float]] = {
    "set": lambda _, new: new,
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": lambda old, new: old / (new or 1),
}


class _Condition(NamedTuple):
    test: Test | None
    """None is `other`: no condition that scores has been met yet."""
    changes: list[tuple[str, str, float]]
    shown: list[str]
    stops: bool


class Conditions(Rules):
    """`mode` is single, multiple, text or number."""

    def __init__(self, index: Index, mode: str, labels: Collection[str] = ()) -> None:
        super().__init__()
        self._mode, self._labels = mode, labels
        self._named: list[str] = []
        self._most = {_variable(each): numeral(top) for each in index["decvar"] if (top := each.get("maxvalue"))}
        self._conditions = [made for each in index["respcondition"] if (made := self._condition(each))]
        changed = [name for each in self._conditions for name, _, _ in each.changes]
        usual = [name for name in ("d2l_correct", "score", "que_score") if name in changed]
        self._score = (usual or changed or ["score"])[0]
        self.stated = list(dict.fromkeys(self.stated))
        if len(self.stated) > 1 and all(len(each) == 1 for each in self.stated):  # A condition for each right option.
            self.stated.insert(0, frozenset().union(*self.stated))

    def run(self, answer: frozenset[str]) -> Outcome:
        values: dict[str, float] = {}
        shown: list[str] = []
        for test, changes, links, stops in self._conditions:
            if test(answer) if test else not any(values.values()):
                for name, action, value in changes:
                    values[name] = _ACTIONS[action](values.get(name, 0), value)
                shown += links
                if stops:
                    break
        return Outcome(values.get(self._score, 0) - values.get("d2l_incorrect", 0), frozenset(shown))

    def _condition(self, element: Element) -> _Condition | None:
        tests: list[Element] = []
        changes, shown = [], []
        for child in element:
            name = name_of(child.tag)
            if name == "conditionvar":
                tests += child
            elif name == "displayfeedback":
                shown.append(child.get("linkrefid", ""))
            elif name == "setvar":
                if words(child).startswith("D2L_"):  # Its last step only scales the counts of right and wrong choices.
                    return None
                if words(child).lower() not in ("true", "false") or child.get("variablename") is None:
                    changes.append(self._change(child))  # Not Blackboard's switches.
        if tests and tests[0].get("respident", "").startswith("D2L_"):
            return None
        if not changes and "correct" in shown:  # Blackboard's typed answers set no score.
            changes.append(("score", "set", self._most.get("score") or 100))
        self._named = []
        test = None if [name_of(each.tag) for each in tests] == ["other"] else self._siblings(tests)
        rewards = any(value > 0 and action != "subtract" and "incorrect" not in name for name, action, value in changes)
        if rewards and self._named:
            self.stated.append(frozenset(self._named))
        # A condition ends the run unless it says otherwise. Programs that add up marks often leave that unsaid.
        adds = self._mode == "multiple" and all(action != "set" for _, action, _ in changes)
        return _Condition(test, changes, shown, not is_on(element.get("continue", str(adds or not changes))))

    def _change(self, element: Element) -> tuple[str, str, float]:
        name, action, value = _variable(element), element.get("action", "set").lower(), words(element)
        if action not in _ACTIONS:
            raise unfollowable(f"the action '{action}'")
        if value.lower().endswith(".max"):
            return name, action, max(self._most.get(name, 0), 0) or 100
        if value.lower() in ("true", "false"):
            return name, action, is_on(value)
        return name, action, 0 if value.lower().endswith(".min") else numeral(value or "0")

    def _siblings(self, elements: list[Element]) -> Test:
        """All must hold. But one answer cannot equal several values, so those are alternatives."""
        if len(elements) == 1:
            return self._test(elements[0])
        names = [name_of(each.tag) for each in elements]
        tests = [self._test(each) for each in elements]
        values = [test for test, name in zip(tests, names, strict=True) if name in _VALUES]
        if self._mode == "multiple" or not values:
            return _all(tests)
        rest = [test for test, name in zip(tests, names, strict=True) if name not in _VALUES]
        # Blackboard lists a range and then the exact answer.
        return _any([*values, _all(rest)]) if _ORDERS.keys() & names else _all([_any(values), *rest])

    def _test(self, element: Element, wanted: bool = True) -> Test:
        name, value = name_of(element.tag), words(element)
        if name in ("and", "or", "not"):
            tests = [self._test(child, wanted != (name == "not")) for child in element]
            either = _any(tests)
            return _all(tests) if name == "and" else either if name == "or" else lambda answer: not either(answer)
        if name in ("unanswered", "other"):
            return lambda answer: name == "other" or not answer
        if name == "var_extension" and not any(is_on(each.text) for each in element.iter("{*}answer_is_regexp")):
            return lambda answer: True
        if self._labels and name in ("varequal", "varsubset"):
            # Blackboard names an option in `respident`, with no value.
            named = value.split(",") if name == "varsubset" else [value or element.get("respident", "")]
            chosen = frozenset(self._label(each.strip(), element) for each in named)
            self._named += chosen if wanted and (value or chosen <= {*self._labels}) else ()
            return chosen.issubset
        if self._mode == "number" and (name in _ORDERS or name == "varequal"):
            if not value:
                return lambda answer: False
            compare, point = _ORDERS.get(name, operator.eq), self.point(numeral(value))
            return lambda answer: compare(float(min(answer)), point)
        if self._mode == "text" and name in _VALUES:
            pattern = wildcards.escaped(value) if name == "varequal" else f"*{wildcards.escaped(value)}*"
            case_counts = is_on(element.get("case")) or element.get("case") == "Yescase"
            return lambda answer: self.fits(min(answer), pattern, case_counts)
        raise unfollowable("a regular expression" if name == "var_extension" else f"<{name}>")

    def _label(self, name: str, element: Element) -> str:
        if name in self._labels or is_on(element.get("case")):
            return name
        return next((label for label in self._labels if label.casefold() == name.casefold()), name)


def _variable(element: Element) -> str:
    return (element.get("varname") or element.get("variablename") or "score").lower()


def _all(tests: list[Test]) -> Test:
    return lambda answer: all([test(answer) for test in tests])  # noqa: C419 (each must run, to gather its forms)


def _any(tests: list[Test]) -> Test:
    return lambda answer: any([test(answer) for test in tests])  # noqa: C419
