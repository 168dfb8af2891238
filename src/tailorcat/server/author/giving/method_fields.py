"""Form fields made from the settings classes, so that each option is declared once."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from tailorcat.errors import UserError
from tailorcat.methods.plan import METHODS, Design
from tailorcat.settings import Declared, declared

PREFIX = "set_"
ELSEWHERE = "length", "levels", "arrival"
"""The short form has the length and the levels, and on a server people arrive at their own pace."""
LABELS = {
    "cut": gettext_noop("Pass mark"),
    "min_length": gettext_noop("Minimum length"),
    "target_se": gettext_noop("Target standard error"),
    "randomesque": gettext_noop("Best items to draw from"),
    "max_exposure": gettext_noop("Maximum exposure"),
    "ability_sd": gettext_noop("Ability standard deviation"),
    "min_discrimination": gettext_noop("Minimum discrimination"),
    "local_after": gettext_noop("Local discrimination after"),
    "p_zero": gettext_noop("Chance of no match"),
}
"""Where a setting's name would not do as words."""


class SettingField(forms.CharField):
    """Empty means the default. The setting converts and checks whatever else is typed."""

    def __init__(self, setting: Declared) -> None:
        self.setting = setting
        choices = ("yes", "no") if setting.kind is bool else setting.choices
        default = _("drawn at random") if setting.name == "seed" else as_typed(setting.default)
        words = setting.help
        widget: forms.Widget = forms.TextInput()
        if choices:
            usual = ("", _("%s (the default)") % default if default else _("The default"))
            others = ((each, each) for each in choices if each != default)
            widget = forms.Select({"data-default": default}, [usual, *others])
        elif default:
            words += " " + _("Default: %s.") % default
        super().__init__(label=label_of(setting.name), help_text=words, required=False, widget=widget, max_length=5000)

    def clean(self, value: Any) -> object:
        typed = super().clean(value)
        try:
            return self.setting.convert(typed) if typed else None
        except UserError as error:
            raise forms.ValidationError(str(error)) from None


def label_of(name: str) -> str:
    return _(LABELS[name]) if name in LABELS else name.replace("_", " ").capitalize()


def groups() -> dict[tuple[str, ...], list[Declared]]:
    """Every setting, under the methods that have it. Those of every test come first, under no method."""
    found: dict[tuple[str, ...], list[Declared]] = {
        (): [each for name, each in declared(Design).items() if name not in ELSEWHERE]
    }
    for name, each in {name: each for kind in METHODS.values() for name, each in declared(kind).items()}.items():
        if name not in declared(Design):
            owners = tuple(method for method, kind in METHODS.items() if name in declared(kind))
            found.setdefault(owners, []).append(each)
    return found


def changed(options: Mapping[str, Any]) -> dict[str, str]:
    """As they would be typed, those of a test's settings that are not the default."""
    settings = (each for group in groups().values() for each in group if each.name != "seed")
    return {
        each.name: as_typed(options[each.name])
        for each in settings
        if options.get(each.name, each.default) != each.default
    }


def as_typed(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Mapping):
        return ", ".join(f"{name}={as_typed(share)}" for name, share in value.items())
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else str(value)
