"""The one XML parser. It loads no DTD, expands no entity and never reaches the network."""

import re

from lxml import etree

from tailorcat import limits
from tailorcat.errors import UserError
from tailorcat.formats.files import decode

Element = etree._Element

_TOO_DEEP = etree.XPath(f"boolean({'/*' * (limits.NESTING.most + 1)})")
_LATE_DECLARATION = re.compile(rb"(?:\xef\xbb\xbf)?(\s+)(<\?xml\s[^>]*>)")


def parse_xml(data: bytes, name: str, encoding: str | None = None) -> Element:
    """The root element, without comments or processing instructions. `encoding` overrides the file's own."""
    if encoding:
        data = decode(data, name, encoding)[0].encode(errors="replace")
    if late := _LATE_DECLARATION.match(data):  # Pasting leaves blank lines on top. They move, so line numbers hold.
        data = late[2] + late[1] + data[late.end() :]
    # Leave collect_ids alone: turning it off makes libxml2 load the DTD, whatever load_dtd says.
    parser = etree.XMLParser(
        encoding="utf-8" if encoding else None,
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        huge_tree=True,  # An embedded picture can pass the default 10 MB for one text.
        remove_comments=True,
        remove_pis=True,
    )
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise _damage(error, name) from None
    if _TOO_DEEP(root):
        limits.NESTING.check(limits.NESTING.most + 1, name)
    _refuse_entities(root, name)
    for entry in parser.error_log.filter_types([etree.ErrorTypes.WAR_UNDECLARED_ENTITY]):
        raise UserError(f"{name}, line {entry.line}: {entry.message}. Write the character itself.")
    return root


def _damage(error: etree.XMLSyntaxError, name: str) -> UserError:
    if "Excessive depth" in error.msg:
        limits.NESTING.check(limits.NESTING.most + 1, name)
    fault = " ".join(error.msg.rsplit(", line ", 1)[0].split())[:200]
    cure = "Save it as UTF-8, or give --encoding." if "encoding" in fault.lower() else "Mend it, or export it again."
    return UserError(f"{name}, line {error.lineno or 1}: the XML is damaged ({fault}). {cure}")


def _refuse_entities(root: Element, name: str) -> None:
    """An entity left unexpanded would be a hole in a question. One that only names a picture's file is harmless."""
    dtd = root.getroottree().docinfo.internalDTD
    if dtd is None:
        return
    used = [f"line {entity.sourceline} uses {entity.text}" for entity in root.iter(etree.Entity)]
    declared = [f"it declares &{entity.name};" for entity in dtd.iterentities() if entity.system_url is None]
    for fault in used + declared:
        raise UserError(f"{name}: {fault[:80]} and XML entities are never loaded. Write the text itself in its place.")
