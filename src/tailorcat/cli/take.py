"""Sitting a test in the terminal."""

import re
import secrets
from dataclasses import asdict
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from rich.console import Console

from tailorcat.bank import Bank, Item
from tailorcat.cli.output import working
from tailorcat.cli.settings import Taking
from tailorcat.content import Question
from tailorcat.errors import UserError, listed
from tailorcat.formats.attempts import Attempt, attempts_in, folder_for, revision
from tailorcat.formats.banks import read_bank
from tailorcat.formats.options import BankOptions
from tailorcat.lab.inputs import bank_notes
from tailorcat.questions.marking import AskAgain, key_text, mark
from tailorcat.questions.render import as_plain
from tailorcat.reports.terminal import literal
from tailorcat.results import Results
from tailorcat.settings import take as take_settings
from tailorcat.sitting.live import Sitting, start

HINTS = {
    "single_choice": "Your answer",
    "true_false": "Your answer",
    "multiple_response": "Every letter that applies",
    "short_answer": "Type your answer",
    "numeric": "Type a number",
}


def take(bank: Any = None, *, console: Console | None = None, **options: Any) -> Results:
    """Sit a test at the keyboard; with no bank, the bundled vocabulary test.

    Each answer is saved as it is given. After Ctrl-C, the same call goes on where it stopped. Methods that learn
    start from the earlier attempts at the same bank.
    """
    console = console or Console()
    taking = take_settings(Taking, options)
    with working("Reading"):
        items = _askable(read_bank(bank, **asdict(take_settings(BankOptions, options))))
    for note in bank_notes(items):
        console.print(literal(note, "yellow"))
    try:
        attempt, sitting = _begin_or_resume(console, items, taking, options)
        me = taking.person
        try:
            while item := sitting.next_item(me):
                _step(console, sitting, attempt, item, taking.practice)
            attempt.write("finished")
            console.print(literal(f"\nThe test is over. Your answers are in {attempt.path}\n"), soft_wrap=True)
        except (KeyboardInterrupt, EOFError):
            console.print("\n\nYour answers are saved. Run the same command to go on.\n")
    except OSError as error:
        raise UserError(f"Cannot save in {taking.data}: {error.strerror}. Free some space, or use --data.") from error
    results = sitting.close()
    return results.only(results.ids.index(me))


def _askable(bank: Bank) -> Bank:
    if bare := [item.id for item in bank if item.question is None]:
        raise UserError(f"{bank.name} has no question text for {listed(bare, 3)}. Add it, or use simulate or replay.")
    return bank


def _begin_or_resume(console: Console, bank: Bank, taking: Taking, options: dict[str, Any]) -> tuple[Attempt, Sitting]:
    sitting = start(bank, **options)
    asked_for = {"person": taking.person, "practice": taking.practice, "options": sitting.plan.options()}
    folder = folder_for(Path(taking.data), bank)
    earlier = list(attempts_in(folder))
    mine = [each for each in earlier if not each.finished and asked_for.items() <= each.header.items()]
    if mine and not taking.restart:
        attempt = mine[-1]
        console.print(f"Going on after {len(attempt.answered)} saved answers.")
    else:
        console.print(
            "The questions adapt to you, so expect some hard ones. There is no going back.\n"
            "Ctrl-C pauses the test; every answer is saved."
        )
        prior = taking.prior
        if prior is None and (question := sitting.entry_question):
            prior = 1 + _entry_answer(console, question)
        seed = secrets.randbelow(2**32) if options.get("seed") is None else sitting.plan.design.seed
        for each in mine:
            each.write("finished", abandoned=True)
        attempt = Attempt.begin(folder, {**asked_for, "bank": bank.name, "seed": seed, "prior": prior})
    sitting = start(bank, **options | {"seed": attempt.header["seed"]})
    for each in earlier:
        if sitting.method.learns and each.finished and not each.header["practice"]:
            sitting.admit(str(each.path), answered=each.answered)
    prior = attempt.header["prior"]
    sitting.admit(taking.person, prior=prior, answered=attempt.answered, offered=attempt.offered)
    return attempt, sitting


def _step(console: Console, sitting: Sitting, attempt: Attempt, item: Item, practice: bool) -> None:
    question = item.question
    assert question is not None
    if attempt.offered != item.id:
        attempt.write("asked", item=item.id, revision=revision(item), order=list(range(len(question.options))))
    _show(console, f"Question {len(attempt.answered) + 1}", question)
    while True:
        typed = console.input(f"{HINTS[question.kind]}: ")
        try:
            marked = mark(question, _places(typed, question) if question.options else typed)
            break
        except AskAgain as error:
            console.print(literal(str(error), "yellow"))
    attempt.write("answered", item=item.id, response=typed, correct=marked.correct, option=marked.option)
    sitting.answer(attempt.header["person"], item.id, correct=marked.correct, option=marked.option)
    if practice:
        verdict = "Right." if marked.correct else f"The answer is: {key_text(question)}"
        console.print(literal(verdict, "green" if marked.correct else "red"))
        if question.feedback:
            console.print(literal(as_plain(question.feedback)))


def _entry_answer(console: Console, question: Question) -> int:
    _show(console, "Before you start", question)
    while True:
        try:
            places = _places(console.input("Your answer: "), question)
            if len(places) == 1:
                return places[0]
            console.print("Choose one.", style="yellow")
        except AskAgain as error:
            console.print(literal(str(error), "yellow"))


def _labels(question: Question) -> list[str]:
    count = len(question.options)
    return list(ascii_uppercase[:count]) if count <= len(ascii_uppercase) else [str(n + 1) for n in range(count)]


def _show(console: Console, title: str, question: Question) -> None:
    console.print(f"\n{title}", style="bold", highlight=False)
    if question.passage:
        console.print(literal(as_plain(question.passage) + "\n", "italic"))
    console.print(literal(as_plain(question.text)))
    for label, option in zip(_labels(question), question.options, strict=True):
        console.print(literal(f"  {label}. {as_plain(option.text)}"))


def _places(typed: str, question: Question) -> list[int]:
    """The options named by their letters; for true/false, by their words too."""
    labels, words = _labels(question), [as_plain(option.text).upper() for option in question.options]
    typed = typed.strip().upper()
    if question.kind == "true_false" and typed and typed not in labels:
        named = [place for place, word in enumerate(words) if word.startswith(typed)]
        if len(named) == 1:
            return named
    chosen = re.findall(r"\d+|[^\s,;.]", typed)
    if not chosen or not set(chosen) <= set(labels):
        raise AskAgain(f"Answer with {labels[0]} to {labels[-1]}.")
    return sorted({labels.index(label) for label in chosen})
