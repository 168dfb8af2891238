"""Pictures and sounds that follow a question's words. The form shows them apart, so that nobody has to edit HTML."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape, unescape
from urllib.parse import quote, unquote

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from tailorcat.content import Text
from tailorcat.formats.media import MediaStore
from tailorcat.questions.references import media_type
from tailorcat.questions.tree import unsanitised_html
from tailorcat.server.services.banks import lasting_name

_TAG = re.compile(r'<p><(?:img src="([^":]*)" alt="([^"]*)">|audio src="([^":]*)" title="([^"]*)"></audio>)</p>')


@dataclass(frozen=True)
class Attachment:
    name: str
    description: str

    @property
    def is_sound(self) -> bool:
        return media_type(self.name).startswith("audio")

    @property
    def tag(self) -> str:
        source, words = quote(self.name), escape(self.description)
        inner = (
            f'<audio src="{source}" title="{words}"></audio>'
            if self.is_sound
            else f'<img src="{source}" alt="{words}">'
        )
        return f"<p>{inner}</p>"


def joined(text: Text, attachments: Sequence[Attachment]) -> Text:
    if not (tags := "".join(each.tag for each in attachments)):
        return text
    if text.markup == "markdown":
        return Text(f"{text.source}\n\n{tags}", "markdown")
    return Text(unsanitised_html(text) + tags, "html")


def parted(text: Text) -> tuple[Text, list[Attachment]]:
    """Undoes `joined`. HTML that holds nothing but words and line breaks comes back plain."""
    source = text.source
    found: list[Attachment] = []
    while text.markup != "plain" and (tag := _TAG.fullmatch(source, max(source.rfind("<p>"), 0))):
        found.insert(0, Attachment(unquote(unescape(tag[1] or tag[3] or "")), unescape(tag[2] or tag[4] or "")))
        source = source[: tag.start()]
    if found and text.markup == "html":
        plain = Text(unescape(source.replace("<br>", "\n")))
        return plain if unsanitised_html(plain) == source else Text(source, "html"), found
    return Text(source.removesuffix("\n\n"), "markdown") if found else text, found


def received(name: str, data: bytes) -> tuple[str, bytes]:
    """A file under the name that it will have in the bank."""
    store = MediaStore()
    wanted = lasting_name(re.sub(r"[^\w.-]", "_", name), data)
    store.adopt(Text(Attachment(wanted, "").tag, "html"), "", lambda _name: data)
    if not store.files:
        raise ValidationError(_("That is not a picture or a sound. Use a usual format, such as PNG, JPEG or MP3."))
    return store.files.popitem()
