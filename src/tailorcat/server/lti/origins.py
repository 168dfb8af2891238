"""Which of the addresses that authors and platforms supply may be used."""

import re
from ipaddress import ip_address
from urllib.parse import urlsplit

from django.conf import settings

# No user name, backslash or space: URL parsers disagree about those, and an origin also goes into a header.
_ADDRESS = re.compile(r"(https?://([a-z0-9._-]+|\[[0-9a-f:]+\])(?::\d{1,5})?)(?:[/?][!-\[\]-~]*)?", re.I | re.A)


def is_loopback(address: str) -> bool:
    host = urlsplit(address).hostname or ""
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def origin_of(address: str) -> str:
    """Empty if the address may not be used."""
    if not (found := _ADDRESS.fullmatch(address)):
        return ""
    origin = found[1].lower()
    try:
        local = is_loopback(origin) and is_loopback(settings.PUBLIC_URL)
    except ValueError:
        return ""
    return origin if local or origin.startswith("https:") else ""
