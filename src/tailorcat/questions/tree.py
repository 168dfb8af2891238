"""A Markdown or HTML text as a tree of elements. Nothing here is sanitised."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from html import escape
from typing import TYPE_CHECKING

from tailorcat import limits
from tailorcat.content import Text
from tailorcat.questions.maths import FORMULA

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline

# The parser does not know all of HTML5's empty elements, and would put what follows inside them.
EMPTY = frozenset({"br", "hr", "img", "col", "wbr", "source", "track", "embed", "param", "input"})
_UNSEEN = frozenset({"script", "style", "title", "template", "noscript", "textarea", "select"})
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


@dataclass(slots=True)
class Element:
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Element | str"] = field(default_factory=list)

    @property
    def elements(self) -> list["Element"]:
        return [child for child in self.children if isinstance(child, Element)]

    def walk(self) -> Iterator["Element"]:
        """This element and all within it, in reading order."""
        waiting = [self]
        while waiting:
            yield (element := waiting.pop())
            waiting += reversed(element.elements)


def printable(words: str) -> str:
    """With one kind of line end, and none of the control characters that a terminal would obey."""
    return _CONTROLS.sub("", words.replace("\r\n", "\n").replace("\r", "\n"))


def unsanitised_html(text: Text) -> str:
    """The same text as HTML source, for a file. LaTeX and references to media stay as they are."""
    if text.markup == "plain":
        return escape(text.source, quote=False).replace("\n", "<br>")
    return _markdown().render(text.source).strip() if text.markup == "markdown" else text.source


def tree(text: Text) -> Element:
    """The root, whose tag is empty. What the author's own browser would not show is left out."""
    from lxml import etree

    source = unsanitised_html(Text(printable(text.source), text.markup))
    builder = _Builder()
    parser = etree.HTMLParser(target=builder, encoding="utf-8", huge_tree=True)  # type: ignore[call-overload]
    parser.feed(f"<body>{source}".encode())
    parser.close()
    return builder.root


class _Builder:
    """Takes lxml's parsing events, so that deep nesting is refused as soon as it is met."""

    def __init__(self) -> None:
        self.root = Element("")
        self.open = [self.root]
        self.words: list[str] = []

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self.close()
        parent = self.open[-1]
        element = Element(tag.rpartition(":")[2], dict(attributes))  # MathML often has a prefix.
        if tag not in ("html", "head", "body"):
            limits.NESTING.check(len(self.open) - 2, "The text")
            if not (tag in _UNSEEN or "hidden" in attributes or _HIDDEN.search(attributes.get("style", ""))):
                parent.children.append(element)
        self.open.append(parent if tag in EMPTY or tag in ("html", "head", "body") else element)

    def end(self, tag: str) -> None:
        self.close()
        self.open.pop()

    def data(self, words: str) -> None:
        self.words.append(words)

    def close(self) -> None:
        if self.words:
            self.open[-1].children.append(printable("".join(self.words)))
            self.words.clear()


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Markdown drops what lies past maxNesting. Set just past our limit, such a text is refused instead.
    parser = MarkdownIt("commonmark", {"maxNesting": limits.NESTING.most + 2, "breaks": True})
    parser.enable(["table", "strikethrough"])
    parser.inline.ruler.before("escape", "formula", _keep_formula)
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # That is the sanitiser's job.
    return parser


def _keep_formula(state: "StateInline", silent: bool) -> bool:
    """Pass LaTeX through untouched, and set an escaped dollar apart so that it opens no formula."""
    if state.src.startswith(r"\$", state.pos):
        kept, end = "<span>$</span>", state.pos + 2
    elif match := FORMULA.match(state.src, state.pos, state.posMax):
        kept, end = escape(match[0]), match.end()
    else:
        return False
    if not silent:
        state.push("html_inline", "", 0).content = kept
    state.pos = end
    return True
