"""A tree of elements as HTML, with formulas typeset, media found and styles turned into tags. Not yet sanitised."""

import re
from collections.abc import Callable
from html import escape

from tailorcat.content import Text
from tailorcat.questions import maths
from tailorcat.questions.plain import description, fences, is_media, stand_in
from tailorcat.questions.references import is_flat, media_type, reference_of
from tailorcat.questions.tree import EMPTY, Element, tree

VERBATIM = frozenset({"code", "pre", "kbd", "samp", "tt", "math"})
"""No LaTeX is looked for within these."""

# The page's own headings come first.
_RENAMED = {"h1": "h3", "h2": "h3", "strike": "s", "tt": "code", "center": "div", "font": "span", "section": "div"}
_STYLE_TAGS = {
    "u": re.compile(r"text-decoration[\w-]*:[^;]{0,40}underline"),
    "s": re.compile(r"text-decoration[\w-]*:[^;]{0,40}line-through"),
    "b": re.compile(r"font-weight:(?:bold|[6-9]00)"),
    "i": re.compile(r"font-style:italic"),
    "sup": re.compile(r"vertical-align:super"),
    "sub": re.compile(r"vertical-align:sub"),
}
_STYLE_ATTRIBUTES = {
    "dir": re.compile(r"(?:^|;)direction:(rtl|ltr)"),
    "columnalign": re.compile(r"text-align:(left|right)"),
    "mathcolor": re.compile(r"(?:^|;)color:(#?\w+)"),
}
_NAME = re.compile(r"[a-z][a-z0-9-]*")


class Page:
    """`sources` gathers, for the sanitiser, the URL that each `src` written here stands for."""

    def __init__(self, media_url: Callable[[str], str | None]) -> None:
        self.media_url = media_url
        self.sources: dict[str, str] = {}

    def words(self, words: str, written: Callable[[str], str] = escape) -> str:
        return "".join(written(part) if isinstance(part, str) else self._formula(part) for part in maths.split(words))

    def html(self, node: Element | str, verbatim: bool = False) -> str:
        if isinstance(node, str):
            return escape(node) if verbatim else self.words(node)
        if is_media(node):
            return self._media(node)
        if node.tag == "source":
            return ""
        if node.tag == "mfenced":
            node = _unfenced(node)
        parts = []
        for child in node.children:
            parts.append(self.html(child, verbatim or node.tag in VERBATIM))
        return _styled(node, "".join(parts))

    def _formula(self, formula: maths.Formula) -> str:
        try:
            return self.html(tree(Text(maths.mathml(formula), "html")))
        except maths.BadLatex:
            return escape(formula.source)

    def _media(self, element: Element) -> str:
        names = [reference_of(part) for part in (element, *element.elements) if part is element or part.tag == "source"]
        found = [name for name in names if self._has(name)]
        if not found:
            return escape(stand_in(element))
        keys = [str(len(self.sources) + place) for place in range(len(found))]
        self.sources.update((key, self.media_url(name) or "") for key, name in zip(keys, found, strict=True))
        alt = description(element)
        if element.tag == "audio" or media_type(found[0]).startswith("audio"):
            sources = "".join(f'<source src="{key}">' for key in keys)
            return _tagged("audio", {"aria-label": alt} if alt else {}, sources)
        return _tagged("img", {**element.attributes, "src": keys[0], "alt": alt}, "")

    def _has(self, name: str) -> bool:
        return is_flat(name) and self.media_url(name) is not None


def _styled(element: Element, inner: str) -> str:
    attributes = dict(element.attributes)
    if "xml:lang" in attributes:
        attributes.setdefault("lang", attributes["xml:lang"])
    if style := "".join(attributes.pop("style", "").lower().split()):
        attributes |= {name: match[1] for name, rule in _STYLE_ATTRIBUTES.items() if (match := rule.search(style))}
        for tag, rule in _STYLE_TAGS.items():
            if tag != element.tag and rule.search(style):
                inner = _tagged(tag, {}, inner)
    return _tagged(_RENAMED.get(element.tag, element.tag), attributes, inner)


def _tagged(tag: str, attributes: dict[str, str], inner: str) -> str:
    if not _NAME.fullmatch(tag) or tag in ("xmp", "plaintext"):
        return inner
    pairs = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items() if _NAME.fullmatch(name))
    return f"<{tag}{pairs}>" if tag in EMPTY else f"<{tag}{pairs}>{inner}</{tag}>"


def _unfenced(element: Element) -> Element:
    """Browsers no longer draw the brackets of `mfenced`, which Word and MathType still write."""
    before, between, after = fences(element)
    row = Element("mrow", {}, [Element("mo", {}, [before])])
    for part, mark in zip(element.elements, [*between, ""], strict=False):
        row.children += [part, Element("mo", {}, [mark])] if mark else [part]
    row.children.append(Element("mo", {}, [after]))
    return row
