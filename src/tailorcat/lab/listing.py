"""A bank as `tailorcat bank` shows it: its items, and all that its reading and its check found."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property
from textwrap import shorten
from typing import Any

from tailorcat.bank import Bank, Item, Remark
from tailorcat.content import Question, Text
from tailorcat.errors import UserError
from tailorcat.questions.marking import key_text
from tailorcat.questions.references import may_refer
from tailorcat.questions.render import as_plain, media_names
from tailorcat.results import SHOWN_ROWS, Result, Table, plain

_DIFFICULTIES = ("b", "p_value", "level", "stratum")
_PARAMETERS = [each.name for each in fields(Item) if each.default is None and each.name not in ("question", "level")]


@dataclass(frozen=True, repr=False)
class Listing(Result):
    bank: Bank
    whole: bool = False
    """Whether people are shown every item, and not just the first few."""

    drawn_by = "listing"

    @property
    def title(self) -> str:
        return f"Bank: {self.bank.name}"

    def report_sections(self) -> tuple[Sequence[Table | str], Sequence[Table | str]]:
        *rest, counts = replace(self, whole=True).sections()
        return [counts], rest

    @cached_property
    def pool(self) -> list[str]:
        """What is wrong with the bank as a stradaptive pool. Nothing, if it has no difficulties."""
        if not any(getattr(item, name) is not None for item in self.bank for name in _DIFFICULTIES):
            return []
        from tailorcat.methods.stradaptive.pool import check_pool  # It loads SciPy.

        try:
            return check_pool(self.bank)
        except UserError as error:
            return [str(error)]

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.bank.name,
            "questions": list(map(_record, self.bank)),
            "skipped": list(map(asdict, self.bank.skipped)),
            "notes": list(map(asdict, self.bank.notes)),
            "media": list(self.bank.media),
            "stradaptive_pool": self.pool,
        }

    def sections(self) -> Sequence[Table | str]:
        bank = self.bank
        sections: list[Table | str] = [self._items()] if bank.items else []
        for title, remarks in ("Skipped", bank.skipped), ("Notes", bank.notes):
            sections += [_remarks(title, remarks)] if remarks else []
        if self.pool:
            sections.append("\n".join(["For the stradaptive method only:", *(f"  {note}" for note in self.pool)]))
        kinds = Counter(item.question.kind if item.question else "without a question" for item in bank)
        counts = ", ".join(f"{count:,} {kind.replace('_', ' ')}" for kind, count in kinds.items())
        media = f", {len(bank.media):,} pictures and sounds" if bank.media else ""
        imported = f"{len(bank):,} imported" + (f" ({counts})" if counts else "")
        return [*sections, f"{bank.name}: {imported}, {len(bank.skipped):,} skipped{media}."]

    def _items(self) -> Table:
        items = self.bank.items if self.whole else self.bank.items[:SHOWN_ROWS]
        rows = [_row(item, self.whole) for item in items]
        header = [name for name in rows[0] if any(row[name] not in (None, "") for row in rows)]
        more = len(self.bank) - len(items)
        caption = f"{more:,} more. --all shows every item in full." if more else ""
        return Table(self.bank.name, header, [[row[name] for name in header] for row in rows], caption)


def _remarks(title: str, remarks: Sequence[Remark]) -> str:
    return "\n".join([f"{title}:", *(f"  {remark.where}: {remark.reason}" for remark in remarks)])


def _row(item: Item, whole: bool) -> dict[str, object]:
    kind = text = key = ""
    if question := item.question:
        kind, text, key = question.kind.replace("_", " "), as_plain(question.text), key_text(question)
        if whole:
            options = [f"- {as_plain(option.text)}" for option in question.options]
            text = "\n".join(filter(None, [_words(question.passage), text, *options]))
        else:
            text, key = _short(text, 70), _short(key, 30)
    known = {name: getattr(item, name) for name in ("topic", "difficulty", "a", "b", "c", "d", "stratum", "use")}
    return {"id": item.id, "kind": kind, "text": text, "key": key, **known}


def _short(words: str, width: int) -> str:
    cut = shorten(words[: 2 * width], width, placeholder="…")
    return words[: width - 1] + "…" if cut == "…" else cut  # Some scripts put no spaces between words.


def _words(text: Text | None) -> str | None:
    return as_plain(text) if text else None


def _record(item: Item) -> dict[str, Any]:
    parameters = {name: value for name in _PARAMETERS if (value := getattr(item, name)) is not None}
    return {
        "id": item.id,
        **(_question(item.question) if item.question else {"kind": None, "text": None, "options": [], "key": None}),
        "topic": item.topic or None,
        "difficulty": item.difficulty or None,
        "level": item.level,
        "enemies": list(item.enemies),
        "use": item.use or None,
        "in_reference": item.in_reference,
        "parameters": plain(parameters),
    }


def _question(question: Question) -> dict[str, Any]:
    """Texts are plain words. `source` is the question as written, and is not sanitised."""
    options = [
        {"text": as_plain(each.text), "correct": each.correct, "feedback": _words(each.feedback), "pinned": each.pinned}
        for each in question.options
    ]
    illustrated = filter(may_refer, question.texts())
    return {
        "kind": question.kind,
        "text": as_plain(question.text),
        "options": options,
        "key": key_text(question),
        "accepted": list(question.accepted),
        "case_sensitive": question.case_sensitive,
        "spans": [plain([span.low, span.high]) for span in question.spans],
        "units": [asdict(unit) for unit in question.units],
        "passage": _words(question.passage),
        "feedback": _words(question.feedback),
        "shuffle": question.shuffle,
        "source": question.text.source,
        "markup": question.text.markup,
        "media": list(dict.fromkeys(name for text in illustrated for name in media_names(text))),
    }
