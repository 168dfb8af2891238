"""From QTI's content, which is XHTML (2.x, 3.0) or `material` (1.2), to texts."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from html import escape, unescape
from urllib.parse import unquote

from tailorcat.content import Text
from tailorcat.formats.markup import Element
from tailorcat.formats.moodle.texts import AUTO, text_in
from tailorcat.formats.qti.nodes import name_of, words
from tailorcat.questions.tree import EMPTY, unsanitised_html

BLANK = "_____"
STAND_IN = "tailorcat-"
"""QTI 2.1 has no `dir` or `<u>`. Classes such as `tailorcat-rtl` and `tailorcat-u` stand in for them."""

Special = Callable[[Element, str], str | None]
"""Given an element and its name, the HTML that takes its place, or None to keep it."""

_SPACES = re.compile(r"[ \t\r\n]+")
_NOTHING = Text("")
_ONLY_WORDS = re.compile(r"([^<]*)|<(p|div)>([^<]*)</\2>")
_RENAMED = {"prompt": "div", "rubricblock": "div", "contentbody": "div", "qh5": "div", "infocontrol": "div"}
_IMAGE = re.compile(r"""<img\s(?:[^<>"']|"[^"]*+"|'[^']*+')*+>""", re.IGNORECASE)
_LATEX = re.compile(r"""\sdata-equation-content=(["'])(.+?)\1|/equation_images/([^"?]+)""", re.DOTALL)
_MATERIAL_MEDIA = {"matimage": "img", "mataudio": "audio", "matvideo": "video", "matapplication": "embed"}
_WORDS = ("mattext", "matemtext", "mat_formattedtext")
_UNSHOWN = ("altmaterial", "response_extension", "render_extension")


def html_within(element: Element, special: Special | None = None) -> str:
    parts = [escape(text, quote=False)] if (text := element.text) else []
    for child in element:
        parts.append(html_of(child, special))
        if tail := child.tail:
            parts.append(escape(tail, quote=False))
    return "".join(parts)


def html_of(element: Element, special: Special | None = None) -> str:
    tag = name_of(element.tag)
    if special and (instead := special(element, tag)) is not None:
        return instead
    # A file repeats a few tags endlessly. One that may embed a picture is too large to keep.
    tag, opening = (_usual_opening if tag in ("p", "div", "span", "br") else _opening)(tag, *element.items())
    return opening if tag in EMPTY else f"{opening}{html_within(element, special)}</{tag}>"


def _opening(tag: str, *given: tuple[str, str]) -> tuple[str, str]:
    """The HTML element's name, and its opening tag."""
    attributes = {name_of(name): value for name, value in given if name != "id"}
    if STAND_IN in attributes.get("class", ""):
        for word in re.findall(rf"{STAND_IN}([a-z]+)", attributes.pop("class")):
            tag, attributes = (tag, attributes | {"dir": word}) if word in ("rtl", "ltr") else (word, attributes)
    tag = _RENAMED.get(tag, tag)
    return tag, "".join([f"<{tag}", *(f' {name}="{escape(value)}"' for name, value in attributes.items()), ">"])


_usual_opening = lru_cache(maxsize=256)(_opening)


def plain(words: str) -> Text:
    """Spaces and line ends run together, as in HTML."""
    spaced = "  " in words or not words.isprintable()
    return Text((_SPACES.sub(" ", words) if spaced else words).strip(" "))


def text_of(html: str) -> Text:
    """Plain where it is only words, so that it is easy to edit in a table."""
    html = html.strip(" \t\r\n")
    if "<" not in html and "&" not in html:
        return plain(html)
    if found := _ONLY_WORDS.fullmatch(html):
        return plain(unescape(found[1] or found[3] or ""))
    return Text(_IMAGE.sub(_equation, html) if "equation" in html else html, "html")


def joined(texts: Iterable[Text]) -> Text:
    """One below the other."""
    parts = [text for text in texts if text.source]
    if len(parts) < 2:
        return parts[0] if parts else _NOTHING
    if all(part.markup == "plain" for part in parts):
        return Text("\n\n".join(part.source for part in parts))
    return Text("".join(f"<div>{unsanitised_html(part)}</div>" for part in parts), "html")


def material(element: Element, special: Special | None = None) -> Text:
    """Everything that a QTI 1.2 element shows. The pieces of one `material` run on, and each `material` is a block."""
    if special is None:
        return joined([_block(each) for each in element.iter("{*}material")])
    blocks: list[Text] = []
    _gather(element, special, blocks)
    return joined(blocks)


def _block(element: Element) -> Text:
    if len(element) != 1:
        return text_of("".join([unsanitised_html(_piece(each)) for each in element]))
    piece = _piece(element[0])
    if piece.markup == "html":
        return text_of(piece.source)
    return piece if piece.source == piece.source.strip() else Text(piece.source.strip())


def _gather(element: Element, special: Special, blocks: list[Text]) -> None:
    for child in element:
        name = name_of(child.tag)
        if (instead := special(child, name)) is not None:
            blocks.append(text_of(instead) if instead else _NOTHING)
        elif name == "material":
            blocks.append(_block(child))
        elif name not in _UNSHOWN:
            _gather(child, special, blocks)


def _piece(element: Element) -> Text:
    name = name_of(element.tag)
    if name in _WORDS:
        source = element.text or ""
        kind = (element.get("texttype") or element.get("type") or "").lower()
        if len(element):
            source, kind = html_within(element), "html"
        if "html" in kind:
            return Text(source, "html")
        # Many programs put HTML in a text without saying so. One that says it is plain is believed.
        text = Text(source) if "plain" in kind or not re.search("[<&]", source) else text_in(source, AUTO)
        return Text(f"<em>{unsanitised_html(text)}</em>", "html") if name == "matemtext" else text
    if tag := _MATERIAL_MEDIA.get(name):
        held = f"data:{element.get('imagtype') or element.get('audiotype') or ''};base64,{words(element)}"
        address = element.get("uri") or _entity_file(element) or held
        opening = f'<{tag} src="{escape(address)}" alt="{escape(element.get("label", ""))}">'
        return Text(opening if tag in EMPTY else f"{opening}</{tag}>", "html")
    if name == "matbreak":
        return Text("<br>", "html")
    if name == "mat_extension":
        return Text("".join(unsanitised_html(_piece(each)) for each in element), "html")
    return Text(html_of(element), "html") if name == "math" else Text("")


def _entity_file(element: Element) -> str:
    """The oldest files name a picture in an entity. Only its address is read."""
    name, dtd = element.get("entityref", ""), element.getroottree().docinfo.internalDTD
    addresses = (each.system_url for each in dtd.iterentities() if each.name == name) if name and dtd else ()
    return next(iter(addresses), None) or name


def _equation(image: re.Match[str]) -> str:
    """Canvas shows a formula as a picture on its own server, and keeps the LaTeX in the tag."""
    found = sorted(_LATEX.finditer(image[0]), key=lambda each: not each[2])
    if not found:
        return image[0]
    latex = unescape(found[0][2]) if found[0][2] else unquote(unquote(found[0][3]))
    return rf"\({escape(latex, quote=False)}\)"
