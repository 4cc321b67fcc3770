import json
import logging
from base64 import b64encode
from html import escape
from urllib.parse import quote, quote_plus

import pytest

from tests.connectors.conftest import calling, last
from tests.connectors.servers import reply

SECRET = 'Tr0ub4dor/&+ "horse"=Staple'
TRACES = ("Tr0ub4dor", "tr0ub4dor", "Staple", "staple")
BEARER = {"Authorization": "Bearer {secret:SHOP}"}


@pytest.fixture(autouse=True)
def _secret(web, monkeypatch):
    monkeypatch.setenv("INTERLOCK_HTTP_SECRET_SHOP", SECRET + "\n")
    monkeypatch.setenv("INTERLOCK_HTTP_SECRET_SHOP_HOSTS", web.url)


@pytest.fixture
def other(web, start_server, settings):
    """Allowed, but not for the secret."""
    server = start_server()
    settings.INTERLOCK_HTTP_HOSTS = [web.url, server.url]
    return server


def test_a_secret_is_encoded_for_its_place(call, web):
    named = "{secret: shop}"
    url = f"{web.url}/hook/{named}?a={named}"
    call({"method": "POST", "url": url, "query": {"b": named}, "headers": BEARER, "body": {"c": [named]}})
    [sent], whole = web.requests, quote(SECRET, safe="")
    assert sent.target == f"/hook/{quote(SECRET)}?a={whole}&b={whole}"
    assert sent.headers["Authorization"] == f"Bearer {SECRET}"
    assert json.loads(sent.body) == {"c": [SECRET]}


def test_a_variable_cannot_name_a_secret(call, web):
    places = {"query": {"q": "=typed"}, "headers": {"X-Note": "=typed"}, "body": "={a: typed}"}
    variables = {"typed": "{secret:SHOP}", "link": web.url + "/{secret:SHOP}"}
    call({"method": "POST", "url": web.url + "/{id}", "path": {"id": "=typed"}, **places}, variables)
    call({"url": "=link"}, variables)
    assert len(web.requests) == 2
    assert not any("Tr0ub4dor" in f"{sent} {sent.headers}" for sent in web.requests)


def test_a_secret_goes_only_to_its_hosts(call, other, settings):
    assert "may not be sent to" in last(call({"url": other.url, "headers": BEARER})).error
    settings.INTERLOCK_HTTP_SECRET_UNBOUND = "value"
    assert "may not be sent to" in last(call({"url": other.url + "/{secret:UNBOUND}"})).error
    assert "There is no secret NONE" in last(call({"url": other.url + "/{secret:NONE}"})).error
    assert other.requests == []


def test_a_redirect_to_another_host_leaves_the_headers_behind(call, web, other):
    web.answers(reply(307, Location="/moved"), reply(307, Location=other.url))
    instance = call({"method": "PUT", "url": web.url, "headers": {"X-Key": "{secret:SHOP}"}, "body": 1})
    assert [sent.headers["X-Key"] for sent in (*web.requests, *other.requests)] == [SECRET, SECRET, None]
    assert other.requests[0].headers["Idempotency-Key"] == last(instance).idempotency_key
    assert other.requests[0].headers["Content-Type"] == "application/json"


@pytest.mark.parametrize(("query", "body"), [("", "{secret:SHOP}"), ("?key=" + quote_plus(SECRET), 1)])
def test_a_redirect_does_not_carry_a_secret_away(call, web, other, query, body):
    web.answers(reply(307, Location=other.url + query))
    assert "may not be sent to" in last(call({"method": "POST", "url": web.url, "body": body})).error
    assert other.requests == []


def broken_header(handler):
    handler.wfile.write(f"HTTP/1.1 200 OK\r\nno header {SECRET}\r\n\r\n".encode())


ECHOES = " ".join([SECRET, quote(SECRET), quote_plus(SECRET), escape(SECRET), json.dumps(SECRET)])


@pytest.mark.parametrize(
    "answer",
    [
        reply(200, {"seen": [ECHOES], SECRET: 1}, X_Echo=ECHOES),
        reply(200, ECHOES.encode()),
        reply(402, {"seen": ECHOES}),
        reply(401, b"." * 290 + ECHOES.encode()),
        reply(500, ECHOES.encode()),
        broken_header,
    ],
    ids=["json", "text", "business error", "at the cut", "500", "broken header"],
)
def test_an_echo_is_stored_and_logged_nowhere(world, web, caplog, answer):
    caplog.set_level(logging.DEBUG)
    web.answers(answer)
    inputs = {"method": "POST", "url": web.url + "/{secret:SHOP}", "headers": BEARER, "errors": {402: "no"}}
    instance = calling(world)(inputs)
    everything = f"{instance.export()} {list(instance.events())} {caplog.text}"
    assert len(web.requests) == 1
    assert "[secret]" in everything
    assert [trace for trace in TRACES if trace in everything] == []


@pytest.mark.parametrize("before", ["", "a", "ab"])
def test_an_echo_in_base64_or_in_a_later_call_is_hidden(call, web, before):
    web.answers(reply(200, b64encode(f"{before}{SECRET}.".encode())))
    body = call({"url": web.url}).get_variable("response")["body"]
    assert len(body.replace("[secret]", "")) < 8


def test_a_secret_of_digits_is_hidden_as_a_number_too(call, web, settings):
    settings.INTERLOCK_HTTP_SECRET_PIN = "48151623"
    web.answers(reply(200, {"pin": 48151623, "count": 4, "price": 1.5}))
    assert call({"url": web.url}).get_variable("response")["body"] == {
        "pin": "[secret]",
        "count": 4,
        "price": 1.5,
    }
