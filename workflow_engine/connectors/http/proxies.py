"""Chooses the proxy that a request goes through."""

from contextlib import suppress
from urllib.request import getproxies, proxy_bypass

import httpx

from workflow_engine.connectors import options
from workflow_engine.errors import InvalidInput

OPTION = "INTERLOCK_HTTP_PROXY"
FROM_ENVIRONMENT = "environment"


def configured() -> httpx.Proxy | None:
    """The proxy that the option itself names."""
    given = options.option(OPTION)
    return _read(given, OPTION) if given and given != FROM_ENVIRONMENT else None


def for_url(url: httpx.URL) -> httpx.Proxy | None:
    if options.option(OPTION) != FROM_ENVIRONMENT:
        return configured()
    if proxy_bypass(url.netloc.decode()) or proxy_bypass(url.host):
        return None
    known = getproxies()
    scheme = url.scheme if url.scheme in known else "all"
    return _read(known[scheme], f"{scheme.upper()}_PROXY") if scheme in known else None


def _read(given: object, name: str) -> httpx.Proxy:
    text = str(given).strip()
    with suppress(ValueError, httpx.InvalidURL):
        proxy = httpx.Proxy(text if "://" in text else f"http://{text}")
        if proxy.url.host:
            return proxy
    # The value is not shown, because it may hold a password.
    raise InvalidInput(f"{name} must be like proxy.example.com:3128 or http://user:password@host:3128.")
