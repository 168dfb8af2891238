"""What `serve` and `demo` publish before the server answers, and what they say of it."""

from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.utils import timezone

from tailorcat.bank import Bank
from tailorcat.errors import UserError, listed, suggestion
from tailorcat.formats.attempts import digest
from tailorcat.formats.banks import read_bank
from tailorcat.formats.options import BankOptions
from tailorcat.lab.inputs import bank_notes
from tailorcat.methods.plan import Plan
from tailorcat.reports.terminal import literal
from tailorcat.server.models import QuestionBank, Test
from tailorcat.server.running.options import Giving, Notice, Opening
from tailorcat.server.services import accounts, banks, demo, publishing
from tailorcat.server.services.writing import writing
from tailorcat.server.stored import item_to_json
from tailorcat.settings import take


def carry_out(opening: Opening) -> Notice:
    notice = Notice()
    if opening.demo:
        _open_demo(notice)
    else:
        _open_own(notice, opening)
    notice.lines = [literal(" ".join(line.splitlines())).plain for line in notice.lines]
    return notice


def _open_own(notice: Notice, opening: Opening) -> None:
    if opening.bank is None:
        _list_open_tests(notice)
    else:
        _open_bank(notice, opening.bank, dict(opening.options))
    author = accounts.first_author()
    if author.has_usable_password():
        notice.lines.append(f"Author: {accounts.link_to('home')}")
    else:
        notice.lines += ["Choose your password, to see results and make tests. Keep this one-time link to yourself."]
        notice.lines += [f"Author: {accounts.setup_link(author)}"]


def author_named(name: str | None) -> User:
    """With no name, the only author."""
    authors = {user.username.casefold(): user for user in User.objects.exclude(username=accounts.DEMO_NAME)}
    names = [user.username for user in authors.values()]
    if not authors:
        raise UserError("There is no author yet. Use `tailorcat add-author NAME`.")
    if name is None and len(authors) > 1:
        raise UserError(f"There are several authors. Name one: {listed(names, 20)}.")
    if author := authors.get(User.normalize_username(names[0] if name is None else name.strip()).casefold()):
        return author
    raise UserError(f"There is no author named '{name}'. {suggestion(name or '', names)}")


def stored_once(owner: User, bank: Bank, name: str = "") -> tuple[QuestionBank, bool]:
    """The stored bank, and whether it is new. It is known by its content, so saving the file again changes nothing."""
    media = {file: sha256(data).hexdigest() for file, data in bank.media.items()}
    source = digest([[item_to_json(item) for item in bank], media])
    with writing():
        found = QuestionBank.objects.filter(owner=owner, source=source).first()
        return found or banks.store(owner, bank, name=name, source=source), found is None


def published_once(bank: QuestionBank, title: str, options: dict[str, Any], **fields: Any) -> tuple[Test, bool]:
    """The test, and whether it is new. Naming a setting's default is the same as leaving it out."""
    plan = Plan.of(**options).options()
    usual = Plan.of(method=plan["method"]).options()
    chosen = {name: value for name, value in plan.items() if name == "method" or value != usual[name]}
    ticket = UUID(2 * digest([bank.pk, chosen, options.get("seed") is None, fields]))
    with writing():
        if found := Test.objects.filter(ticket=ticket).first():
            return found, False
        return publishing.publish(bank, title, options, ticket=ticket, **fields), True


def _open_bank(notice: Notice, file: str, options: dict[str, Any]) -> None:
    giving = take(Giving, options)
    bank = read_bank(file, **asdict(take(BankOptions, options)))
    notice.remarks = bank_notes(bank)
    mode = Test.Mode.PRACTICE if giving.practice else Test.Mode.EXAM
    with writing():  # A refused test leaves no bank behind.
        stored, new_bank = stored_once(accounts.first_author(), bank)
        test, new = published_once(stored, giving.title or Path(file).stem, options, mode=mode, minutes=giving.minutes)
        if giving.title and giving.title != test.title:
            test.title = giving.title[:200]
            test.save(update_fields=["title"])
    said = f"{file} is published" if new else f"{file} was already published"
    notice.lines.append(f"{said} as “{test.title}”, with {test.entries.count():,} questions.")
    earlier = Test.objects.filter(bank__owner=stored.owner, bank__name=stored.name).exclude(pk=test.pk)
    if new and earlier.exists():
        what = "questions" if new_bank else "settings"
        notice.lines.append(
            f"The {what} have changed, so this is a new test with a new link. The earlier test and its answers are "
            "as they were."
        )
    _invite(notice, test)


def _open_demo(notice: Notice) -> None:
    bank = read_bank()
    with writing():
        stored, _new = stored_once(accounts.demo_author(), bank, "Vocabulary")
        plan, levels = {"length": demo.LENGTH}, demo.LEVELS
        simulated, new = published_once(stored, demo.SIMULATED_TITLE, plan, mode=Test.Mode.SIMULATED, levels=levels)
        if new:
            demo.seat_class(simulated)
        test, _new = published_once(stored, demo.TITLE, plan, levels=levels)
    notice.lines.append(f"Sit a vocabulary test of {demo.LENGTH} questions.")
    _invite(notice, test)
    notice.lines.append(f"See the results of {demo.CLASS} simulated examinees. This link signs you in, once.")
    notice.lines.append(f"Author: {accounts.demo_link()}")


def _list_open_tests(notice: Notice) -> None:
    tests = Test.objects.filter(closed_at=None).exclude(closes_at__lte=timezone.now())
    for test in tests.exclude(bank__owner__username=accounts.DEMO_NAME).order_by("-pk")[:5]:
        notice.lines.append(f"“{test.title}” is published.")
        _invite(notice, test)
    if not notice.join:
        notice.lines.append("No test is open. Upload questions in the author's pages, or run `tailorcat serve BANK`.")


def _invite(notice: Notice, test: Test) -> None:
    if test.is_over(timezone.now()):
        notice.lines.append("It is closed, so its link only shows results. Publish it again in the author's pages.")
    link = publishing.join_link(test)
    notice.lines.append(f"Join: {link}")
    notice.join = notice.join or link
