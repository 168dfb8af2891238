"""The form that corrects a key, for each kind of question."""

from dataclasses import replace
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from tailorcat.content import Question, Span
from tailorcat.errors import UserError
from tailorcat.formats.check import Faulty
from tailorcat.formats.keys import span_of
from tailorcat.questions.marking import key_text
from tailorcat.questions.render import as_plain
from tailorcat.server.author.giving.fields import ListField


class KeyForm(forms.Form):
    def __init__(self, question: Question, data: Any = None) -> None:
        super().__init__(data)
        self.question = question
        self._spans = {key_text(replace(question, spans=(span,))): span for span in question.spans}
        if question.kind == "numeric":
            words = _("One a line: a number, “9.8 ± 0.1” or “9.7 to 9.9”.")
            self._add_lines(self._read_spans, list(self._spans), words)
        elif question.kind == "short_answer":
            self._add_lines(_lines, list(question.accepted), _("One a line."))
            self.fields["case_sensitive"] = forms.BooleanField(
                label=_("Capital letters matter"), initial=question.case_sensitive, required=False
            )
        else:
            self._add_options()

    def _add_lines(self, read: Any, lines: list[str], words: str) -> None:
        label = _("Answers that count as right")
        self.fields["key"] = ListField(read, 3, label=label, help_text=words, initial="\n".join(lines), required=False)

    def _add_options(self) -> None:
        options, every = list(enumerate(self.question.options)), self.question.kind == "multiple_response"
        self.fields["key"] = forms.TypedMultipleChoiceField(
            label=_("Options that must all be chosen") if every else _("Options that count as right"),
            choices=[(place, as_plain(option.text) or _("Option %d") % (place + 1)) for place, option in options],
            initial=[place for place, option in options if option.correct],
            coerce=int,
            required=False,
            widget=forms.CheckboxSelectMultiple,
        )

    def _read_spans(self, text: str) -> list[Span]:
        spans = []
        for line in _lines(text):
            try:
                # A line left as it was keeps its span, even an open one or one with more digits than are shown.
                span = self._spans.get(line) or span_of(line, "", self.question.units)
            except Faulty as fault:
                raise UserError(f"“{line}”: {fault}") from None
            if span is None:
                raise UserError(_("“%s” is not a number or a range. Write it like 9.8 or 9.7 to 9.9.") % line)
            spans.append(span)
        return spans

    def corrected(self) -> Question:
        question, key = self.question, self.cleaned_data["key"]
        if question.kind == "numeric":
            return replace(question, spans=tuple(key))
        if question.kind == "short_answer":
            return replace(question, accepted=tuple(key), case_sensitive=self.cleaned_data["case_sensitive"])
        options = (replace(option, correct=place in key) for place, option in enumerate(question.options))
        return replace(question, options=tuple(options))


def _lines(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, text.splitlines()))))
