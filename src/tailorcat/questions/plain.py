"""A tree of elements in words alone."""

import re

from tailorcat.questions.references import media_type, reference_of
from tailorcat.questions.tree import Element, printable

_LINES = {"p", "div", "li", "tr", "dt", "dd", "hr", "ul", "ol", "table", "caption", "blockquote", "pre", "figcaption"}
_LINES |= {f"h{level}" for level in range(1, 7)}
_LAYOUTS = {"mfrac": "{}/{}", "msup": "{}^{}", "msub": "{}_{}", "msubsup": "{}_{}^{}", "mroot": "{}^(1/{})"}
_LAYOUTS |= {"munder": "{}_{}", "munderover": "{}_{}^{}"}
_SIGNS = {"sup": "^", "sub": "_", "msqrt": "√"}
# Control characters are gone from the tree, so these can stand for spacing that must outlast the tidying.
_KEPT_SPACING = str.maketrans(" \t\n", "\1\2\3")
_SPACING_BACK = str.maketrans("\1\2\3", " \t\n")


def words_of(root: Element) -> str:
    lines = (re.sub(" +", " ", line).strip(" ") for line in _words(root).split("\n"))
    return "\n".join(filter(None, lines)).translate(_SPACING_BACK).strip("\n")


def stand_in(element: Element) -> str:
    """What is shown for a picture or a sound that cannot be. The file's name could give the answer away."""
    sound = element.tag == "audio" or media_type(reference_of(element)).startswith("audio")
    kind, alt = "sound" if sound else "picture", description(element)
    return f"[{kind}: {alt}]" if alt else f"[{kind}]"


def description(element: Element) -> str:
    named = (element.attributes.get(name, "") for name in ("alt", "aria-label", "title"))
    inner = (child for child in element.children if isinstance(child, str) and element.tag != "audio")
    return " ".join(printable(next(filter(None, named), "".join(inner))).split())


def is_media(element: Element) -> bool:
    return element.tag in ("img", "audio") or (element.tag != "source" and bool(reference_of(element)))


def fences(element: Element) -> tuple[str, list[str], str]:
    """What an `mfenced` puts before, between and after its parts (MathML 3, section 3.3.8)."""
    marks = "".join(printable(element.attributes.get("separators", ",")).split())
    between = [marks[min(place, len(marks) - 1)] if marks else "" for place in range(len(element.elements) - 1)]
    return printable(element.attributes.get("open", "(")), between, printable(element.attributes.get("close", ")"))


def _words(node: Element | str, verbatim: bool = False) -> str:
    if isinstance(node, str):
        return node.translate(_KEPT_SPACING) if verbatim else re.sub("[\t\n]", " ", node)
    if is_media(node):
        return stand_in(node)
    if node.tag in ("annotation", "annotation-xml", "mphantom", "svg", "iframe"):
        return ""
    parts = []
    for child in node.elements if node.tag in (*_LAYOUTS, "mfenced", "ol", "ul", "tr", "mtr") else node.children:
        parts.append(_words(child, verbatim or node.tag == "pre"))
    return _joined(node, parts)


def _joined(element: Element, parts: list[str]) -> str:
    tag = element.tag
    if tag in _LAYOUTS and _LAYOUTS[tag].count("{}") == len(parts):
        return _LAYOUTS[tag].format(*map(_grouped, parts))
    if tag in _SIGNS:
        return _SIGNS[tag] + _grouped("".join(parts)) if "".join(parts).strip() else ""
    if tag == "mfenced":
        before, between, after = fences(element)
        return before + "".join(mark + part for mark, part in zip(["", *between], parts, strict=False)) + after
    if tag in ("ol", "ul"):
        parts = [f"{f'{number}.' if tag == 'ol' else '-'} {part.strip()}\n" for number, part in enumerate(parts, 1)]
    if tag in ("tr", "mtr"):
        return "\n" + " | ".join(part.strip() for part in parts) + "\n"
    return f"\n{''.join(parts)}\n" if tag in _LINES or tag == "br" else "".join(parts)


def _grouped(words: str) -> str:
    words = words.strip()
    return words if len(words) == 1 or words.isdecimal() or words.isalpha() else f"({words})"
