"""The form that makes a test."""

import uuid
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast
from urllib.parse import quote, unquote

from django import forms
from django.utils.formats import date_format
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from tailorcat.methods.base import USUAL_LENGTH
from tailorcat.methods.plan import METHODS, Design
from tailorcat.server.author.giving import method_fields
from tailorcat.server.author.giving.fields import ListField, TimesForm, roster_field
from tailorcat.server.author.giving.method_fields import PREFIX, SettingField, as_typed
from tailorcat.server.author.giving.pasted import levels_text, read_levels
from tailorcat.server.models import QuestionBank, Test
from tailorcat.server.services import banks, exposure, publishing, references
from tailorcat.settings import declared

SHARE = "share:"
MOST_TOPICS = 100
"""With more, the shares are typed in one box under Advanced, as on the command line."""
MODES = [
    (Test.Mode.EXAM, _("Exam: no right answers are shown")),
    (Test.Mode.PRACTICE, _("Practice: feedback after each question")),
]
RESULTS = [
    ("no", _("Improve until the test closes, as everyone’s answers show how hard each question is")),
    ("yes", _("Are final on finishing, and depend on nobody else")),
]
IN_PLAIN_WORDS = "frozen", "stop_at_level"
"""Settings that have a field of their own in the short form."""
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
    frozen = forms.ChoiceField(
        label=_("Results"), choices=RESULTS, initial="no", required=False, widget=forms.RadioSelect
    )
    new_reference = forms.BooleanField(
        label=_("Start a new reference set, of the questions in use now"),
        help_text=_("Results will then not be comparable with those of earlier tests, and cuts must be set again."),
        required=False,
    )
    uncapped = forms.BooleanField(
        label=_("Do not cap exposure"),
        help_text=_(
            "People talk. So in an exam that is open for more than a day, no question goes to more than about 50% of "
            "them, if the bank has over twice the questions that each is asked."
        ),
        required=False,
    )
    stop_at_level = forms.BooleanField(
        label=_("Stop as soon as the level is decided"),
        help_text=_("People far from any cut get fewer questions."),
        required=False,
    )
    placed_in = forms.TypedChoiceField(label=_("The test that they sat"), coerce=int, required=False)
    placed = forms.CharField(
        label=_("People of known level"),
        help_text=_("One a line: the name as in that test, then the level, like “Surname, Name, B1”."),
        widget=forms.Textarea({"rows": 4, "spellcheck": "false"}),
        strip=False,
        required=False,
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
        self.reference = references.present(bank)
        topics = Counter(banks.column(banks.in_use(bank).filter(pilot=False), "topic"))
        self.stock = count = topics.total()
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
        for name in IN_PLAIN_WORDS:
            del self.fields[PREFIX + name]
        comparable = bank.tests.filter(mode=Test.Mode.EXAM, reference=bank.reference, attempts__preview=False)
        self.sat = {test.pk: test for test in comparable.distinct().order_by("-pk")}
        choices = [(pk, f"{test.title} ({date_format(test.created)})") for pk, test in self.sat.items()]
        cast(forms.ChoiceField, self.fields["placed_in"]).choices = choices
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
            "times": ["minutes", "opens_at", "closes_at", "zone", "uncapped"],
            "levels": ["levels", "stop_at_level", "shows"],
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
        if self.cleaned_data.get("stop_at_level") and self.cleaned_data.get("levels") == []:
            self.add_error("stop_at_level", gettext("Name some levels to decide between, or untick this."))

    @property
    def given(self) -> Mapping[str, Any]:
        """What the form holds, as far as it is valid."""
        return self.cleaned_data if self.is_bound else self.initial

    @property
    def is_frozen(self) -> bool:
        return self.given.get("frozen") == "yes"

    @property
    def starts_anew(self) -> bool:
        return bool(self.given.get("new_reference"))

    def sizes(self) -> tuple[int, int]:
        """The length and the class size."""
        given = self.given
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
        options |= {"frozen": self.is_frozen, "stop_at_level": given["stop_at_level"] or None}
        if given["uncapped"] and "max_exposure" in declared(METHODS[options.get("method", Design.method)]):
            options.setdefault("max_exposure", 1)
        return publishing.publish(
            self.bank,
            given["title"],
            options | {"length": given.get("length")},
            roster=given["roster"],
            new_reference=self.starts_anew,
            ticket=self.ticket_number(),
            **{name: self.cleaned_data[name] for name in STORED},
        )


def _share(topic: str) -> str:
    return SHARE + quote(topic, safe="")


def _as_before(test: Test) -> dict[str, Any]:
    """All of a test that holds for another class: not its people, its dates or its seed."""
    options = exposure.as_chosen(test)
    uncapped = options.get("max_exposure") == 1
    changed = method_fields.changed(options | {"max_exposure": None} if uncapped else options)
    return {
        "title": test.title,
        "length": test.options["length"],
        "mode": Test.Mode.EXAM if test.mode == Test.Mode.SIMULATED else test.mode,
        "access": test.access,
        "shows": test.shows,
        "minutes": as_typed(test.minutes),
        "zone": test.zone,
        "levels": levels_text(test.levels),
        "frozen": as_typed(test.frozen),
        "stop_at_level": options.get("stop_at_level"),
        "uncapped": uncapped,
        **{_share(topic): as_typed(share) for topic, share in (test.options.get("topics") or {}).items()},
        **{PREFIX + name: typed for name, typed in changed.items()},
    }
