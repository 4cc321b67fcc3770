"""Lists of hosts: those that may be called, and those that may see a secret."""

import re
from contextlib import suppress
from typing import NamedTuple

import httpx

from workflow_engine.connectors import options
from workflow_engine.errors import InvalidInput

ALLOWED = "INTERLOCK_HTTP_HOSTS"

_ENTRY = re.compile(r"(?P<scheme>https?://)?(?P<below>\*\.)?(?P<place>[^/@*?#\s]+)/?", re.IGNORECASE)
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def origin(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


class Entry(NamedTuple):
    url: httpx.URL
    below: bool
    """Whether the entry stands for the subdomains of its host, instead of the host itself."""

    def matches(self, url: httpx.URL) -> bool:
        if (url.scheme, url.port) != (self.url.scheme, self.url.port):
            return False
        host = self.url.raw_host
        return url.raw_host.endswith(b"." + host) if self.below else url.raw_host == host


def entries(option: str) -> list[Entry]:
    return [entry for text in options.items(option) for entry in _read(text, option)]


def is_listed(url: httpx.URL, option: str) -> bool:
    return any(entry.matches(url) for entry in entries(option))


def require_allowed(url: httpx.URL) -> None:
    if not is_listed(url, ALLOWED):
        remedy = f"An administrator can add it to {ALLOWED}."
        raise InvalidInput(f"Calls to {origin(url)} are not allowed. {remedy}")


def _read(text: str, option: str) -> list[Entry]:
    with suppress(httpx.InvalidURL, UnicodeError):
        if parts := _ENTRY.fullmatch(text):
            # Unencrypted calls must be asked for, except those that never leave the machine.
            is_local = httpx.URL(f"https://{parts['place']}").host in _LOOPBACK
            schemes = [parts["scheme"].lower()] if parts["scheme"] else ["https://", *["http://"] * is_local]
            return [Entry(httpx.URL(scheme + parts["place"]), bool(parts["below"])) for scheme in schemes]
    raise InvalidInput(
        f"{option} has the entry '{text}'. Write it like api.example.com, *.example.com or "
        "http://erp.internal:8080, without a path."
    )
