"""The pictures and sounds that a text refers to."""

import re
from urllib.parse import unquote

from tailorcat.content import Text
from tailorcat.questions.tree import Element, tree

MEDIA_TYPES = {
    **{f".{kind}": f"image/{kind}" for kind in ("png", "jpeg", "gif", "webp", "avif", "bmp")},
    **{f".{kind}": f"audio/{kind}" for kind in ("ogg", "wav", "flac", "aac", "webm")},
    **{".jpg": "image/jpeg", ".svg": "image/svg+xml"},
    **{".mp3": "audio/mpeg", ".m4a": "audio/mp4", ".oga": "audio/ogg", ".opus": "audio/ogg"},
}
"""By suffix. Every name in Bank.media has one. An SVG can hold script, so serve these under a sandbox policy."""

_MAY_REFER = re.compile(r"<(?!/|p[ >]|br>)(?:(?:\w++:)?(?:img|audio|source|object|embed)\b|a\s)", re.IGNORECASE)
_REMOTE = re.compile(r"(?:https?:|ftp:)?//", re.IGNORECASE)
_SOURCE = {"img": "src", "audio": "src", "source": "src", "embed": "src", "object": "data"}


def media_type(name: str) -> str:
    """Empty if the name is not that of a picture or a sound."""
    return MEDIA_TYPES.get(name[name.rfind(".") :].lower(), "")


def is_remote(reference: str) -> bool:
    return bool(_REMOTE.match(reference))


def is_flat(reference: str) -> bool:
    """Whether it could be a name in Bank.media."""
    return bool(reference.strip(".")) and not re.search(r"[/\\:]", reference)


def decoded(url: str) -> str:
    return unquote(url.strip())


def reference_of(element: Element) -> str:
    """The file that this element shows or plays, or nothing. A link to a sound plays it, as in Moodle."""
    if element.tag == "a":
        link = decoded(element.attributes.get("href", ""))
        return link if media_type(link.partition("?")[0]).startswith("audio") and not is_remote(link) else ""
    return decoded(element.attributes.get(_SOURCE[element.tag], "")) if element.tag in _SOURCE else ""


def may_refer(text: Text) -> bool:
    """A quick look, which spares most texts from being parsed."""
    return text.markup != "plain" and ("![" in text.source or _MAY_REFER.search(text.source) is not None)


def references(text: Text) -> list[str]:
    """Each once, in order, with % escapes decoded."""
    if not may_refer(text):
        return []
    return list(dict.fromkeys(filter(None, map(reference_of, tree(text).walk()))))
