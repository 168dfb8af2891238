"""Sending a bank's picture or sound to a browser."""

import re

from django.http import HttpRequest, HttpResponse

from tailorcat.questions.references import media_type
from tailorcat.server.models import Media

SANDBOX = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:"
"""An SVG opened by itself is a document. It may style itself, but run and load nothing."""

_RANGE = re.compile(r"bytes=(?:(\d{1,18})-(\d{0,18})|-(\d{1,18}))")


def media_response(request: HttpRequest, file: Media) -> HttpResponse:
    """One range is honoured (RFC 9110, section 14), without which Safari plays no sound. Others get the whole."""
    data = bytes(file.data)
    headers = {
        "Content-Type": media_type(file.name) or "application/octet-stream",
        "Content-Security-Policy": SANDBOX,
        "X-Content-Type-Options": "nosniff",
        "Accept-Ranges": "bytes",
    }
    status, size = 200, len(data)
    if wanted := _RANGE.fullmatch(request.headers.get("Range", "")):
        first, last, suffix = wanted.groups()
        start = max(0, size - int(suffix)) if suffix else int(first)
        data = data[start : int(last) + 1 if last else None]
        status = 206 if data else 416
        headers["Content-Range"] = f"bytes {start}-{start + len(data) - 1}/{size}" if data else f"bytes */{size}"
    return HttpResponse(data, status=status, headers=headers | {"Content-Length": str(len(data))})
