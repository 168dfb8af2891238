"""The parts of the publishing form that a published test's pages use again."""

from collections.abc import Callable
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tailorcat.errors import UserError
from tailorcat.server.author.giving.pasted import read_roster


@cache
def zones() -> dict[str, str]:
    names = sorted(name for name in available_timezones() if "/" in name)
    return {name: name.replace("_", " ") for name in ("UTC", *names)}


class ListField(forms.CharField):
    """A box of lines, which `read` turns into a list."""

    def __init__(self, read: Callable[[str], list[Any]], rows: int, **more: Any) -> None:
        self.read = read
        super().__init__(widget=forms.Textarea({"rows": rows, "spellcheck": "false"}), strip=False, **more)

    def clean(self, value: Any) -> list[Any]:
        try:
            return self.read(super().clean(value))
        except UserError as error:
            raise forms.ValidationError(str(error)) from None


def roster_field(*, required: bool) -> ListField:
    words = _(
        "One person a line; you can paste from a spreadsheet. After a name you may put extra time in percent, and "
        "then a prior (a number for where they should start), like “Surname, Name, 25”."
    )
    return ListField(read_roster, 6, label=_("Names"), help_text=words, required=required)


def _moment(label: Any, words: Any) -> forms.DateTimeField:
    widget = forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M")
    return forms.DateTimeField(label=label, help_text=words, required=False, widget=widget, validators=[_in_reach])


def _in_reach(moment: Any) -> None:
    # A year near 1 or 9999 overflows when it is moved to another zone.
    if not 2000 <= moment.year <= 2999:
        raise forms.ValidationError(_("Give a year from 2000 to 2999."))


class TimesForm(forms.Form):
    opens_at = _moment(_("Opens"), _("Empty: at once."))
    closes_at = _moment(_("Closes"), _("Empty: when you close it."))
    zone = forms.ChoiceField(
        label=_("Time zone"),
        help_text=_("Times are typed and shown in this zone."),
        choices=lambda: list(zones().items()),
        initial="UTC",
    )

    def full_clean(self) -> None:
        """Read the times in the zone that was sent with them."""
        zone = self.data.get("zone", "")
        with timezone.override(zone if zone in zones() else "UTC"):
            super().full_clean()
