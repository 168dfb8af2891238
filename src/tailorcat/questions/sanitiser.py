"""The one sanitiser. It is the last step before any author's text reaches a page."""

from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nh3 import Cleaner

_TEXT = """a abbr b bdi bdo blockquote br cite code dd del dfn div dl dt em figcaption figure h3 h4 h5 h6 hr i ins kbd
li mark ol p pre q rp rt ruby s samp small span strong sub sup u ul var wbr
table caption col colgroup thead tbody tfoot tr th td img audio source"""
_MATHS = """math menclose merror mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow ms mspace
msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover none semantics"""
_MATHS_ATTRIBUTES = """accent accentunder alttext columnalign columnspan depth display displaystyle fence form height
largeop linethickness lspace mathcolor mathvariant maxsize minsize movablelimits notation rowspan rspace scriptlevel
separator stretchy symmetric width"""

_TAGS = {*_TEXT.split(), *_MATHS.split()}
_ATTRIBUTES = {
    **{tag: set(_MATHS_ATTRIBUTES.split()) for tag in _MATHS.split()},
    "*": {"dir", "lang"},
    "a": {"href"},
    "abbr": {"title"},
    "audio": {"src", "aria-label"},
    "col": {"span"},
    "img": {"src", "alt", "width", "height"},
    "ol": {"start", "type", "reversed"},
    "source": {"src"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan", "scope"},
}
_LINKS = ("http://", "https://", "mailto:")


def sanitise(html: str, sources: Mapping[str, str]) -> str:
    """Each `src` is replaced by its entry in `sources`, so a text can load nothing of its own choosing."""
    return _cleaner(frozenset(sources.items())).clean(html)


@lru_cache(maxsize=8)
def _cleaner(addresses: frozenset[tuple[str, str]]) -> "Cleaner":
    """Making one takes far longer than cleaning a text, and most texts have no media."""
    from nh3 import Cleaner

    sources = dict(addresses)

    def vetted(tag: str, attribute: str, value: str) -> str | None:
        if attribute == "src":
            return sources.get(value)
        return value if attribute != "href" or value.lower().startswith(_LINKS) else None

    return Cleaner(
        tags=_TAGS,
        clean_content_tags={"script", "style", "annotation", "annotation-xml", "svg", "iframe"},
        attributes=_ATTRIBUTES,
        attribute_filter=vetted,
        set_tag_attribute_values={"audio": {"controls": ""}, "a": {"target": "_blank"}},
    )
