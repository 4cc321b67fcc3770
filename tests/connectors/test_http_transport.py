"""Packed bodies and proxies, as servers and administrators really write them."""

import gzip
import os
import zlib

import pytest
from django.core import checks

from tests.connectors.conftest import last
from tests.connectors.servers import reply

BODY = b'{"paid": true}'


@pytest.mark.parametrize(
    ("coding", "packed"),
    [
        ("UTF-8", BODY),
        ("none", BODY),
        ("", BODY),
        ("X-GZIP", gzip.compress(BODY)),
        ("gzip", gzip.compress(BODY[:5]) + gzip.compress(b"") * 500 + gzip.compress(BODY[5:])),
        ("gzip", gzip.compress(BODY) + b"\0\0\r\n"),
        ("deflate", zlib.compress(BODY)),
        ("deflate", zlib.compress(BODY, wbits=-15)),
        ("deflate, identity, gzip", gzip.compress(zlib.compress(BODY, wbits=-15))),
    ],
    ids=range(9),
)
def test_a_packed_success_is_read(call, web, coding, packed):
    web.answers(reply(200, packed, Content_Encoding=coding, Content_Type="application/json"))
    instance = call({"url": web.url, "method": "POST"})
    assert (instance.state, instance.get_variable("response")["body"]) == ("completed", {"paid": True})


@pytest.mark.parametrize(
    ("coding", "packed", "why"),
    [
        ("br", b"\x0b\x00\x80a\x03", "'br' cannot be unpacked"),
        ("gzip", gzip.compress(BODY) + gzip.compress(BODY)[:-9], "'gzip' cannot be unpacked"),
        ("gzip", gzip.compress(bytes(600)) * 2, "larger than 1,000 bytes"),
        ("gzip, gzip", gzip.compress(gzip.compress(bytes(1001))), "larger than 1,000 bytes"),
    ],
    ids=range(4),
)
def test_no_part_of_a_body_passes_for_all_of_it(call, web, settings, coding, packed, why):
    settings.INTERLOCK_HTTP_MAX_RESPONSE = 1000
    web.answers(reply(200, packed, Content_Encoding=coding))
    attempt = last(call({"url": web.url, "method": "POST"}))
    assert attempt.outcome == "unknown"
    assert why in attempt.error


@pytest.fixture
def proxy(start_server, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return start_server()


@pytest.mark.parametrize("variable", ["http_proxy", "HTTP_PROXY", "all_proxy", "INTERLOCK_HTTP_PROXY"])
def test_a_proxy_needs_no_scheme(call, web, proxy, monkeypatch, variable):
    monkeypatch.setenv("INTERLOCK_HTTP_PROXY", "environment")
    monkeypatch.setenv(variable, proxy.url.replace("http://", "ada:secret@"))
    assert call({"url": web.url + "/pay"}).state == "completed"
    [sent] = proxy.requests
    assert (sent.target, sent.headers["Proxy-Authorization"]) == (web.url + "/pay", "Basic YWRhOnNlY3JldA==")


def test_no_proxy_is_obeyed(call, web, proxy, monkeypatch):
    monkeypatch.setenv("INTERLOCK_HTTP_PROXY", "environment")
    monkeypatch.setenv("http_proxy", proxy.url)
    monkeypatch.setenv("no_proxy", "shop.invalid, 127.0.0.1")
    call({"url": web.url})
    assert (len(web.requests), proxy.requests) == (1, [])


@pytest.mark.parametrize("given", ["ftp://ada:secret@127.0.0.1", "ada:secret@127.0.0.1:port", "http://"])
def test_a_wrong_proxy_is_named_and_its_password_is_not(call, web, settings, db, given):
    settings.INTERLOCK_HTTP_PROXY = given
    [finding] = [message.msg for message in checks.run_checks() if message.id == "interlock.E007"]
    attempt = last(call({"url": web.url, "method": "POST"}))
    assert (attempt.outcome, web.requests) == ("failed", [])
    for message in (finding, attempt.error):
        assert "INTERLOCK_HTTP_PROXY must be like" in message
        assert "secret" not in message
