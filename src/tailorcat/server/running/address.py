"""Where the server listens, and what people call it."""

import errno
import re
import socket
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from ipaddress import ip_address
from urllib.parse import urlsplit

import ifaddr

from tailorcat.errors import UserError
from tailorcat.server.running.options import Serving

_VIRTUAL = re.compile(r"^(docker|br-|veth|virbr|vmnet|vbox|u?tun|tap|wg|tailscale|zt)|virtual|vmware|vpn", re.I)
"""Adapters of containers, virtual machines and tunnels, which a pupil's phone cannot reach."""


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    url: str
    names: tuple[str, ...]
    """What else a request may call the server."""
    remark: str

    def answers(self) -> bool:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        connection = HTTPConnection(host, self.port, timeout=5)
        try:
            connection.request("GET", "/login/")
            connection.getresponse().read()
        except (OSError, HTTPException):
            return False
        finally:
            connection.close()
        return True


def claim(serving: Serving) -> Address:
    """Raises UserError unless the port can be had."""
    url = serving.url and _public(serving.url)
    host, port = _try_port(serving.host.strip("[]"), serving.port)
    shown, names, remark = _bracketed(serving.host.strip("[]")), [_bracketed(host)], ""
    if ip_address(host).is_unspecified:
        own, name = own_addresses(6 if ":" in host else 4), socket.gethostname().lower()
        shown = own[0] if own else "localhost"
        names += [*own, name, f"{name}.local"]
        remark = "Others on your network can join. The connection is not encrypted."
        if len(own) > 1:
            remark += f" If the link fails, try {' or '.join(own[1:4])} in place of {shown}."
        elif not own:
            remark = "This computer is on no network, so nobody else can join. Connect it, and start again."
    elif ip_address(host).is_loopback:
        remark = "Only this computer can join. To let in others on your network, add --host 0.0.0.0."
    if url:
        remark = f"Listening on {_bracketed(host)}:{port}, for {url}."
    return Address(host, port, url or f"http://{shown}:{port}", (shown, *names), remark)


def own_addresses(version: int) -> list[str]:
    """This machine's addresses, the likeliest to be on the classroom's network first."""
    found = []
    for adapter in ifaddr.get_adapters():
        for each in adapter.ips:
            address = ip_address(each.ip if isinstance(each.ip, str) else each.ip[0])
            if address.version == version and not address.is_loopback and not address.is_link_local:
                found.append((bool(_VIRTUAL.search(adapter.nice_name)), _bracketed(str(address))))
    return [address for _virtual, address in sorted(found, key=lambda each: each[0])]


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _try_port(host: str, port: int) -> tuple[str, int]:
    """Granian would share a busy port with another Granian, and say nothing."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.create_server((host, port), family=family) as probe:
            return probe.getsockname()[0], probe.getsockname()[1]
    except (OSError, TypeError) as error:
        number = getattr(error, "errno", None)
        if number == errno.EADDRINUSE:
            raise UserError(f"Port {port} is in use. Stop what is using it, or choose another with --port.") from None
        if number == errno.EACCES:
            raise UserError(f"You are not allowed to use port {port}. Choose another with --port.") from None
        raise UserError(f"--host {host} is not an address of this computer. Use 127.0.0.1 or 0.0.0.0.") from None


def _public(url: str) -> str:
    """As a browser writes it in an Origin header: in lower case, and without the usual port."""
    try:
        parts = urlsplit(url.strip())
        name, port = (parts.hostname or "").encode("idna").decode(), parts.port
        usual = {"http": 80, "https": 443}[parts.scheme]
        if re.fullmatch(r"[a-z0-9.:-]+", name) and not (parts.path.strip("/") or parts.query or parts.username):
            return f"{parts.scheme}://{_bracketed(name)}" + ("" if port in (None, usual) else f":{port}")
    except (ValueError, KeyError):
        pass
    raise UserError(f"--url must look like https://tests.example.org, with no path, not '{url}'.")
