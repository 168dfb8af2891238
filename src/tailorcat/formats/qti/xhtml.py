"""A text as the small part of XHTML that QTI 2.1 allows."""

import re
from collections.abc import Mapping
from html import escape
from urllib.parse import quote

from tailorcat.content import Text
from tailorcat.formats.losses import CONTROL_CHARACTERS
from tailorcat.formats.qti.content import STAND_IN
from tailorcat.questions.page import Page
from tailorcat.questions.references import media_type
from tailorcat.questions.sanitiser import sanitise
from tailorcat.questions.tree import Element, printable, tree

_MATHML = "http://www.w3.org/1998/Math/MathML"
_INLINE = "a abbr b br cite code dfn em i img kbd q samp small span strong sub sup var"
_BLOCKS = "blockquote caption col colgroup dd div dl dt h3 h4 h5 h6 hr li ol p pre table tbody td tfoot th thead tr ul"
_TAGS = {*_INLINE.split(), *_BLOCKS.split()}
_ATTRIBUTES = {"href", "src", "alt", "width", "height", "colspan", "rowspan", "scope", "span"}
_NOT_XML = re.compile("[\ufffe\uffff]")
_STYLES = {
    "rtl": "direction: rtl; unicode-bidi: embed",
    "ltr": "direction: ltr; unicode-bidi: embed",
    "u": "text-decoration: underline",
    "ins": "text-decoration: underline",
    "s": "text-decoration: line-through",
    "del": "text-decoration: line-through",
    "mark": "background: yellow",
}
STYLESHEET = "".join(f".{STAND_IN}{name} {{ {style} }}\n" for name, style in _STYLES.items())


def quoted(words: str) -> str:
    """For an attribute or an element's text."""
    return escape(_NOT_XML.sub("", printable(words)))


class Xhtml:
    """`files` gathers the package's files that the texts use, and `lost` what could not be written."""

    def __init__(self, media: Mapping[str, bytes]) -> None:
        self._media = media
        self.files: dict[str, bytes] = {}
        self.lost: list[str] = []

    def of(self, text: Text) -> str:
        html = self.html(text)
        return html if text.markup == "plain" else self._written(tree(Text(html, "html")))

    def html(self, text: Text) -> str:
        """Safe HTML, for a file of its own."""
        source = _NOT_XML.sub("", printable(text.source))
        if len(source) < len(text.source.replace("\r\n", "\n")):
            self.lost.append(CONTROL_CHARACTERS)
        if text.markup == "plain":
            # XHTML runs spaces together, and a plain text may be a poem or a program.
            spaced = re.sub(r"(?m)^ +| {2,}", lambda run: "\xa0" * len(run[0]), source.strip("\n").expandtabs(4))
            return quoted(spaced).replace("\n", "<br/>")
        page = Page(self._address)
        # Read as verbatim, so that LaTeX stays as it was typed.
        return sanitise(page.html(tree(Text(source, text.markup)), verbatim=True), page.sources)

    def _address(self, name: str) -> str | None:
        if name not in self._media:
            self.lost.append("A picture or a sound is missing, and its description stands in")
            return None
        self.files[f"media/{name}"] = self._media[name]
        return quote(f"media/{name}")

    def _written(self, node: Element | str, in_maths: bool = False) -> str:
        if isinstance(node, str):
            return quoted(node)
        tag, given = node.tag, node.attributes
        if tag == "audio":
            address = node.elements[0].attributes["src"]
            return _tagged(
                "object", {"data": address, "type": media_type(address)}, quoted(given.get("aria-label", ""))
            )
        inner = "".join([self._written(child, in_maths or tag == "math") for child in node.children])
        if in_maths or tag == "math":
            return _tagged(tag, given if in_maths else {"xmlns": _MATHML, **given}, inner)
        if not tag or (tag == "a" and "href" not in given):
            return inner
        kept = {name: value for name, value in given.items() if name in _ATTRIBUTES}
        classes = [given["dir"]] if given.get("dir") in ("rtl", "ltr") else []
        if tag not in _TAGS:
            tag, classes = "div" if tag.startswith("fig") else "span", [*classes, tag]
        if tag == "ol" and given.keys() & {"start", "type", "reversed"}:
            self.lost.append("QTI 2.1 numbers every list 1, 2, 3")
        if tag == "blockquote" and any(isinstance(each, str) and each.strip() for each in node.children):
            inner = f"<div>{inner}</div>"
        if classes:
            self.files["style.css"] = STYLESHEET.encode()
            kept["class"] = " ".join(STAND_IN + name for name in classes)
        if re.fullmatch(r"[A-Za-z]{1,8}(-[A-Za-z0-9]{1,8})*", given.get("lang", "")):
            kept["xml:lang"] = given["lang"]
        return _tagged(tag, kept, inner)


def _tagged(tag: str, attributes: Mapping[str, str], inner: str) -> str:
    opening = tag + "".join(f' {name}="{quoted(value)}"' for name, value in attributes.items())
    return f"<{opening}/>" if tag in ("br", "hr", "img", "col") else f"<{opening}>{inner}</{tag}>"
