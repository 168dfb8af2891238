"""Questions from the rows of a table."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from html import escape
from typing import get_args
from urllib.parse import quote

from tailorcat.content import Kind, Markup, Option, Question, Text
from tailorcat.errors import UserError, listed
from tailorcat.formats import keys
from tailorcat.formats.check import Faulty
from tailorcat.formats.columns import Columns
from tailorcat.formats.table import Row, plain_name
from tailorcat.questions.references import is_remote
from tailorcat.questions.tree import unsanitised_html

_KIND_NAMES: dict[Kind | None, str] = {
    None: "mc mcq multiplechoice multichoice choice",  # Used for one key and for several, so the key decides.
    "single_choice": "singlechoice single singleanswer singleselect sc radio",
    "multiple_response": "multipleresponse multipleanswer multipleanswers multipleselect multiselect mr ma checkbox",
    "true_false": "truefalse trueorfalse tf boolean",
    "short_answer": "shortanswer short sa text fillintheblank fillintheblanks fillin fib",
    "numeric": "numeric numerical number num",
}
_KINDS = {name: kind for kind, names in _KIND_NAMES.items() for name in names.split()}
_MARKUPS: dict[str, Markup] = {"": "plain", "text": "plain", "md": "markdown"}
_MARKUPS |= {markup: markup for markup in get_args(Markup)}
NO_QUESTION = "none"
"""The kind of an item that has only an id or parameters, in a table of questions."""


def true_or_false(truth: bool) -> tuple[Option, Option]:
    return Option(Text("True"), truth), Option(Text("False"), not truth)


class QuestionRows:
    """Reads the rows of one table, whose keys are first surveyed for the style that they are written in."""

    def __init__(self, columns: Columns, rows: Sequence[Row], name: str) -> None:
        self._columns = columns
        field = next((field for field in (*keys.STYLES, "answer") if field in columns.fields), None)
        if field is None and not columns.accepted:
            raise UserError(
                f"{name} has no column of right answers among {listed(filter(None, columns.header), 12)}. "
                "Name one 'answer', or give --column 'answer=NAME'."
            )
        self._style = field if field in keys.STYLES else None
        self._key_places = [*([columns.fields[field]] if field else []), *columns.accepted]
        self._readings = {number: self._read_key(cells) for number, cells in rows}
        self._in_use = {self._style} if self._style else keys.styles_in_use(self._readings.values())

    def question(self, number: int, cells: Sequence[str], row: Mapping[str, str]) -> Question | None:
        """`row` holds the cells of the named fields."""
        if row.get("kind", "").lower() == NO_QUESTION and not row["text"]:
            return None
        markup = _MARKUPS.get(row.get("markup", "").lower())
        if markup is None:
            raise Faulty(f"Its markup must be plain, markdown or html, not '{row['markup']}'.")
        stated = _stated_kind(row.get("kind", ""))
        if not row["text"]:
            raise Faulty("It has no question text.")
        if not (answers := self._answers(cells)):
            raise Faulty("It has no key. Give the right answer.")
        text = Text(row["text"], markup)
        typed = stated in ("short_answer", "numeric")
        if not typed and (options := self._options(number, cells, markup, _pinned(row))):
            question = _choice(text, options, stated)
        elif typed or stated == "true_false" or not row.get("kind"):
            question = _without_options(text, answers, stated, row)
        else:
            raise Faulty("It has no options. Put them in columns A, B, ..., or give --column 'A=NAME, B=NAME'.")
        return replace(
            question,
            text=_with_media(text, row),
            feedback=Text(row["feedback"], markup) if row.get("feedback") else None,
            passage=Text(row["passage"], markup) if row.get("passage") else None,
            shuffle=_switch(row, "shuffle", question.kind != "true_false"),
            case_sensitive=_switch(row, "case_sensitive", False),
            wildcards=_switch(row, "wildcards", False),
        )

    def _answers(self, cells: Sequence[str]) -> list[str]:
        return [answer for place in self._key_places if (answer := cells[place].strip())]

    def _option_texts(self, cells: Sequence[str]) -> list[str]:
        if "options" in self._columns.fields and (cell := cells[self._columns.fields["options"]].strip()):
            return keys.alternatives(cell if "|" in cell else re.sub("\n+" if "\n" in cell else ";", "|", cell))
        return [cells[place].strip() for place in self._columns.options]

    def _read_key(self, cells: Sequence[str]) -> keys.Readings:
        options, key = self._option_texts(cells), "|".join(self._answers(cells))
        readings = keys.readings_of(key, options) if key and any(options) else {}
        return {style: places for style, places in readings.items() if self._style in (None, style)}

    def _options(self, number: int, cells: Sequence[str], markup: Markup, pinned: set[int]) -> tuple[Option, ...]:
        texts, answers = self._option_texts(cells), self._answers(cells)
        if any(texts):
            column = self._columns.header[self._key_places[0]]
            right = keys.keyed_places("|".join(answers), self._readings[number], self._in_use, column)
        elif any(wrong := [cells[place].strip() for place in self._columns.distractors]):
            texts, right = answers + wrong, frozenset(range(len(answers)))
        said = (cells[column].strip() for column in self._columns.feedback)
        feedback = {place: Text(text, markup) for place, text in enumerate(said) if text}
        return tuple(
            Option(Text(text, markup), place in right, feedback.get(place), place in pinned)
            for place, text in enumerate(texts)
            if text
        )


def _with_media(text: Text, row: Mapping[str, str]) -> Text:
    """The files of the image and audio columns follow the question's words."""
    image, audio, alt = row.get("image", ""), row.get("audio", ""), escape(row.get("alt", ""))
    if not (image or audio):
        return text
    tags = f'<p><img src="{_url(image)}" alt="{alt}"></p>' if image else ""
    if audio:
        tags += f'<p><audio src="{_url(audio)}" title="{"" if image else alt}"></audio></p>'
    if text.markup == "markdown":
        return Text(f"{text.source}\n\n{tags}", "markdown")
    return Text(unsanitised_html(text) + tags, "html")


def _url(file: str) -> str:
    return escape(file) if is_remote(file) or file.startswith("data:") else quote(file, errors="replace")


def _pinned(row: Mapping[str, str]) -> set[int]:
    cell = row.get("pinned", "")
    if not re.fullmatch(r"([0-9]{1,2}\b[\s,;]*)*", cell):
        raise Faulty(f"Its pinned options must be numbers from 1, such as '4 5', not '{cell}'.")
    return {int(number) - 1 for number in re.findall("[0-9]+", cell)}


def _stated_kind(cell: str) -> Kind | None:
    name = plain_name(cell).removesuffix("question")
    if name and name not in _KINDS:
        raise Faulty(f"Its kind '{cell}' cannot be marked right or wrong here. Use one of {listed(get_args(Kind))}.")
    return _KINDS.get(name)


def _choice(text: Text, options: tuple[Option, ...], stated: Kind | None) -> Question:
    right = sum(option.correct for option in options)
    if stated == "true_false" and (len(options), right) != (2, 1):
        raise Faulty("A true/false question needs two options and one key.")
    truths = len(options) == 2 and {keys.TRUTH.get(option.text.source.lower()) for option in options} == {True, False}
    return Question(
        stated or ("multiple_response" if right > 1 else "true_false" if truths else "single_choice"), text, options
    )


def _without_options(text: Text, answers: Sequence[str], stated: Kind | None, row: Mapping[str, str]) -> Question:
    forms = [form for answer in answers for form in keys.alternatives(answer)]
    word = "|".join(forms).lower()
    if stated == "true_false" or (stated is None and word in keys.TRUTH):
        if word not in keys.YES_OR_NO:
            raise Faulty(f"Its key must be true or false, not '{answers[0]}'.")
        return Question("true_false", text, true_or_false(keys.YES_OR_NO[word]))
    measured = stated == "numeric" or (stated is None and bool(row.get("tolerance")))
    if measured or (stated is None and not re.match(r"0\d", word)):  # 007 is a code, not the number 7.
        units = keys.units_of(row.get("units") or ("%" if measured and re.match(r"[^±+]*%", word) else ""))
        spans = [span for form in forms if (span := keys.span_of(form, row.get("tolerance", ""), units))]
        if len(spans) == len(forms):
            return Question("numeric", text, spans=tuple(spans), units=units)
        if measured:
            raise Faulty(f"Its key '{answers[0]}' is not a number. Write it like 9.8, 9.8 ± 0.1 or 9.7..9.9.")
    return Question("short_answer", text, accepted=tuple(forms))


def _switch(row: Mapping[str, str], field: str, default: bool) -> bool:
    cell = row.get(field, "").lower()
    if cell and cell not in keys.YES_OR_NO:
        raise Faulty(f"Its {field} must be yes or no, not '{row[field]}'.")
    return keys.YES_OR_NO.get(cell, default)
