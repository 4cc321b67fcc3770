import json

import pytest

from tests.connectors.conftest import http_process
from workflow_engine import ProcessDefinition, WorkflowEngine
from workflow_engine.testing import Player

URL = "https://shop.invalid/orders"


@pytest.fixture(autouse=True)
def _options(settings):
    settings.INTERLOCK_HTTP_HOSTS = ["shop.invalid", "other.invalid"]
    settings.INTERLOCK_HTTP_SECRET_SHOP = "never shown"
    settings.INTERLOCK_HTTP_SECRET_SHOP_HOSTS = ["shop.invalid"]


def findings(source):
    return WorkflowEngine.in_memory().check(ProcessDefinition.from_yaml(source))


EVERYTHING = {
    "method": "POST",
    "url": URL + "/{id}?key={secret:SHOP}",
    "path": {"id": "=1 + 1"},
    "query": {"filter.name": "a", "page": 2},
    "headers": {"Authorization": "Bearer {secret:SHOP}"},
    "body": {"lines": [{"count": "=2"}], "key": "{secret:SHOP}", "computed": "={secret: 1}"},
    "errors": {"404": "missing", "4xx": "other"},
    "idempotency_header": "Request-Id",
}


def test_a_full_task_is_clean_and_survives_both_formats():
    definition = ProcessDefinition.from_yaml(http_process(EVERYTHING))
    again = ProcessDefinition.from_yaml(ProcessDefinition.from_bpmn(definition.to_bpmn()).to_yaml())
    assert again.graph.nodes["call"].inputs == EVERYTHING
    assert findings(again.to_yaml()) == []


@pytest.mark.parametrize(
    ("inputs", "severity", "code", "words"),
    [
        ({"url": ""}, "error", "http_request", "'url' has no value"),
        ({"method": "FETCH"}, "error", "http_request", "'FETCH' is not a method"),
        ({"header": {}}, "error", "http_request", "Did you mean 'headers'?"),
        ({"url": "shop.invalid/orders"}, "error", "http_request", "must begin with https://"),
        ({"url": "https://shop.invalid:port"}, "error", "http_request", "cannot be read"),
        ({"url": "https://a:b@shop.invalid"}, "error", "http_request", "user name"),
        ({"url": "https://{a}.invalid", "path": {"a": 1}}, "error", "http_request", "host of the URL"),
        ({"url": URL + "/{id}"}, "error", "http_request", "placeholder {id}"),
        ({"query": "a=1"}, "error", "http_request", "must map names to values"),
        ({"headers": {"Content-Length": 1}}, "error", "http_request", "cannot be set"),
        ({"body": {}}, "error", "http_request", "A GET request has no 'body'"),
        ({"method": "PUT", "body": 1, "form": {}}, "error", "http_request", "not both"),
        ({"errors": {"500": "down"}}, "error", "http_request", "Only 400 to 499"),
        ({"headers": {"A": '="x {secret:SHOP}"'}}, "error", "http_request", "within an expression"),
        ({"url": f'="{URL}/" + string(1)'}, "error", "http_url", "joined from pieces"),
        ({"url": "https://third.invalid"}, "warning", "http_host", "INTERLOCK_HTTP_HOSTS"),
        ({"query": {"key": "{secret:SHOPS}"}}, "warning", "http_secret", "no secret SHOPS"),
        ({"url": "https://other.invalid/{secret:SHOP}"}, "warning", "http_secret", "may not be sent"),
        ({"headers": {"Authorization": "Bearer abc"}}, "warning", "http_secret", "Everyone who sees"),
    ],
)
def test_findings(inputs, severity, code, words):
    [problem] = findings(http_process({"url": URL} | inputs))
    assert (problem.severity, problem.code, problem.element) == (severity, code, "call")
    assert words in problem.message


@pytest.mark.parametrize(("method", "codes"), [("GET", []), ("POST", ["no_compensation"])])
def test_a_transaction_needs_to_undo_only_what_writes(method, codes):
    inner = json.loads(http_process({"url": URL, "method": method}))
    inner["nodes"][-1]["cancel"] = True
    nodes = [
        {"id": "begin", "kind": "start"},
        {**inner, "id": "booking", "kind": "transaction"},
        {"id": "cancelled", "kind": "boundary", "attached_to": "booking", "cancel": True},
        {"id": "over", "kind": "end"},
    ]
    found = findings(
        json.dumps({"id": "p", "nodes": nodes, "edges": ["begin -> booking -> over", "cancelled -> over"]})
    )
    assert [problem.code for problem in found if problem.element == "call"] == codes


@pytest.mark.parametrize(("method", "effect"), [("GET", "none"), ("POST", "once")])
def test_a_scenario_knows_the_effect_and_calls_nobody(web, method, effect):
    player = Player(ProcessDefinition.from_yaml(http_process({"url": web.url, "method": method})))
    player.start()
    assert ([call.effect for call in player.calls()], web.requests) == ([effect], [])
