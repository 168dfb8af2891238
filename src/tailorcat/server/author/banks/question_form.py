"""The form for one question. Whatever is left as it was stays exactly so, since a change starts a new item."""

from dataclasses import replace
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from tailorcat import limits
from tailorcat.bank import Item, Remark
from tailorcat.content import Kind, Option, Question, Text
from tailorcat.errors import UserError
from tailorcat.formats import keys
from tailorcat.formats.check import Faulty, checked
from tailorcat.formats.question_rows import true_or_false
from tailorcat.questions.marking import key_text
from tailorcat.server.author.banks import attachments
from tailorcat.server.author.banks.attachments import Attachment
from tailorcat.server.author.banks.receiving import LimitedFile
from tailorcat.server.author.banks.shown import KINDS
from tailorcat.server.models import QuestionBank
from tailorcat.server.services import banks

MARKUPS = {"plain": _("Plain text"), "markdown": "Markdown", "html": "HTML"}
_CHOICE_KINDS = "single_choice", "multiple_response"


class Words(forms.CharField):
    def __init__(self, label: Any, rows: int = 0, help_text: Any = "") -> None:
        widget = forms.Textarea({"rows": rows, "dir": "auto"}) if rows else forms.TextInput({"dir": "auto"})
        super().__init__(label=label, help_text=help_text, required=False, strip=False, widget=widget)

    def to_python(self, value: Any) -> str:
        return _tidy(super().to_python(value) or "")


def _tidy(words: str) -> str:
    """A browser changes line ends. The first line keeps its indent, as it may be a program's."""
    return words.replace("\r\n", "\n").replace("\r", "\n").rstrip().lstrip("\n")


def _switch(label: Any) -> forms.BooleanField:
    return forms.BooleanField(label=label, required=False)


def blank(kind: Kind) -> Question:
    truths = tuple(replace(option, correct=False) for option in true_or_false(True))
    return Question(kind, Text(""), truths if kind == "true_false" else (), shuffle=kind != "true_false")


class QuestionForm(forms.Form):
    """Once valid, it has the `item`, any `new_media`, and `notes` of what will not be shown as meant."""

    ANSWER_FIELDS = "key", "units", "case_sensitive", "wildcards", "kind"

    text = Words(_("Question"), 4, _("Write maths between dollar signs, as in $x^2$."))
    file = LimitedFile(label=_("Add a picture or a sound"), required=False)
    description = Words(_("What it shows"), 0, _("For those who cannot see the picture. Do not give the answer away."))
    topic = Words(_("Topic"), 0, _("Results are also given by topic."))
    difficulty = Words(_("Your guess at its difficulty"), 0, _("Optional: easy, medium or hard, say."))
    passage = Words(_("Passage"), 4, _("Questions with the same passage are asked together, beside it."))
    feedback = Words(_("Feedback"), 2, _("Shown after the answer, in practice only."))
    markup = forms.ChoiceField(label=_("Texts are written in"), choices=list(MARKUPS.items()))

    def __init__(
        self, bank: QuestionBank, position: int, item: Item, question: Question, data: Any = None, files: Any = None
    ) -> None:
        super().__init__(data, files)
        self.bank, self.position, self.item, self.question = bank, position, item, question
        self.new_media: dict[str, bytes] = {}
        self.notes: tuple[Remark, ...] = ()
        self._stem, self._attached = attachments.parted(question.text)
        self.initial = {"topic": item.topic, "difficulty": item.difficulty, "markup": self._stem.markup}
        for name, text in ("text", self._stem), ("passage", question.passage), ("feedback", question.feedback):
            self._add_text(name, self.fields[name], text)
        for n, each in enumerate(self._attached):
            self._add(f"description{n}", Words(_("Description of %s") % each.name), each.description)
            self._add(f"remove{n}", _switch(_("Remove %s") % each.name), False)
        self.rows = 0
        if question.kind in ("short_answer", "numeric"):
            self._add_typed()
        else:
            self._add_options()

    def _add(self, name: str, field: forms.Field, initial: object) -> None:
        self.fields[name], self.initial[name] = field, initial

    def _add_text(self, name: str, field: forms.Field, text: Text | None) -> None:
        if text and text.markup != self._stem.markup:
            field.help_text = _("Written in %s.") % MARKUPS[text.markup]
        self._add(name, field, text.source if text else "")

    def _add_typed(self) -> None:
        question, label = self.question, _("Answers that count as right")
        self._spans = {key_text(replace(question, spans=(span,), units=())): span for span in question.spans}
        if question.kind == "numeric":
            self._add(
                "key", Words(label, 2, _("One a line, like 9.8 or 9.8 ± 0.1 or 9.7 to 9.9.")), "\n".join(self._spans)
            )
            units = "; ".join(u.name if u.multiplier == 1 else f"{u.name}={u.multiplier:.15g}" for u in question.units)
            self._add("units", Words(_("Units"), 0, _("Optional. “m; cm=100” accepts both 2 m and 200 cm.")), units)
        else:
            self._add("key", Words(label, 3, _("One a line.")), "\n".join(question.accepted))
            self._add("case_sensitive", _switch(_("Capital letters matter")), question.case_sensitive)
            self._add("wildcards", _switch(_("A * in an answer stands for any characters")), question.wildcards)

    def _add_options(self) -> None:
        question, self.rows = self.question, len(self.question.options)
        if question.kind in _CHOICE_KINDS:
            posted = sum(name.startswith("option") for name in self.data)
            self.rows = min(max(self.rows + 1, 4, posted + 2 * ("more" in self.data)), limits.OPTIONS.most)
            kinds = [(kind, KINDS[kind]) for kind in _CHOICE_KINDS]
            self._add("kind", forms.ChoiceField(label=_("Examinees are told to"), choices=kinds), question.kind)
        self._add("shuffle", _switch(_("Shuffle the options")), question.shuffle)
        for n, option in enumerate(self._old_options()):
            self._add_text(
                f"option{n}", Words(_("Option %d") % (n + 1), 1), option.text if option.text.source else None
            )
            self._add(f"right{n}", _switch(_("Option %d is right") % (n + 1)), option.correct)
            self._add_text(f"feedback{n}", Words(_("Feedback on option %d") % (n + 1), 1), option.feedback)
            self._add(f"pinned{n}", _switch(_("Option %d keeps its place") % (n + 1)), option.pinned)

    def _old_options(self) -> list[Option]:
        return [*self.question.options, *[Option(Text(""))] * (self.rows - len(self.question.options))]

    def option_rows(self) -> list[dict[str, forms.BoundField]]:
        return [
            {name: self[f"{name}{n}"] for name in ("option", "right", "feedback", "pinned")} for n in range(self.rows)
        ]

    def attached_rows(self) -> list[tuple[forms.BoundField, forms.BoundField]]:
        return [(self[f"description{n}"], self[f"remove{n}"]) for n in range(len(self._attached))]

    def clean_file(self) -> str:
        if not (file := self.cleaned_data["file"]):
            return ""
        name, data = attachments.received(file.name, file.read())
        self.new_media[name] = data
        return name

    def clean(self) -> None:
        if self.errors:
            return
        try:
            question = self._question()
            held = dict.fromkeys(banks.media_of(self.bank).values_list("name", flat=True), b"")
            found = checked("", [("", Item("", question))], media=held | self.new_media)
        except (Faulty, UserError) as fault:
            raise ValidationError(str(fault)) from None
        if found.skipped:
            raise ValidationError(found.skipped[0].reason)
        self.notes = found.notes
        item = replace(self.item, question=question)
        if [each.text for each in question.options] != [each.text for each in self.question.options]:
            item = replace(item, steps_down=())
        if self._changed("topic"):
            item = replace(item, topic=self.cleaned_data["topic"].strip())
        if self._changed("difficulty"):
            label = self.cleaned_data["difficulty"].strip()
            levels, unused = banks.levels_in(self.bank, [label], but=self.position)
            if label in unused:
                raise ValidationError({"difficulty": unused[label]})
            item = replace(item, difficulty=label, level=levels.get(label))
        self.item = item

    def _changed(self, name: str) -> bool:
        return bool(self.cleaned_data[name] != _tidy(self.initial[name]))

    def _text(self, name: str, old: Text | None) -> Text | None:
        """Each text keeps its own markup, until another is chosen for all."""
        source = self.cleaned_data[name]
        if old and old.source and not self._changed("markup"):
            return old if not self._changed(name) else Text(source, old.markup) if source else None
        return Text(source, self.cleaned_data["markup"]) if source else old if old and not old.source else None

    def _question(self) -> Question:
        old, given = self.question, self.cleaned_data
        switches = {name: given[name] for name in ("kind", "shuffle", "case_sensitive", "wildcards") if name in given}
        texts: dict[str, Any] = {name: self._text(name, getattr(old, name)) for name in ("passage", "feedback")}
        question = replace(old, text=self._full_text(), **switches, **texts)
        if self.rows:
            return replace(question, options=self._options())
        if "units" in given and self._changed("units"):
            question = replace(question, units=keys.units_of(given["units"]))
        if not self._changed("key"):
            return question
        lines = tuple(dict.fromkeys(filter(None, map(str.strip, given["key"].split("\n")))))
        limits.OPTIONS.check(len(lines), str(_("This question")))
        if old.kind == "short_answer":
            return replace(question, accepted=lines)
        spans = [self._spans.get(line) or keys.span_of(line, "", question.units) for line in lines]
        if None in spans:
            raise ValidationError({"key": _("“%s” is not a number or a range.") % lines[spans.index(None)]})
        return replace(question, spans=tuple(filter(None, spans)))

    def _full_text(self) -> Text:
        given = self.cleaned_data
        attached = [
            replace(each, description=given[f"description{n}"]) if self._changed(f"description{n}") else each
            for n, each in enumerate(self._attached)
            if not given[f"remove{n}"]
        ]
        if given["file"]:
            attached.append(Attachment(given["file"], given["description"]))
            if not (given["description"] or attached[-1].is_sound):
                raise ValidationError({"description": _("Say what the picture shows.")})
        stem = self._text("text", self._stem) or Text("")
        same = (stem, attached) == (self._stem, self._attached)
        return self.question.text if same else attachments.joined(stem, attached)

    def _options(self) -> tuple[Option, ...]:
        given, options = self.cleaned_data, []
        for n, old in enumerate(self._old_options()):
            if (text := self._text(f"option{n}", old.text)) and text.source:
                feedback = self._text(f"feedback{n}", old.feedback)
                options.append(Option(text, given[f"right{n}"], feedback, given[f"pinned{n}"]))
            elif given[f"right{n}"]:
                raise ValidationError({f"option{n}": _("This option is ticked as right, but it is empty.")})
        right, before = (sum(each.correct for each in some) for some in (options, self.question.options))
        # Several keys, any of which counts, come from a file or a correction. Typed here, they are a slip.
        if (
            given.get("kind") != "multiple_response"
            and right > 1
            and (before < 2 or self.question.kind != given.get("kind", "true_false"))
        ):
            raise ValidationError(_("Examinees choose one option here, so tick only one as right."))
        return tuple(options)
