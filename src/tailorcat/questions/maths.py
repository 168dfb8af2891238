"""LaTeX within a text: where it is, and its MathML."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING

from tailorcat import limits

if TYPE_CHECKING:
    from math_core import LatexToMathML

# No formula holds its own opening mark, so a mark never closed is passed over in linear time.
FORMULA = re.compile(
    r"""\\\( (?P<inline> (?: [^\\] | \\[^()] )++ ) \\\)
      | \\\[ (?P<display> (?: [^\\] | \\[^][] )++ ) \\\]
      | (?<![\\$]) \$\$ (?P<double> (?: [^\\$] | \\. )++ ) \$\$
      # Pandoc's rule: no space just inside either dollar, and no digit after the second.
      # Nor do prices (5$, 10$) and a program's variables ($a+$b) make one.
      | (?<![\\$]) \$ (?![\s,;)/]|\.\s) (?P<single> (?: [^\\$] | \\. )++ ) (?<!\s)
        (?! (?<=[-+*/=<>.,:(\[]) \$ [A-Za-z_] ) \$ (?![\d$])""",
    re.VERBOSE | re.DOTALL,
)
_TOKENS = re.compile(r"\\[a-zA-Z]+|\\.|[{}]", re.DOTALL)
_DEFINES = re.compile(r"\\(?:[egx]?def|let|\w+(?:command|environment)|Declare\w+)")
_DEEPER = {"{": 1, "}": -1, r"\left": 1, r"\right": -1, r"\begin": 1, r"\end": -1}


class BadLatex(Exception):
    """Why a formula cannot be typeset."""


@dataclass(frozen=True, slots=True)
class Formula:
    source: str
    """As typed, with its marks."""
    latex: str
    display: bool


def split(words: str) -> Iterator[str | Formula]:
    """The words and the formulas between them, in order."""
    done = 0
    for match in FORMULA.finditer(words):
        before, done = words[done : match.start()], match.end()
        # Moodle's authors put $$ within sentences, so it takes a line to itself only where it was typed so.
        alone = before[-1:] in "\n" and words[done : done + 1] in "\n"
        yield before
        yield Formula(match[0], match[match.lastindex or 0], bool(match["display"] or (match["double"] and alone)))
    yield words[done:]


@lru_cache(maxsize=4096)
def mathml(formula: Formula) -> str:
    """Not yet sanitised."""
    from math_core import LatexError

    # math-core recurses, and running out of stack there ends the process. Commands nest without braces too.
    if len(formula.latex) > limits.FORMULA_CHARACTERS.most:
        raise BadLatex(f"It is past the limit of {limits.FORMULA_CHARACTERS.most:,} characters. Split it.")
    tokens = _TOKENS.findall(formula.latex)
    if any(map(_DEFINES.fullmatch, tokens)):  # A macro could unfold past the limits.
        raise BadLatex("Commands cannot be defined in a formula. Write it out in full.")
    _check_depth(_DEEPER.get(token, 0) for token in tokens)
    try:
        made = _converter().convert_with_local_state(formula.latex.replace("\xa0", " "), displaystyle=formula.display)
    except LatexError as error:
        raise BadLatex(str(error).partition(": ")[2]) from None
    _check_depth(1 if mark == "<" else -1 for mark in re.findall("</|/>|<", made))
    return made


def _check_depth(steps: Iterable[int]) -> None:
    if max(accumulate(steps), default=0) > limits.NESTING.most:
        raise BadLatex(f"It is past the limit of {limits.NESTING.most} {limits.NESTING.of}.")


@cache
def _converter() -> "LatexToMathML":
    from math_core import LatexToMathML

    return LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)
