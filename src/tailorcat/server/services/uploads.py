"""An upload is a draft bank until it is accepted. Its file is in the database, for any server to read again."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import PureWindowsPath
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Max
from django.utils.translation import gettext as _

from tailorcat.bank import Bank, Item
from tailorcat.errors import UserError
from tailorcat.formats.media import relinked
from tailorcat.server.models import Media, QuestionBank
from tailorcat.server.services import banks
from tailorcat.server.services.writing import writing
from tailorcat.server.stored import item_to_json

_FILE, _STATE = "upload/file", "upload/state"


@dataclass
class Layout:
    """What can be chosen about how a file is read."""

    workbook: bool = False
    sheets: list[str] = field(default_factory=list)
    header: list[str] = field(default_factory=list)
    found: dict[str, str] = field(default_factory=dict)
    """The column that each field gets when none is chosen."""


@dataclass
class Upload:
    name: str
    into: int | None = None
    """The bank that it is to join."""
    chosen: dict[str, Any] = field(default_factory=dict)
    """What the author chose about how it is read, as the form had it."""
    problem: str = ""
    """Why nothing could be read."""
    layout: Layout = field(default_factory=Layout)
    reading: int = 0
    """Counts readings, so that what is accepted is what was looked at."""


@dataclass(frozen=True)
class Joined:
    added: int
    repeated: int
    renamed: int


def begin(owner: User, name: str, data: bytes, into: QuestionBank | None = None) -> QuestionBank:
    upload = Upload(name, into.pk if into else None)
    bank = _read(upload, data, {})
    title = PureWindowsPath(name).stem.replace("_", " ").strip() or name
    contents = [item_to_json(item) for item in bank]
    with writing():
        draft = QuestionBank.objects.create(owner=owner, name=title[:200], draft=True)
        Media.objects.create(bank=draft, name=_FILE, data=data)
        _keep(draft, upload, bank, contents)
    return draft


def upload_of(draft: QuestionBank) -> Upload:
    state = draft.media.filter(name=_STATE).first()
    fields: dict[str, Any] = json.loads(bytes(state.data)) if state else {"name": draft.name, "layout": {}}
    fields["layout"] = Layout(**fields["layout"])
    return Upload(**fields)


def read_again(draft: QuestionBank, options: dict[str, str], chosen: dict[str, Any]) -> None:
    """`options` are those of BankOptions."""
    before = upload_of(draft)
    upload = replace(before, chosen=chosen, problem="", reading=before.reading + 1)
    file = draft.media.filter(name=_FILE).first()
    bank = _read(upload, bytes(file.data) if file else b"", options)
    contents = [item_to_json(item) for item in bank]
    with writing():
        _require(draft, before.reading)
        draft.revisions.only("pk").delete()
        draft.media.exclude(name=_FILE).delete()
        _keep(draft, upload, bank, contents)


def _read(upload: Upload, data: bytes, options: dict[str, str]) -> Bank:
    from tailorcat.server.services import bank_files  # It loads every file reader.

    upload.layout = bank_files.layout_of(upload.name, data, options)
    try:
        return bank_files.read(upload.name, data, options)
    except UserError as error:
        upload.problem = str(error)
        return Bank(())


def _keep(draft: QuestionBank, upload: Upload, bank: Bank, contents: list[dict[str, object]]) -> None:
    QuestionBank.objects.filter(pk=draft.pk).update(remarks=banks.remarks_of(bank))
    banks.append(draft, contents)
    banks.add_media(draft, {**bank.media, _STATE: json.dumps(asdict(upload)).encode()})


def _require(draft: QuestionBank, reading: int) -> None:
    if not QuestionBank.objects.filter(pk=draft.pk, draft=True).exists() or upload_of(draft).reading != reading:
        raise UserError(_("This upload was changed in another window. Look it over again."))


def accept(draft: QuestionBank, name: str, reading: int) -> None:
    with writing():
        _require(draft, reading)
        if not draft.revisions.exists():
            raise UserError(_("No question could be read from this file."))
        draft.media.filter(name__in=(_FILE, _STATE)).delete()
        QuestionBank.objects.filter(pk=draft.pk).update(draft=False, name=name)


def discard(draft: QuestionBank) -> None:
    with writing():
        QuestionBank.objects.filter(pk=draft.pk, draft=True).delete()


def join(draft: QuestionBank, bank: QuestionBank, reading: int, *, pilots: bool = False) -> Joined:
    """Add a draft's questions to a bank, and change none that it has. Those that it has already are left out."""
    latest = bank.revisions.aggregate(latest=Max("pk"))
    held = [revision.item for revision in bank.revisions.filter(current=True).order_by("pk")]
    incoming, media = _with_lasting_media(draft, bank)
    known, taken = {item.question or item.id: item.id for item in held}, {item.id for item in held}
    new = [item for item in incoming if (item.question or item.id) not in known]
    ids = {item.id: known.get(item.question or item.id, item.id) for item in incoming}
    clashes = [item.id for item in new if item.id in taken]
    taken.update(ids)
    for name in clashes:
        ids[name] = banks.free_id(name, taken)
        taken.add(ids[name])
    levels, unused = banks.levels_in(bank, [item.difficulty for item in new if item.level is not None])
    contents = [
        item_to_json(
            replace(
                item,
                id=ids[item.id],
                enemies=tuple(map(ids.__getitem__, item.enemies)),
                level=levels.get(item.difficulty),
                use=item.use or ("pilot" if pilots else ""),
            )
        )
        for item in new
    ]
    name = upload_of(draft).name
    remarks = [remark | {"where": f"{name}, {remark['where']}"} for remark in draft.remarks]
    remarks += [{"where": name, "reason": reason, "skipped": False} for reason in unused.values()]
    with writing():
        _require(draft, reading)
        if bank.revisions.aggregate(latest=Max("pk")) != latest:
            raise UserError(_("The bank was changed just now. Add the file again."))
        banks.append(bank, contents)
        banks.add_media(bank, media)
        QuestionBank.objects.filter(pk=bank.pk).update(remarks=bank.remarks + remarks)
        discard(draft)
    return Joined(len(new), len(incoming) - len(new), len(clashes))


def _with_lasting_media(draft: QuestionBank, bank: QuestionBank) -> tuple[list[Item], dict[str, bytes]]:
    """The draft's items, and their media under names that cannot be confused with the bank's."""
    held = set(banks.media_of(bank).values_list("name", flat=True))
    addresses, media = {name: f"missing/{name}" for name in held}, {}
    for file in banks.media_of(draft):
        data = bytes(file.data)
        same = file.name in held and bytes(bank.media.get(name=file.name).data) == data
        addresses[file.name] = file.name if same else banks.lasting_name(file.name, data)
        media[addresses[file.name]] = data
    items = list(map(banks.item_of, draft.revisions.order_by("position")))
    for place, item in enumerate(items):
        if item.question and banks.media_used(item):
            question = item.question.with_texts(lambda t: t if t.markup == "plain" else relinked(t, addresses))
            items[place] = replace(item, question=question)
    return items, media
