"""What the HTTP task makes of each answer, and of none."""

import gzip
import json
import threading
import time
import tracemalloc

import pytest

from tests.connectors.conftest import calling, http_process, last
from tests.connectors.servers import hang_up, reply
from tests.support.server import wait_until

RETRY = {"max_retries": 2}


@pytest.mark.parametrize(
    ("method", "keys", "effect", "outcome", "requests"),
    [
        ("GET", {}, "none", "failed", 3),
        ("PUT", {}, "idempotent", "unknown", 3),
        ("delete", {}, "idempotent", "unknown", 3),
        ("POST", {}, "once", "unknown", 1),
        ("PATCH", {}, "once", "unknown", 1),
        ('="GET"', {}, "once", "unknown", 1),
        ("POST", {"effect": "idempotent"}, "idempotent", "unknown", 3),
        ("POST", {"effect": "none"}, "none", "failed", 3),
        ("GET", {"effect": "once"}, "once", "unknown", 1),
    ],
)
@pytest.mark.parametrize("answer", [hang_up, reply(500)], ids=["no answer", "500"])
def test_doubt_follows_the_effect(call, web, answer, method, keys, effect, outcome, requests):
    web.answers(answer)
    attempt = last(call({"url": web.url, "method": method}, retry=RETRY, **keys))
    assert (attempt.effect, attempt.outcome, len(web.requests)) == (effect, outcome, requests)
    assert {sent.headers["Idempotency-Key"] for sent in web.requests} == {attempt.idempotency_key}


def test_a_refused_connection_is_retried_even_for_a_post(call, settings, closed_port):
    settings.INTERLOCK_HTTP_HOSTS = [f"127.0.0.1:{closed_port}"]
    instance = call({"url": f"http://127.0.0.1:{closed_port}", "method": "POST"}, retry=RETRY)
    assert [attempt.outcome for attempt in instance.stages()["call"].attempts] == ["failed"] * 3


@pytest.mark.parametrize(("status", "requests"), [(400, 1), (404, 1), (408, 3), (409, 3)])
def test_a_4xx_is_a_refusal(call, web, status, requests):
    web.answers(reply(status, {"why": "no stock"}))
    attempt = last(call({"url": web.url + "/orders?q=1", "method": "POST"}, retry=RETRY))
    assert (attempt.outcome, len(web.requests)) == ("failed", requests)
    assert attempt.error.startswith(f"POST {web.url}/orders was answered with {status} ")
    assert attempt.error.endswith('{"why": "no stock"}')


@pytest.mark.parametrize(("status", "end"), [(402, "declined"), (404, "other"), (429, None), (500, None)])
def test_mapped_statuses_are_business_errors(call, memory, web, status, end):
    web.answers(reply(status, {"reason": "expired"}))
    inputs = {"url": web.url, "method": "POST", "errors": {402: "declined", "4XX": "other"}}
    process = json.loads(http_process(inputs))
    for code in ("declined", "other"):
        process["nodes"] += [
            {"id": f"on_{code}", "kind": "boundary", "attached_to": "call", "error": code},
            {"id": code, "kind": "end", "output": [code, "=response.body.reason"]},
        ]
        process["edges"].append(f"on_{code} -> {code}")
    outputs = [
        event.data["value"] for event in memory.start(json.dumps(process)).events() if "output" in event.type
    ]
    assert outputs == ([[end, "expired"]] if end else [])


@pytest.mark.parametrize(
    ("method", "answer", "keys", "seconds"),
    [
        ("POST", reply(429, Retry_After=120), {}, 120),
        ("POST", reply(429, Retry_After=120), {"retry": {"backoff": "1s", "max_backoff": "5s"}}, 120),
        ("POST", reply(429, Retry_After=1), {"retry": {"backoff": "30s"}}, 30),
        ("POST", reply(429, Retry_After="soon"), {}, 10),
        ("POST", reply(429, Retry_After="9" * 400), {}, 86400),
        ("PUT", reply(503, Retry_After=45), {}, 45),
        (
            "POST",
            reply(429, Date="Mon, 01 Jan 2001 10:00:00 GMT", Retry_After="Mon, 01 Jan 2001 10:05:00 GMT"),
            {},
            300,
        ),
    ],
)
def test_retry_after_is_honoured(world, web, method, answer, keys, seconds):
    web.answers(answer, reply())
    instance = calling(world)({"url": web.url, "method": method}, **keys)
    world.advance(f"{seconds - 1}s")
    assert len(web.requests) == 1
    world.advance("1s")
    assert (len(web.requests), instance.state) == (2, "completed")


@pytest.mark.parametrize(
    ("status", "keys", "requests", "outcome"),
    [(429, {}, 4, "failed"), (429, {"retry": {"max_retries": 0}}, 1, "failed"), (503, {}, 1, "unknown")],
)
def test_retry_after_has_bounds_and_clears_no_doubt(call, memory, web, status, keys, requests, outcome):
    web.answers(reply(status, Retry_After=1))
    instance = call({"url": web.url, "method": "POST"}, **keys)
    memory.advance("1h")
    assert (len(web.requests), last(instance).outcome) == (requests, outcome)


def test_the_time_limit_covers_an_answer_that_drips(call, web, settings):
    def drip(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
        while True:
            handler.wfile.write(b"a")
            time.sleep(0.02)

    settings.INTERLOCK_HTTP_TIMEOUT = 1
    web.answers(drip)
    attempt = last(call({"url": web.url, "method": "POST"}))
    assert attempt.outcome == "unknown"
    assert "was sent, and not answered: The time limit" in attempt.error


def test_an_answer_after_the_tasks_timeout_settles_it(call, web):
    given_up = threading.Event()
    web.answers(lambda handler: (given_up.wait(), reply(201)(handler)))
    instance = call({"url": web.url, "method": "POST"}, timeout="PT0.1S")
    assert last(instance).outcome == "unknown"
    given_up.set()
    wait_until(lambda: last(instance).outcome == "succeeded")


def endless(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
    while True:
        handler.wfile.write(b"a" * 65536)


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        (endless, "larger than 1,000,000 bytes"),
        (reply(200, gzip.compress(bytes(60_000_000), 1), Content_Encoding="gzip"), "larger than 1,000,000"),
        (reply(200, gzip.compress(b"text")[:-4], Content_Encoding="gzip"), "cannot be unpacked"),
        (reply(200, b"half", Content_Length=8), "without sending complete message body"),
    ],
    ids=["endless", "packed", "broken", "cut short"],
)
def test_a_success_that_cannot_be_read_is_not_repeated(call, web, answer, why):
    call({"url": web.url})  # imports would count as memory
    web.answers(answer)
    tracemalloc.start()
    attempt = last(call({"url": web.url, "method": "POST"}, retry=RETRY))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (attempt.outcome, len(web.requests)) == ("unknown", 2)
    assert "was answered with 200 OK" in attempt.error
    assert why in attempt.error
    assert peak < 10_000_000


def test_a_refusal_stands_whatever_its_body(call, web, settings):
    settings.INTERLOCK_HTTP_MAX_RESPONSE = 10
    web.answers(reply(400, b"a" * 11))
    assert last(call({"url": web.url, "method": "POST"})).outcome == "failed"


JSON = {"Content_Type": "application/problem+json"}


@pytest.mark.parametrize(
    ("answer", "body"),
    [
        (reply(204), None),
        (reply(200, gzip.compress(b"[1]"), Content_Encoding="gzip", **JSON), [1]),
        (reply(200, "\ufeff[1]".encode("utf-16-le"), **JSON), [1]),
        (reply(200, "é".encode("latin-1"), Content_Type="text/plain; charset=ISO-8859-1"), "é"),
        (reply(200, b"a\0\xff", Content_Type="text/plain; charset=none"), "a\ufffd\ufffd"),
        *(
            (reply(200, text.encode(), **JSON), text)
            for text in ("{oops", "[NaN]", '"\\u0000"', '"\\ud800"', "1e999", "[" * 5000 + "]" * 5000)
        ),
    ],
    ids=range(11),
)
def test_any_body_can_be_stored(world, web, answer, body):
    web.answers(answer)
    instance = calling(world)({"url": web.url, "method": "POST"})
    assert (instance.state, instance.get_variable("response")["body"]) == ("completed", body)


@pytest.mark.parametrize(
    ("method", "status", "then", "second", "outcome"),
    [
        ("GET", 302, 200, "GET", "succeeded"),
        ("POST", 307, 200, "POST", "succeeded"),
        ("POST", 308, 404, "POST", "failed"),
        ("POST", 303, 200, "GET", "succeeded"),
        ("POST", 303, 404, "GET", "unknown"),
        ("POST", 301, 200, None, "unknown"),
    ],
)
def test_redirects(call, web, method, status, then, second, outcome):
    web.answers(reply(status, Location="../new"), reply(then))
    body = {"body": [1]} if method == "POST" else {}
    assert last(call({"url": web.url + "/a/old", "method": method, **body})).outcome == outcome
    followed = [(sent.method, sent.target, sent.body) for sent in web.requests[1:]]
    assert followed == ([(second, "/new", b"[1]" if second == "POST" else b"")] if second else [])


@pytest.mark.parametrize(("status", "outcome"), [(307, "failed"), (303, "unknown")])
def test_a_redirect_cannot_leave_the_list(call, web, start_server, status, outcome):
    other = start_server()
    web.answers(reply(status, Location=other.url))
    attempt = last(call({"url": web.url, "method": "POST"}))
    assert (attempt.outcome, other.requests) == (outcome, [])
    assert f"Calls to {other.url} are not allowed" in attempt.error


def test_redirects_end(call, web):
    web.answers(reply(302, Location="/again"))
    assert "more than 5 redirects" in last(call({"url": web.url})).error
    assert len(web.requests) == 6


@pytest.mark.parametrize(("last_answer", "outcome"), [(409, "unknown"), (200, "succeeded")])
def test_a_mapped_status_does_not_clear_the_doubt_of_an_earlier_request(call, web, last_answer, outcome):
    web.answers(hang_up, reply(409), reply(last_answer))
    inputs = {"url": web.url, "method": "POST", "errors": {"4xx": "declined"}}
    assert last(call(inputs, effect="idempotent", retry=RETRY)).outcome == outcome
