"""Multipart forms. Their fields come from the settings classes, so that each option is declared once."""

from collections.abc import Iterable
from typing import Any

from django.http import HttpRequest

from tailorcat import limits
from tailorcat.bank import Bank
from tailorcat.errors import UserError
from tailorcat.formats.banks import usable
from tailorcat.formats.options import BankOptions
from tailorcat.methods.plan import METHODS
from tailorcat.server.api.errors import Refusal
from tailorcat.server.services import bank_files
from tailorcat.settings import Declared, declared

FILE = {"type": "string", "format": "binary", "description": "Any file that `tailorcat bank` reads."}
_REST_OF_FORM = 1_000_000


def fields_of(request: HttpRequest) -> dict[str, Any]:
    """An empty field counts as not given."""
    length = str(request.META.get("CONTENT_LENGTH", ""))
    if length.isdecimal() and float(length) > limits.UPLOAD_BYTES.most + _REST_OF_FORM:
        raise Refusal("too_large", f"The upload is past the limit of {limits.UPLOAD_BYTES.most:,} bytes. Split it.")
    for name, values in request.POST.lists():
        if len(values) > 1:
            raise UserError(f"{name} is given {len(values)} times. Give it once.")
        if any(letter == "\0" or "\ud800" <= letter <= "\udfff" for letter in name + values[0]):
            raise UserError("A field holds a NUL or half a character. Send text in UTF-8.")
    if [name for name, files in request.FILES.lists() for _ in files] not in ([], ["bank"]):
        raise UserError("Send one file, in the field `bank`. Put pictures and sounds in one zip with it.")
    return {name: value for name, value in request.POST.dict().items() if value != ""}


def uploaded(request: HttpRequest, fields: dict[str, Any]) -> Bank:
    """Takes the options for reading it out of `fields`."""
    if (file := request.FILES.get("bank")) is None:
        raise UserError("Send the bank as a file with a name, in the field `bank` of a multipart form.")
    limits.UPLOAD_BYTES.check(file.size or 0, "The file")
    options = {name: fields.pop(name) for name in declared(BankOptions) if name in fields}
    return usable(bank_files.read(file.name or "", file.read(), options))


def described(*settings: type) -> dict[str, Any]:
    """The settings as JSON Schema properties. One that several methods have may differ between them."""
    versions: dict[str, dict[type, Declared]] = {}
    for kind in settings:
        for name, each in declared(kind).items():
            versions.setdefault(name, {})[kind] = each
    return {name: _property(found) for name, found in versions.items()}


def _property(versions: dict[type, Declared]) -> dict[str, Any]:
    first, *_ = every = list(versions.values())
    kinds = {{int: "integer", float: "number", bool: "boolean"}.get(each.kind, "string") for each in every}
    found: dict[str, Any] = {"type": kinds.pop() if len(kinds) == 1 else "string", "description": first.help}
    if all(each.choices for each in every):
        found["enum"] = list(dict.fromkeys(choice for each in every for choice in each.choices))
    if first.default not in (None, "") and all(each.default == first.default for each in every):
        # Not as `default`, which a client would send, also to a method that has no such setting.
        found["description"] += f" Default: {str(first.default).lower()}."
    if versions.keys() <= set(METHODS.values()):
        found["description"] += f" For {', '.join(name for name, kind in METHODS.items() if kind in versions)}."
    return found


def multipart(properties: dict[str, Any], required: Iterable[str] = ()) -> dict[str, Any]:
    schema = {"type": "object", "properties": properties, "required": list(required), "additionalProperties": False}
    return {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": schema}}}}
