"""What the HTTP task sends, and to whom."""

import json
import os
import socket
import ssl
import subprocess
import sys
from decimal import Decimal
from urllib.parse import parse_qsl, unquote, urlsplit

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.connectors.conftest import calling, http_process, last
from tests.connectors.servers import reply
from workflow_engine.connectors.http import hosts, request
from workflow_engine.errors import InvalidInput


def test_a_request_and_its_answer(world, web):
    web.answers(reply(201, {"id": 7, "total": 0.1}, Set_Cookie="session=1", ETag="a"))
    inputs = {
        "method": "post",
        "url": web.url + "/orders/{order}/lines?v=2",
        "path": {"order": "=order"},
        "query": {"tag": "=tags", "none": "=null", "dry": False, "small": "=0.0000001"},
        "headers": {"X-Customer": "=name", "X-Absent": "=null"},
        "body": {"name": "=name", "due": '=date("2030-01-31")', "lines": [1, "=1 + 1"]},
    }
    variables = {"order": "a/b?c#d", "tags": ["x&y=1", "é"], "name": 'Zoë "Z"', "status": "mine"}
    instance = calling(world)(inputs, variables)

    [sent] = web.requests
    assert sent.method == "POST"
    assert sent.target == "/orders/a%2Fb%3Fc%23d/lines?v=2&tag=x%26y%3D1&tag=%C3%A9&dry=false&small=0.0000001"
    assert sent.headers["X-Customer"].encode("latin-1").decode() == 'Zoë "Z"'
    assert "X-Absent" not in sent.headers
    assert sent.headers["Idempotency-Key"] == last(instance).idempotency_key
    assert sent.headers["Content-Type"] == "application/json"
    assert json.loads(sent.body) == {"name": 'Zoë "Z"', "due": "2030-01-31", "lines": [1, 2]}
    response = instance.get_variable("response")
    assert (response["status"], response["body"]) == (201, {"id": 7, "total": 0.1})
    assert response["headers"]["etag"] == "a"
    assert "set-cookie" not in response["headers"]
    assert (instance.state, instance.get_variable("status")) == ("completed", "mine")


def test_a_form_and_another_name_for_the_key(call, web):
    inputs = {"method": "POST", "url": web.url, "form": {"a b": "=text"}, "idempotency_header": "Request-Id"}
    instance = call(inputs, {"text": "1&c=2"})
    [sent] = web.requests
    assert sent.body == b"a%20b=1%26c%3D2"
    assert sent.headers["Content-Type"] == "application/x-www-form-urlencoded"
    assert (sent.headers["Request-Id"], sent.headers["Idempotency-Key"]) == (
        last(instance).idempotency_key,
        None,
    )


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*"/\\.?#&=@:;%+ {}\r\n\té中", "%2e", "..", "{id}", "{secret:A}"])).map("".join)
)
def test_no_value_changes_the_shape_of_a_url(value):
    inputs = {"url": "https://host.invalid/a/{id}/b?q={id}", "path": {"id": value}, "query": {"r": value}}
    written = {**inputs, "path": {"id": "=id"}, "query": {"r": "=id"}}
    if value in ("", ".", ".."):
        with pytest.raises(InvalidInput, match="would address something else"):
            request.build(inputs, written, "key", pytest.fail)
        return
    url = urlsplit(str(request.build(inputs, written, "key", pytest.fail).url))
    assert url.netloc == "host.invalid"
    assert [unquote(segment) for segment in url.path.split("/")] == ["", "a", value, "b"]
    assert parse_qsl(url.query) == [("q", value), ("r", value)]


@pytest.mark.parametrize(
    ("inputs", "value", "why"),
    [
        ({"headers": {"X-Note": "=value"}}, "a\r\nX-Admin: yes", "line break"),
        ({"headers": "=value"}, {"X-A: b\r\nX-C": "d"}, "cannot be a header's name"),
        ({"headers": "=value"}, {"host": "other"}, "belongs to the connection"),
        ({"path": {"id": "=value"}}, None, "is null"),
        ({"path": {"id": "=value"}}, "..", "would address something else"),
        ({"query": {"q": "=value"}}, {"a": 1}, "is a context"),
        ({"method": "=value"}, "GET / HTTP/1.1", "is not a method"),
        ({"url": "=value"}, "orders/1", "must begin with https://"),
        ({"heders": "=value"}, {}, "Did you mean 'headers'?"),
    ],
)
def test_a_value_that_does_not_fit_is_refused_once(call, web, inputs, value, why):
    usual = {"url": web.url + "/{id}", "path": {"id": 1}, "method": "POST"}
    instance = call(usual | inputs, {"value": value}, retry={"max_retries": 2})
    [attempt] = instance.stages()["call"].attempts
    assert (attempt.outcome, web.requests) == ("failed", [])
    assert why in attempt.error


def test_variables_never_stand_in_for_missing_inputs(call, web):
    assert "has no inputs" in last(call(None, {"url": web.url})).error
    assert web.requests == []


def test_no_host_is_allowed_by_default(call, start_server):
    server = start_server()
    attempt = last(call({"url": server.url, "method": "POST"}))
    assert (attempt.outcome, server.requests) == ("failed", [])
    assert f"Calls to {server.url} are not allowed" in attempt.error


def test_a_computed_url_is_held_to_the_list(call, web, start_server):
    other = start_server()
    assert call({"url": "=next"}, {"next": web.url + "/page?n=2"}).state == "completed"
    for url in (other.url, f"{web.url}@{other.url.removeprefix('http://')}"):
        assert last(call({"url": "=next"}, {"next": url})).outcome == "failed"
    assert ([sent.target for sent in web.requests], other.requests) == (["/page?n=2"], [])


@pytest.mark.parametrize(
    ("entry", "url", "listed"),
    [
        ("API.shop.invalid", "https://api.SHOP.invalid:443/a", True),
        ("https://api.shop.invalid/", "https://api.shop.invalid", True),
        ("api.shop.invalid", "http://api.shop.invalid", False),
        ("api.shop.invalid", "https://api.shop.invalid:8443", False),
        ("api.shop.invalid", "https://api.shop.invalid.other.invalid", False),
        ("http://erp.invalid:8080", "http://erp.invalid:8080", True),
        ("*.shop.invalid", "https://a.b.shop.invalid", True),
        ("*.shop.invalid", "https://shop.invalid", False),
        ("*.shop.invalid", "https://workshop.invalid", False),
        ("bücher.invalid", "https://xn--bcher-kva.invalid", True),
        ("localhost:8000", "http://localhost:8000", True),
    ],
)
def test_entries_of_a_host_list(monkeypatch, entry, url, listed):
    monkeypatch.setenv("SOME_HOSTS", f"first.invalid, {entry}")
    assert hosts.is_listed(httpx.URL(url), "SOME_HOSTS") is listed


def test_an_entry_with_a_path_is_named(call, web, settings):
    settings.INTERLOCK_HTTP_HOSTS = [web.url + "/only/here"]
    assert "without a path" in last(call({"url": web.url + "/only/here"})).error


def test_the_environments_proxy_is_used_only_on_request(call, web, start_server, settings, monkeypatch):
    proxy = start_server()
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("http_proxy", proxy.url)
    call({"url": web.url + "/direct"})
    for settings.INTERLOCK_HTTP_PROXY in ("environment", proxy.url):
        call({"url": web.url + "/proxied"})
    assert [sent.target for sent in web.requests] == ["/direct"]
    assert [sent.target for sent in proxy.requests] == [web.url + "/proxied"] * 2


def test_a_tunnel_that_the_proxy_denies_has_sent_nothing(call, web, start_server, settings):
    proxy, url = start_server(), web.url.replace("http", "https")
    proxy.answers(reply(403))
    settings.INTERLOCK_HTTP_PROXY, settings.INTERLOCK_HTTP_HOSTS = proxy.url, [url]
    assert last(call({"url": url, "method": "POST"})).outcome == "failed"
    assert [sent.method for sent in proxy.requests] == ["CONNECT"]


def test_an_unknown_host_is_a_refusal(call, settings, monkeypatch):
    def no_such_name(*arguments, **options):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", no_such_name)
    settings.INTERLOCK_HTTP_HOSTS = ["shop.invalid"]
    attempt = last(call({"url": "https://shop.invalid/orders", "method": "POST"}))
    assert attempt.outcome == "failed"
    assert "POST https://shop.invalid/orders was not sent" in attempt.error
    assert "Name or service not known" in attempt.error


def test_certificates_are_verified(call, start_server, settings, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext"
    subprocess.run(
        [*make.split(), "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate],
        check=True,
        capture_output=True,
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    server = start_server(tls=tls)
    settings.INTERLOCK_HTTP_HOSTS = [server.url]
    attempt = last(call({"url": server.url, "method": "POST"}))
    assert (attempt.outcome, server.requests) == ("failed", [])
    assert "CERTIFICATE_VERIFY_FAILED" in attempt.error
    settings.INTERLOCK_HTTP_CA_FILE = str(certificate)
    assert call({"url": server.url, "method": "POST"}).state == "completed"


def test_it_runs_without_django(web):
    web.answers(reply(200, {"rate": 1.25}))
    script = (
        "import sys, workflow_engine as w\n"
        "instance = w.ProcessInstance('a', w.ProcessDefinition.from_yaml(sys.argv[1]))\n"
        "instance.start()\n"
        "print(instance.get_variable('rate'), 'django' in sys.modules)"
    )
    source = http_process({"url": web.url}, outputs={"rate": "=result.response.body.rate"})
    environment = {"INTERLOCK_HTTP_HOSTS": web.url}
    assert subprocess.check_output([sys.executable, "-c", script, source], env=environment) == b"1.25 False\n"


def test_a_long_number_is_sent_with_every_digit(call, web):
    inputs = {"method": "POST", "url": web.url, "query": {"sum": "=amount"}, "body": {"sums": "=[amount]"}}
    call(inputs, {"amount": Decimal("12345678901234567.89")})
    [sent] = web.requests
    assert (sent.target, sent.body) == ("/?sum=12345678901234567.89", b'{"sums":[12345678901234567.89]}')
