"""How an upload is read: its encoding, its sheet and what its columns hold."""

import re
from string import ascii_uppercase
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from tailorcat.formats.table import plain_name
from tailorcat.server.services.uploads import Upload

ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": gettext_lazy("Western European (cp1252)"),
    "mac_roman": gettext_lazy("Western European, Mac (mac_roman)"),
    "cp1250": gettext_lazy("Central European (cp1250)"),
    "cp1257": gettext_lazy("Baltic (cp1257)"),
    "cp1251": gettext_lazy("Cyrillic (cp1251)"),
    "cp1253": gettext_lazy("Greek (cp1253)"),
    "cp1254": gettext_lazy("Turkish (cp1254)"),
    "cp1255": gettext_lazy("Hebrew (cp1255)"),
    "cp1256": gettext_lazy("Arabic (cp1256)"),
    "cp874": gettext_lazy("Thai (cp874)"),
    "cp1258": gettext_lazy("Vietnamese (cp1258)"),
    "cp932": gettext_lazy("Japanese (cp932)"),
    "cp949": gettext_lazy("Korean (cp949)"),
    "gb18030": gettext_lazy("Chinese, simplified (gb18030)"),
    "cp950": gettext_lazy("Chinese, traditional (cp950)"),
}
KEY_STYLES = {
    "answer_letter": gettext_lazy("The option's letter"),
    "answer_number": gettext_lazy("The option's number, from 1"),
    "answer_from_0": gettext_lazy("The option's number, from 0"),
    "answer_text": gettext_lazy("The option's text"),
}
FIELDS = {
    "text": gettext_lazy("Question"),
    "answer": gettext_lazy("Right answer"),
    "item": gettext_lazy("Id"),
    "kind": gettext_lazy("Kind of question"),
    "topic": gettext_lazy("Topic"),
    "difficulty": gettext_lazy("Difficulty"),
    "feedback": gettext_lazy("Feedback"),
    "passage": gettext_lazy("Passage"),
    "image": gettext_lazy("Picture"),
    "audio": gettext_lazy("Sound"),
    "alt": gettext_lazy("Description of the picture"),
}
NO_COLUMN = "="


class ReadingForm(forms.Form):
    """It offers only what this file has."""

    FIRST = "text", "answer"

    def __init__(self, upload: Upload, data: Any = None) -> None:
        super().__init__(data, initial=upload.chosen)
        layout, automatic = upload.layout, _("Automatic")
        self._found = layout.found
        if not layout.workbook:
            self._add("encoding", _("Encoding"), {"": automatic, **ENCODINGS})
        if layout.sheets:
            self._add("sheet", _("Sheet"), {"": _("Every sheet of questions")} | {name: name for name in layout.sheets})
        if not layout.header:
            return
        columns = {name: name[:60] for name in layout.header}
        for field, label in FIELDS.items():
            usual = _("Automatic: %s") % layout.found[field] if field in layout.found else automatic
            self._add(field, label, {"": usual, NO_COLUMN: _("No column"), **columns})
            if field == "answer":
                self._add("style", _("Right answers are written as"), {"": automatic, **KEY_STYLES})
        self.fields["options"] = forms.MultipleChoiceField(
            label=_("Columns that hold the options"),
            help_text=_("Tick none if they have usual names, such as A, B, C."),
            choices=list(columns.items()),
            required=False,
            widget=forms.CheckboxSelectMultiple,
        )

    def _add(self, name: str, label: Any, choices: dict[str, Any]) -> None:
        self.fields[name] = forms.ChoiceField(label=label, choices=list(choices.items()), required=False)

    def clean_options(self) -> list[str]:
        if len(chosen := self.cleaned_data["options"]) > len(ascii_uppercase):
            raise forms.ValidationError(_("Tick 26 columns at most."))
        return list(chosen)

    def reader_options(self) -> dict[str, str]:
        chosen = self.cleaned_data
        mapped = {field: chosen[field] for field in FIELDS if chosen.get(field)}
        mapped |= dict(zip(ascii_uppercase, chosen.get("options", ()), strict=False))
        if chosen.get("style") and (column := mapped.pop("answer", self._found.get("answer"))):
            mapped[chosen["style"]] = column
        # An equals sign would start another pair. A column is found by its letters alone too, and none by none.
        pairs = ", ".join(f"{field}={plain_name(name) if '=' in name else name}" for field, name in mapped.items())
        options = {"encoding": chosen.get("encoding"), "sheet": chosen.get("sheet"), "column": pairs}
        return {name: value for name, value in options.items() if value}


def for_pages(message: str) -> str:
    """A reader's message, with this form in place of the command line's options."""
    cures = {
        r"give --column(?: (?:or )?'\w+=[^']*')+": _("choose its column under “How the file is read”"),
        "give --encoding": _("choose the encoding under “How the file is read”"),
        "put it beside the bank's file or in one zip with it": _("upload it in one zip with the questions"),
        "give another, or leave --encoding out": _("choose another"),
        "--column can map them": _("you can choose them under “How the file is read”"),
    }
    for said, cure in cures.items():
        if found := re.search(said, message, re.IGNORECASE):
            start = cure[0] if found[0][0].islower() else cure[0].upper()
            message = message.replace(found[0], start + cure[1:])
    return message
