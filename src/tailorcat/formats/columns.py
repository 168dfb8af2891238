"""Which column of a bank's table holds what."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_lowercase

from tailorcat.errors import UserError, listed, suggestion
from tailorcat.formats.table import Table, plain_name

ID_NAMES = "item itemid id questionid qid identifier itemname itemcode"
KEY_NAMES = "correctanswer correctanswers correctoption correctchoice rightanswer answerkey key correct answer answers"

# Each field's usual names, as plain_name gives them. Where a file has several, the earliest here wins.
_SHARED = {
    "item": ID_NAMES,
    "title": "name label code questionname title questiontitle questionnumber questionno number no nr fragentitel",
    "topic": "topic category group content contentarea domain subject section skill strand themenblock thema",
    "enemies": "enemies enemy enemyitems",
    "use": "use",
    "in_reference": "inreference",
    "difficulty": "difficulty difficultylevel level cefr cefrlevel schwierigkeit",
    "irt_a": "irta",
    "irt_b": "irtb",
    "irt_c": "irtc",
    "irt_d": "irtd",
    "irt_scale": "irtscale",
    "irt_se_a": "irtsea",
    "irt_se_b": "irtseb",
    "irt_se_c": "irtsec",
    "answer_count": "answercount",
    "evidence": "evidence",
    "slope": "irtslope",
    "intercept": "irtintercept",
    "stratum": "stratum strata",
    "position": "position",
    "p_value": "pvalue facility proportioncorrect p",
    "item_total": "itemtotal itemtotalcorrelation pointbiserial biserial rpbis rit",
    "local_discrimination": "localdiscrimination",
    "steps_down": "stepsdown",
}
_QUESTIONS = _SHARED | {
    "text": "text questiontext itemtext stem questionstem question prompt questions frage hauptfrage pregunta",
    "answer": KEY_NAMES + " acceptedanswers solution lösung richtig wahr antwort respuesta réponse",
    "answer_letter": "answerletter",
    "answer_number": "answernumber",
    "answer_from_0": "answerfrom0",
    "answer_text": "answertext",
    "options": "options choices",
    "kind": "kind questiontype itemtype qtype type",
    "feedback": "feedback generalfeedback explanation rationale",
    "passage": "passage stimulus readingpassage",
    "image": "image picture img figure imagefile questionimage",
    "audio": "audio sound audiofile",
    "alt": "alt alttext imagealt imagedescription",
    "markup": "markup",
    "shuffle": "shuffle shuffleanswers shuffleoptions",
    "pinned": "pinned",
    "case_sensitive": "casesensitive usecase",
    "wildcards": "wildcards",
    "tolerance": "tolerance",
    "units": "units unit",
}
_PARAMETERS = _SHARED | {
    "irt_a": "irta a itemsa discrimination dscrmn",
    "irt_b": "irtb b itemsb dffclt",
    "irt_c": "irtc c g itemsg guessing guess gussng lowerasymptote",
    "irt_d": "irtd u itemsu upperasymptote upper",
    "slope": "irtslope a1 itemsa1 slope",
    "intercept": "irtintercept itemsd intercept",
    "d": "d",  # An upper asymptote, an intercept or the metric: parameters.py decides.
    "D": "",
}
_OTHER_FIELDS = {"a": "irt_a", "b": "irt_b", "c": "irt_c", "d": "irt_d", "id": "item", "key": "answer"}
_SERIES = re.compile(
    r"(option|opt|choice|answeroption|answerchoice|answer|alternative|response|aussage|antwort|opción|"
    r"correct|correctanswer|accepted|distractor|incorrect|incorrectanswer|wrong|wronganswer|feedback|)([a-z]|\d{1,2})"
)
_KNOWN = {name for names in (*_QUESTIONS.values(), *_PARAMETERS.values()) for name in names.split()}

Mapped = dict[str, str]
"""The `column` option: for each field, or each option's letter, the name of its column. Empty means no column."""


@dataclass(frozen=True)
class Columns:
    """Places in a row."""

    header: Sequence[str]
    fields: dict[str, int]
    options: Sequence[int] = ()
    accepted: Sequence[int] = ()
    """Further right answers, as in Correct1, Correct2."""
    distractors: Sequence[int] = ()
    """Wrong options, in a file whose answer column holds the right one."""
    feedback: Sequence[int] = ()
    """One for each option."""

    def unused(self) -> list[int]:
        used = {*self.fields.values(), *self.options, *self.accepted, *self.distractors, *self.feedback}
        return [place for place in range(len(self.header)) if place not in used]


def parse_mapping(text: str | None) -> Mapped:
    """Read `text=Question, answer=Key, A=First choice`. A comma separates only where a `field=` follows."""
    mapped = {}
    for part in filter(str.strip, re.split(r"[,;](?=\s*\w+\s*=)", text or "")):
        field, equals, column = (piece.strip() for piece in part.partition("="))
        if not equals:
            raise UserError(f"--column must look like 'text=Question, answer=Key', not '{text}'.")
        if not re.fullmatch("[A-Z]", field):
            field = _OTHER_FIELDS.get(field.lower(), field.lower())
            if field not in _QUESTIONS:
                raise UserError(f"--column cannot map '{field}'. {suggestion(field, _QUESTIONS)}")
        mapped[field] = column
    return mapped


def count_known(cells: Sequence[str], mapped: Mapped) -> int:
    """Options and keys are often letters, or "no". So letters count only in company, and as one name between them."""
    names = {plain_name(cell) for cell in cells if len(cell) < 100}
    given = names & {plain_name(column) for column in mapped.values() if column}
    words = {name for name in given | (names & _KNOWN) if len(name) > 1}
    letters = (given | (names & _KNOWN)) - words
    if words <= {"no"} and len(letters) < 2 and not given:
        return 0
    return len(words) + bool(letters)


def find_columns(table: Table, mapped: Mapped) -> Columns:
    """Columns by the mapping, and the rest by their usual names."""
    fields = {field: _mapped_place(table, column) for field, column in mapped.items() if column}
    free = {place: plain_name(name) for place, name in enumerate(table.header) if place not in fields.values()}
    named_text = "text" not in mapped and not set(free.values()).isdisjoint(_QUESTIONS["text"].split())
    questions = "text" in fields or named_text
    if not questions:  # The one name whose case matters.
        free |= {place: "D" for place in free if table.header[place] == "D"}
    for field, names in (_QUESTIONS if questions else _PARAMETERS).items():
        name = next((name for name in names.split() or [field] if name in free.values()), None)
        if name and field not in mapped:
            fields[field] = _only(table, [place for place in free if free[place] == name])
            del free[fields[field]]
    if "item" not in fields and "item" not in mapped and free.get(0) in ("", "unnamed0"):
        fields["title"] = 0  # Row names, as R and pandas write them.
    if not questions:
        return Columns(table.header, fields)
    lettered = [fields.pop(letter) for letter in sorted(fields) if len(letter) == 1]
    series = _series(table, free)
    feedback = series.pop("feedback", [])
    accepted = [place for prefix in series if prefix.startswith(("correct", "accepted")) for place in series[prefix]]
    wrong = [place for prefix in series if prefix.startswith(("dis", "incorrect", "wrong")) for place in series[prefix]]
    options = [places for _, places in sorted(series.items(), reverse=True) if places[0] not in accepted + wrong]
    chosen = lettered or (options[0] if options else [])
    return Columns(table.header, fields, chosen, accepted, wrong, feedback[: len(chosen)])


def _mapped_place(table: Table, column: str) -> int:
    places = [place for place, name in enumerate(table.header) if name == column]
    places = places or [place for place, name in enumerate(table.header) if plain_name(name) == plain_name(column)]
    if not places:
        raise UserError(f"{table.name} has no column '{column}'. {suggestion(column, filter(None, table.header))}")
    return _only(table, places)


def _only(table: Table, places: Sequence[int]) -> int:
    if len(places) > 1:
        names = listed(table.header[place] for place in places)
        raise UserError(f"{table.name} has columns of the same name ({names}). Rename or remove all but one.")
    return places[0]


def _series(table: Table, free: dict[int, str]) -> dict[str, list[int]]:
    """Runs of columns such as A, B, C or Choice 1, Choice 2, by their prefix, each in its own order."""
    numbered: dict[str, dict[int, list[int]]] = {}
    for place, name in free.items():
        if found := _SERIES.fullmatch(name):
            number = int(found[2]) if found[2].isdigit() else ascii_lowercase.index(found[2]) + 1
            numbered.setdefault(found[1], {}).setdefault(number, []).append(place)
    series: dict[str, list[int]] = {}
    for prefix, places in numbered.items():
        number = 0 if 0 in places else 1
        while number in places:
            series.setdefault(prefix, []).append(_only(table, places[number]))
            number += 1
    return series
