"""The OpenAPI description, and a page made from it. Swagger's page would need a looser security policy."""

import json
import re
from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from django.views.decorators.http import require_safe

from tailorcat.server.api.errors import STATUSES
from tailorcat.server.api.root import PREFIX, api

Json = dict[str, Any]


@cache
def schema() -> Json:
    found: Json = json.loads(json.dumps(api.get_openapi_schema(path_prefix=f"/{PREFIX}")))
    return found


@require_safe
def openapi(request: HttpRequest) -> HttpResponse:
    return JsonResponse(schema())


@require_safe
def docs(request: HttpRequest) -> HttpResponse:
    return render(request, "tailorcat/api/docs.html", _contents())


@cache
def _contents() -> Json:
    operations = [
        _operation(method, path, each)
        for path, methods in schema()["paths"].items()
        for method, each in methods.items()
    ]
    shapes = [
        {"name": name, "about": _prose(each), "fields": _fields(each), "choices": "enum" in each and _kind(each)}
        for name, each in sorted(schema()["components"]["schemas"].items())
        if name != "Paging"  # Its fields are listed as parameters.
    ]
    tags = "Tests", "Attempts", "Results", "Banks"
    operations.sort(key=lambda each: (tags.index(each["tag"]), not each["path"].startswith(f"/{PREFIX}tests")))
    return {"about": _prose(schema()["info"]), "operations": operations, "shapes": shapes, "errors": STATUSES.items()}


def _operation(method: str, path: str, described: Json) -> Json:
    query = [each for each in described["parameters"] if each["in"] == "query"]
    found = {"method": method.upper(), "path": path, "tag": described["tags"][0], "about": _prose(described)}
    found["fields"] = _fields({"properties": {each["name"]: each["schema"] for each in query}})
    for kind, body in described.get("requestBody", {}).get("content", {}).items():
        named = body["schema"].get("$ref", "").rpartition("/")[2]
        found |= {"body": kind, "fields": _fields(schema()["components"]["schemas"].get(named, body["schema"]))}
    [reply] = described["responses"]["200"]["content"].values()
    return found | {"id": described["operationId"], "summary": described["summary"], "reply": _kind(reply["schema"])}


def _fields(shape: Json) -> list[Json]:
    return [
        {"name": name, "kind": _kind(each), "required": name in shape.get("required", ()), "about": _prose(each)}
        for name, each in shape.get("properties", {}).items()
    ]


def _kind(shape: Json) -> SafeString:
    if "$ref" in shape:
        return format_html('<a href="#shape-{0}">{0}</a>', shape["$ref"].rpartition("/")[2])
    if "anyOf" in shape:
        return format_html_join(" | ", "{}", ([_kind(each)] for each in shape["anyOf"]))
    if "enum" in shape:
        return format_html_join(" | ", "<code>{}</code>", ([each] for each in shape["enum"]))
    if shape.get("type") == "array":
        return format_html("[{}]", _kind(shape["items"]))
    return escape("file" if shape.get("format") == "binary" else shape.get("format") or shape.get("type", "any"))


def _prose(described: Json) -> SafeString:
    return mark_safe(re.sub("`([^`]+)`", r"<code>\1</code>", escape(described.get("description", ""))))
