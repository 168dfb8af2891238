"""The form that makes a test."""

import uuid
from collections import Counter
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, unquote

from django import forms
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from tailorcat.methods.base import USUAL_LENGTH
from tailorcat.server.author.giving import method_fields
from tailorcat.server.author.giving.fields import ListField, TimesForm, roster_field
from tailorcat.server.author.giving.method_fields import PREFIX, SettingField, as_typed
from tailorcat.server.author.giving.pasted import read_levels
from tailorcat.server.models import QuestionBank, Test
from tailorcat.server.services import banks, publishing

SHARE = "share:"
MOST_TOPICS = 100
"""With more, the shares are typed in one box under Advanced, as on the command line."""
MODES = [
    (Test.Mode.EXAM, _("Exam: no right answers are shown")),
    (Test.Mode.PRACTICE, _("Practice: feedback after each question")),
]
STORED = "mode", "access", "shows", "minutes", "opens_at", "closes_at", "zone", "levels"


@dataclass(frozen=True)
class Fold:
    """Fields that are folded away until they hold something, so that nothing typed or refused is out of sight."""

    fields: list[forms.BoundField]
    methods: tuple[str, ...] = ()

    @property
    def open(self) -> bool:
        return any(each.errors or (each.value() and each.name not in ("zone", "shows")) for each in self.fields)


class PublishForm(TimesForm):
    ticket = forms.UUIDField(widget=forms.HiddenInput, initial=uuid.uuid4)
    title = forms.CharField(label=_("Title"), max_length=200)
    length = forms.IntegerField(label=_("Questions for each person"), min_value=1, required=False)
    class_size = forms.IntegerField(
        label=_("People you expect"), min_value=1, required=False, help_text=_("Empty: the roster, or else 30.")
    )
    mode = forms.ChoiceField(label=_("Kind of test"), choices=MODES, initial="exam", widget=forms.RadioSelect)
    access = forms.ChoiceField(
        label=_("Who can take it"), choices=Test.Access.choices, initial="open", widget=forms.RadioSelect
    )
    roster = roster_field(required=False)
    minutes = forms.FloatField(
        label=_("Time limit in minutes"), help_text=_("For the whole test. Empty: no limit."), required=False
    )
    levels = ListField(
        read_levels,
        4,
        label=_("Levels"),
        help_text=_("One a line, with the percent where it starts, like “Pass, 50”. The lowest starts at 0."),
        required=False,
    )
    shows = forms.ChoiceField(
        label=_("What examinees see at the end"),
        choices=Test.Shows.choices,
        initial="percent",
        widget=forms.RadioSelect,
    )

    def __init__(self, bank: QuestionBank, data: Any = None, like: Test | None = None) -> None:
        self.bank = bank
        topics = Counter(item.get("topic", "") for item in banks.in_use(bank).values_list("data", flat=True))
        count = topics.total()
        usual = {"title": bank.name, "length": min(count, USUAL_LENGTH) or None}
        super().__init__(data, initial=usual | (_as_before(like) if like else {}))
        self.fields["length"].help_text = (
            ngettext("The bank has %d question.", "Chosen for them, one by one, from the bank’s %d.", count) % count
        )
        del topics[""]
        self._by_topic = len(topics) <= MOST_TOPICS
        if self._by_topic:
            self._add_shares(topics)
        for group in method_fields.groups().values():
            self.fields |= {PREFIX + each.name: SettingField(each) for each in group}
        if self._by_topic:
            del self.fields[PREFIX + "topics"]
        if like is None and not self.is_bound:
            self.fields["zone"].widget.attrs["data-preset"] = True

    def _add_shares(self, topics: Counter[str]) -> None:
        # A topic that was given a share stays on the form though its questions are gone, so that it is refused.
        given = self.data if self.is_bound else self.initial
        named = {unquote(key.removeprefix(SHARE)) for key in given if key.startswith(SHARE) and given[key]}
        for topic in sorted(topics.keys() | named):
            stock = ngettext("%d question", "%d questions", topics[topic]) % topics[topic]
            self.fields[_share(topic)] = forms.FloatField(label=topic, help_text=stock, min_value=0, required=False)

    def folds(self) -> dict[str, Fold]:
        names = {
            "roster": ["roster"],
            "shares": [name for name in self.fields if name.startswith(SHARE)],
            "times": ["minutes", "opens_at", "closes_at", "zone"],
            "levels": ["levels", "shows"],
            "advanced": [name for name in self.fields if name.startswith(PREFIX)],
        }
        return {fold: Fold([self[name] for name in each]) for fold, each in names.items()}

    def method_folds(self) -> list[Fold]:
        return [
            Fold([self[PREFIX + each.name] for each in group if PREFIX + each.name in self.fields], methods)
            for methods, group in method_fields.groups().items()
        ]

    def clean(self) -> None:
        if self.cleaned_data.get("roster") and self.cleaned_data.get("access") == Test.Access.OPEN:
            message = gettext("You gave names, but anyone with the link could join. Choose a roster, or clear them.")
            self.add_error("access", message)

    def sizes(self) -> tuple[int, int]:
        """The length and the class size, as far as the form gives them."""
        given = self.cleaned_data if self.is_bound else self.initial
        return given.get("length") or USUAL_LENGTH, given.get("class_size") or len(given.get("roster", ())) or 30

    def ticket_number(self) -> uuid.UUID:
        """The same when this form is sent twice, and another if it is changed and sent again."""
        typed = [self.data.get(name, "") for name in self.fields]
        return uuid.uuid5(self.cleaned_data["ticket"], ascii((self.bank.pk, typed)))

    def publish(self) -> Test:
        """Every setting typed is passed on, so that the plan refuses one that belongs to another method."""
        given = {name: value for name, value in self.cleaned_data.items() if value is not None}
        options = {name.removeprefix(PREFIX): value for name, value in given.items() if name.startswith(PREFIX)}
        if shares := {str(self.fields[name].label): value for name, value in given.items() if name.startswith(SHARE)}:
            options["topics"] = shares
        return publishing.publish(
            self.bank,
            given["title"],
            options | {"length": given.get("length")},
            roster=given["roster"],
            ticket=self.ticket_number(),
            **{name: self.cleaned_data[name] for name in STORED},
        )


def _share(topic: str) -> str:
    return SHARE + quote(topic, safe="")


def _as_before(test: Test) -> dict[str, Any]:
    """All of a test that holds for another class: not its people, its dates or its seed."""
    return {
        "title": test.title,
        "length": test.options["length"],
        "mode": Test.Mode.EXAM if test.mode == Test.Mode.SIMULATED else test.mode,
        "access": test.access,
        "shows": test.shows,
        "minutes": as_typed(test.minutes),
        "zone": test.zone,
        "levels": "\n".join(f"{_quoted(name)}, {as_typed(cut)}" for name, cut in test.levels),
        **{_share(topic): as_typed(share) for topic, share in (test.options.get("topics") or {}).items()},
        **{PREFIX + name: typed for name, typed in method_fields.changed(test.options).items()},
    }


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""')) if set(name) & set(',;"') else name
