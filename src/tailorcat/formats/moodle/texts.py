"""Moodle's text formats and category paths."""

import html
import re

from tailorcat.content import Text

AUTO = "auto"
"""Moodle's auto-format: typed text whose line breaks are kept, and in which HTML works."""
XML_FORMATS = {AUTO: "moodle_auto_format", "html": "html", "plain": "plain_text", "markdown": "markdown"}
EMBEDDED = "@@PLUGINFILE@@/"
_NO_TOPIC = "(no topic)"

_ELEMENTS = (
    "a|b|i|u|s|p|em|strong|sub|sup|span|div|code|pre|tt|kbd|font|small|big|strike|del|ins|mark|center|blockquote"
    "|h[1-6]|ul|ol|li|dl|table|tr|td|th|math|svg|audio|video|bdi|bdo|ruby|abbr|cite|q|var|samp|figure|iframe"
)
_HTML = re.compile(rf"</(?:{_ELEMENTS})>|<img\s[^<>]*src|(?<=[^<])<[bh]r ?/?>|<[bh]r ?/?>.", re.IGNORECASE | re.DOTALL)
_ENTITY = re.compile(r"&(?:[A-Za-z][A-Za-z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});")
_BLOCK = r"</?(?:p|div|[uod]l|li|table|t[rdh]|thead|tbody|h[1-6]|blockquote|[bh]r)\b[^<>]*>"
# Line breaks are left alone in preformatted text and formulas, inside a tag, and beside a block's tag.
_BREAK = re.compile(
    rf"<(pre|math|svg)\b(?:(?!<\1\b).)*?</\1>|\n?{_BLOCK}\n?|<[a-z][^<>]*>|(?P<bare>\n)", re.IGNORECASE | re.DOTALL
)
_TAG = re.compile(r"<[^<>]*>")
_BLANK = re.compile(r"(?:</?p(?: [^<>]*+)?>|<br ?/?>|&nbsp;|\s)*+")
_CONTEXT = re.compile(r"(?:\$\w+\$(?:/|$))?(?:top(?:/|$))?")


def lines_of(text: str) -> list[str]:
    """Lines as an editor numbers them: `splitlines` would also cut at form feeds and Unicode separators."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n")


def text_in(source: str, markup: str) -> Text:
    """Auto-format is plain unless it clearly holds HTML, so that `List<T>` and a lone `<p>` stay visible."""
    source = source.strip()
    if markup == "html":
        return Text(source, "html")
    if markup == "markdown":
        return Text(source, "markdown")
    if markup == AUTO and (_HTML.search(source) or any(html.unescape(e) != e for e in _ENTITY.findall(source))):
        return Text(_BREAK.sub(lambda found: "<br>" if found["bare"] else found[0], source), "html")
    return Text(source)


def unless_empty(text: Text) -> Text | None:
    """Moodle's editors leave `<p><br></p>` in a box that was only clicked."""
    return None if (_BLANK.fullmatch(text.source) if text.markup == "html" else not text.source.strip()) else text


def format_of(text: Text) -> str:
    """Auto-format is preferred to plain where they read the same, as it is what Moodle assumes."""
    return AUTO if text.markup == "plain" and not re.search("[<&]", text.source) else text.markup


def brief(text: Text) -> str:
    """The first few words, for a message."""
    words = html.unescape(_TAG.sub(" ", text.source)) if text.markup == "html" else text.source
    words = " ".join(words.split()) or text.source
    return words if len(words) <= 40 else words[:39] + "…"


def topic_of(category: str) -> str:
    """The path below Moodle's context and top category. In a path, `//` is a slash within a name."""
    topic = _CONTEXT.sub("", category.strip(), count=1).replace("//", "/").strip()
    return "" if topic == _NO_TOPIC else topic


def category_of(topic: str) -> str:
    """Moodle's top category cannot hold questions."""
    return "$course$/top/" + (re.sub("//+", r"\g<0>\g<0>", " ".join(topic.split())) or _NO_TOPIC)
