"""A bank as the table that bank_table.py reads: one row an item."""

import re
from collections.abc import Sequence
from pathlib import Path
from string import ascii_uppercase

from tailorcat.bank import Bank, Item, Remark
from tailorcat.content import Markup, Question, Span, Text
from tailorcat.errors import listed
from tailorcat.formats import keys
from tailorcat.formats.files import write_bytes
from tailorcat.formats.media import save_beside
from tailorcat.formats.question_rows import NO_QUESTION, true_or_false
from tailorcat.formats.table_writing import table_bytes
from tailorcat.questions.numbers import number_text
from tailorcat.questions.tree import unsanitised_html

_LETTERS = ascii_uppercase[:15]  # A column named P is the share who answer rightly.
_RICHEST_FIRST: tuple[Markup, ...] = ("html", "markdown", "plain")
_AFTER_THE_KEY = ("units", "case_sensitive", "wildcards", "shuffle", "pinned", "markup", "passage", "feedback")


def write_bank_table(bank: Bank, path: Path) -> list[Remark]:
    """Columns that no item uses are left out."""
    questions = [item.question for item in bank if item.question]
    most = max((len(question.options) for question in questions), default=0)
    lettered = most <= len(_LETTERS)
    labels = list(_LETTERS[:most]) if lettered else [str(number + 1) for number in range(most)]
    rows = [_item_cells(item) for item in bank]
    header: dict[str, str] = {"item": "item"}
    if questions:
        for row, item in zip(rows, bank, strict=True):
            row |= _question_cells(item.question, labels) if item.question else {"kind": NO_QUESTION}
    used = {name for row in rows for name, cell in row.items() if cell not in (None, "")}
    if used & {"irt_a", "irt_c"}:
        used.add("irt_b")  # Without it, `difficulty` would be read as b.
    if questions:
        header |= {"kind": "kind", "text": "text"}
        header |= {label: label if lettered else f"option_{label}" for label in labels}
        header["answer"] = _key_column(questions, labels) if lettered else "answer_number"
        header |= {name: name for name in _AFTER_THE_KEY if name in used}
        if used & set(remarks := [f"feedback_{label}" for label in labels]):
            header |= {name: name for name in remarks}
    header |= {name: name for name in _item_cells(Item("")) if name in used}
    table = table_bytes(path, list(header.values()), ([row.get(name) for name in header] for row in rows))
    save_beside(path, bank.media)
    write_bytes(path, table)
    return _losses(bank, path.name)


def _item_cells(item: Item) -> dict[str, object]:
    return {
        "item": item.id,
        "topic": item.topic,
        "difficulty": item.difficulty or item.level,
        "enemies": "|".join(item.enemies),
        "use": item.use,
        "in_reference": "yes" if item.in_reference else "",
        **{f"irt_{name}": getattr(item, name) for name in ("a", "b", "c", "d", "se_a", "se_b", "se_c")},
        "answer_count": item.answers,
        "stratum": item.stratum,
        "position": item.position,
        "p_value": item.p_value,
        "item_total": item.item_total,
        "local_discrimination": item.local_discrimination,
        "steps_down": " ".join(map(str, item.steps_down)),
        "evidence": " ".join(repr(float(value)) for value in item.evidence),
    }


def _question_cells(question: Question, labels: Sequence[str]) -> dict[str, object]:
    markup = _markups(question)[0]
    cells: dict[str, object] = {
        "kind": question.kind,
        "text": _source(question.text, markup),
        "answer": _key(question, labels),
        "units": "; ".join(u.name if u.multiplier == 1 else f"{u.name}={u.multiplier}" for u in question.units),
        "case_sensitive": "yes" if question.case_sensitive else "",
        "wildcards": "yes" if question.wildcards else "",
        "shuffle": "" if question.shuffle == (question.kind != "true_false") else "yes" if question.shuffle else "no",
        "pinned": " ".join(str(number) for number, option in enumerate(question.options, 1) if option.pinned),
        "markup": "" if markup == "plain" else markup,
        "passage": _source(question.passage, markup),
        "feedback": _source(question.feedback, markup),
    }
    if not _bare_truth(question):
        for label, option in zip(labels, question.options, strict=False):
            cells |= {label: _source(option.text, markup), f"feedback_{label}": _source(option.feedback, markup)}
    return cells


def _bare_truth(question: Question) -> bool:
    """Whether the key alone gives the options back."""
    return question.kind == "true_false" and question.options in (true_or_false(True), true_or_false(False))


def _key(question: Question, labels: Sequence[str]) -> str | float:
    if _bare_truth(question):
        return "true" if question.options[0].correct else "false"
    if question.kind == "short_answer":
        return " | ".join(form.replace("|", r"\|") for form in question.accepted)
    if question.kind == "numeric":
        value = float(question.spans[0].low)
        # A workbook's number is read as a spreadsheet shows it, so one with more digits is kept as text.
        if question.spans == (Span(value, value),) and float(number_text(value)) == value:
            return int(value) if value.is_integer() and abs(value) < 1e15 else value
        return " | ".join(f"{span.low}..{span.high}" for span in question.spans)
    return ", ".join(label for label, option in zip(labels, question.options, strict=False) if option.correct)


def _key_column(questions: Sequence[Question], labels: Sequence[str]) -> str:
    """`answer`, unless some key's letter is also an option's text."""
    keyed = (question for question in questions if question.options and not _bare_truth(question))
    readings = (keys.readings_of(str(_key(q, labels)), [option.text.source for option in q.options]) for q in keyed)
    return "answer_letter" if any("answer_text" in each for each in readings) else "answer"


def _markups(question: Question) -> list[Markup]:
    texts = [question.text, question.passage, question.feedback]
    if not _bare_truth(question):
        texts += [text for option in question.options for text in (option.text, option.feedback)]
    used = {text.markup for text in texts if text}
    return [markup for markup in _RICHEST_FIRST if markup in used]


def _source(text: Text | None, markup: Markup) -> str:
    """A row has one markup, so a text in another is converted to it."""
    if text is None or text.markup == markup:
        return text.source if text else ""
    if markup == "html":
        return unsanitised_html(text)
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", text.source)


def _losses(bank: Bank, name: str) -> list[Remark]:
    kept = f"Its pictures and sounds were saved beside it. Keep them together: {listed(bank.media)}."
    return [Remark(name, kept)] if bank.media else []
