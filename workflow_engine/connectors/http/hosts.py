"""Lists of hosts: those that may be called, and those that may see a secret."""

import re

import httpx

from workflow_engine.connectors import options
from workflow_engine.errors import InvalidInput

ALLOWED = "INTERLOCK_HTTP_HOSTS"

_ENTRY = re.compile(r"(?P<scheme>https?://)?(?P<below>\*\.)?(?P<place>[^/@*?#\s]+)/?", re.IGNORECASE)
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def origin(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def is_listed(url: httpx.URL, option: str) -> bool:
    return any(_matches(url, entry, option) for entry in options.items(option))


def require_allowed(url: httpx.URL) -> None:
    if not is_listed(url, ALLOWED):
        raise InvalidInput(f"{origin(url)} is not an allowed host. An administrator can add it to {ALLOWED}.")


def _matches(url: httpx.URL, entry: str, option: str) -> bool:
    try:
        if not (parts := _ENTRY.fullmatch(entry)):
            raise httpx.InvalidURL(entry)
        # Unencrypted calls must be asked for, except those that never leave the machine.
        usual = f"{url.scheme}://" if url.host in _LOOPBACK else "https://"
        listed = httpx.URL((parts["scheme"] or usual).lower() + parts["place"])
    except (httpx.InvalidURL, UnicodeError):
        raise InvalidInput(
            f"{option} has the entry '{entry}'. Write it like api.example.com, *.example.com or "
            "http://erp.internal:8080, without a path."
        ) from None
    if (url.scheme, url.port) != (listed.scheme, listed.port):
        return False
    return (
        url.raw_host.endswith(b"." + listed.raw_host) if parts["below"] else url.raw_host == listed.raw_host
    )
