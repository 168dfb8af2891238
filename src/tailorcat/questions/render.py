"""An author's text as safe HTML or as plain words. Text nested past the limit raises UserError."""

import re
from collections.abc import Callable, Iterator
from html import escape

from tailorcat import limits
from tailorcat.content import Text
from tailorcat.questions import maths
from tailorcat.questions.page import VERBATIM, Page
from tailorcat.questions.plain import words_of
from tailorcat.questions.references import is_flat, references
from tailorcat.questions.sanitiser import sanitise
from tailorcat.questions.tree import Element, printable, tree

_NOT_SHOWN = ("video", "iframe", "svg", "canvas", "applet")
_WORTH_PARSING = re.compile(rf"\$[^$]+\$|\\[(\[]|<(?!/|p[ >]|br>)(?:\w++:)?(?:{'|'.join(_NOT_SHOWN)})", re.IGNORECASE)
# Most HTML is one paragraph of bare words, as Moodle's editor leaves it, and a large bank has 100,000 such texts.
_BARE = re.compile(r'(?:<p(?: dir="\w+"| style="text-align: ?\w+;?")*>)?([^<&]*+)(?:<br>)?(?:</p>)?')
_MAY_NEST = {"html": "<", "markdown": "<>*_~-+.)"}


def as_html(text: Text, media_url: Callable[[str], str | None]) -> str:
    """Safe HTML. `media_url` maps a name in Bank.media to its URL, or to None, and then the alt text shows.

    A text of one paragraph, as most options are, comes without a wrapping <p>.
    """
    page = Page(media_url)
    if text.markup == "plain":
        html = page.words(printable(text.source).strip("\n"), _as_typed)
    else:
        html = page.html(_unwrapped(tree(text)))
    return sanitise(html, page.sources).strip(" \n")


def as_plain(text: Text) -> str:
    """Words for a terminal or a listing, without control characters. LaTeX stays as typed."""
    if text.markup == "plain":
        return printable(text.source)
    if text.markup == "html" and (bare := _BARE.fullmatch(text.source)):
        tidy = bare[1].isprintable() and "  " not in bare[1]
        return (bare[1] if tidy else re.sub("[ \t\n]+", " ", printable(bare[1]))).strip(" ")
    return words_of(tree(text))


def media_names(text: Text) -> list[str]:
    """The names that `as_html` may ask `media_url` for, each once."""
    return list(filter(is_flat, references(text)))


def may_be_flawed(text: Text) -> bool:
    """A quick look, which spares most texts from being parsed."""
    source = text.source
    deep = len(source) > limits.NESTING.most and sum(map(source.count, _MAY_NEST.get(text.markup, ""))) > 100
    return deep or _WORTH_PARSING.search(source) is not None


def flaws(text: Text) -> Iterator[str]:
    """A sentence for each part that will not be shown as the author meant."""
    source = text.source
    if not may_be_flawed(text):
        return
    waiting: list[Element | str] = [printable(source) if text.markup == "plain" else tree(text)]
    while waiting:
        node = waiting.pop()
        if isinstance(node, str):
            yield from _bad_formulas(node)
        elif node.tag in _NOT_SHOWN:
            yield f"Its <{node.tag}> cannot be shown. Use a picture or a sound file instead."
        elif node.tag not in VERBATIM:
            waiting += reversed(node.children)


def _bad_formulas(words: str) -> Iterator[str]:
    for part in maths.split(words):
        if isinstance(part, maths.Formula):
            try:
                maths.mathml(part)
            except maths.BadLatex as error:
                yield f"The formula {part.source[:60]} will be shown as typed. {error}"


def _as_typed(words: str) -> str:
    """Line breaks and indents show, since a plain question may be a poem or a program."""
    spaced = re.sub(r"(?<=\n) +| {2,}", lambda run: "\xa0" * len(run[0]), escape(words).replace("\t", "    "))
    return spaced.replace("\n", "<br>")


def _unwrapped(root: Element) -> Element:
    parent = root
    while True:
        content = [child for child in parent.children if isinstance(child, Element) or child.strip()]
        if len(content) != 1 or isinstance(only := content[0], str) or only.tag not in ("p", "div"):
            return root
        if any(element.tag in ("p", "div") for element in only.elements) and len(only.elements) > 1:
            return root
        only.tag = "span" if only.attributes else ""
        parent = only
