"""What holds for every route."""

import re

import pytest
from django.db import OperationalError, connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from tests.api.processes import CHARGE, REVIEW
from workflow_engine.access.models import Token
from workflow_engine.api.resources import ROUTES
from workflow_engine.runtime.maintenance import search
from workflow_engine.users.roles import Role

READERS = "viewer analyst operator admin"
ROLES_OF_PATHS = [
    ("GET account/", " ".join(Role)),
    ("(GET|POST) requests/.*|GET request-forms/|POST instances/", "analyst operator participant admin"),
    ("POST request-forms/.*", "analyst operator admin"),  # and a participant whom that process lets in
    ("GET tasks/.*|POST tasks/.*/form/|.* (notifications|instances/.*/comments)/", f"{READERS} participant"),
    ("(GET|POST) absences/.*", "operator participant admin"),
    ("POST files/", "analyst operator participant worker admin"),
    (".* saved-reports/.*", READERS),
    ("GET intents/", f"{READERS} worker"),
    ("GET .*|POST decisions/.*/evaluate/", READERS),
    ("POST (definitions|checks|backtests|backtests/steps)/", "analyst admin"),
    ("POST (bulk/instances|instances/.*/start)/", "analyst operator admin"),
    ("POST tasks/.*", "operator participant admin"),
    ("POST ((bulk/)?messages|signals|intents/.*)/", "operator worker admin"),
    ("POST jobs/.*", "worker admin"),
    ("POST (purge|restore|calendars.*)/", "admin"),
    ("(POST|PATCH) (instances|attempts|incidents|batches|pauses|messages)/.*", "operator admin"),
]


@pytest.mark.parametrize("role", [*Role, None])
def test_every_route_against_every_role(api_as, role):
    api = api_as(role) if role else api_as()
    for route in ROUTES:
        path = re.sub(r"{\w+}", "1", route.template)
        allowed = next(
            roles for paths, roles in ROLES_OF_PATHS if re.fullmatch(paths, f"{route.method} {path}")
        )
        status = api.send(route.method, path).status_code
        assert status < 500
        needs_no_role = path in ("account/", "files/1/")  # a file is "not found" for those who may not see it
        assert (status != 403) == (role in allowed.split() or needs_no_role), (route.name, status)


def test_every_route_refuses_strangers(client, db):
    for method, path in [("GET", "schema/"), ("GET", "metrics/"), *((r.method, r.template) for r in ROUTES)]:
        response = client.generic(method, "/api/v1/" + re.sub(r"{\w+}", "1", path))
        assert (response.status_code, response["WWW-Authenticate"]) == (401, "Token"), path


def test_a_revoked_token_is_refused(api):
    assert api.get("account/") == {"name": "admin", "roles": ["admin"]}
    Token.objects.all().delete()
    assert "revoked" in api.get("account/", 401)["detail"]


@pytest.mark.parametrize("path", ["signals/", "jobs/fetch/"])
def test_a_session_needs_the_csrf_token(user_with, path):
    client, token = Client(enforce_csrf_checks=True), "t" * 32
    client.force_login(user_with("admin"))
    client.cookies["csrftoken"] = token
    body = {"name": "go"} if path == "signals/" else {"handlers": ["a"]}
    assert client.get("/api/v1/instances/").status_code == 200
    refused = client.post(f"/api/v1/{path}", body, "application/json")
    assert (refused.status_code, "CSRF" in refused.json()["detail"]) == (403, True)
    assert client.post(f"/api/v1/{path}", body, "application/json", HTTP_X_CSRFTOKEN=token).status_code < 300


def test_wrong_paths_and_methods_are_problems(api):
    api.get("nowhere/", 404)
    api.post("nowhere", status=404)
    api.get("instances/a%00/", 404)
    api.get(f"batches/{10**30}/", 404)
    api.get("tasks/?instance=%00", 400)
    for method in ("DELETE", "PUT", "OPTIONS", "PATCH"):
        assert "GET and POST" in api.expect(method, "instances/", None, 405)["detail"]
    assert api.send("GET", "signals/")["Allow"] == "POST"
    moved = api.send("POST", "signals?a=1")
    assert (moved.status_code, moved["Location"]) == (308, "/api/v1/signals/?a=1")


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("{", "line 1 column 2"),
        ("[]", "JSON object"),
        ("```json\n{}\n```", "near '```json"),
        ('{"definition": "review",\n}', '"review", }'),
        ("{}", "'definition' is needed."),
        ('{"definition": "review", "varables": {}}', "Did you mean 'variables'?"),
        ('{"definition": "review", "start": "no"}', "'start' must be a valid boolean"),
        ('{"definition": "review", "variables": {"a": NaN}}', "no NaN"),
        ('{"definition": "review", "variables": {"a": 1e999}}', "'a'"),
        ('{"definition": "review", "variables": {"a": 1e9999999999999999999}}', "too large"),
        ('{"definition": "review", "variables": {"a": "\\u0000"}}', "NUL"),
        ('{"definition": "review", "variables": {"a": "\\ud800"}}', "surrogate"),
        ('{"definition": "review", "id": "../a"}', "address"),
        pytest.param("[" * 100_000, "nested", id="deep"),
        (b'{"definition": "\xe9"}', "UTF-8"),
    ],
)
def test_a_bad_body_is_named(api, body, words):
    api.publish(REVIEW)
    assert words in api.post("instances/", body, 400)["detail"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_is_read_as_curl_and_windows_send_it(api, encoding):
    body = f'{{"definition": "{api.publish(REVIEW)}",\r\n"id": "订单"}}'.encode(encoding)
    response = api.client.generic("POST", "/api/v1/instances/", body, "application/x-www-form-urlencoded")
    assert response.json()["process_id"] == "订单"


def test_a_form_upload_is_not_taken_for_an_empty_body(api):
    api.start(REVIEW, "a")
    assert api.client.post("/api/v1/instances/a/terminate/", {"reason": "x"}).status_code == 415


@pytest.mark.parametrize(("setting", "size"), [(1_000, 1_001), (None, 20_000_001)])
def test_a_large_body_is_refused(api, settings, setting, size):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = setting
    assert f"{size - 1:,} bytes" in api.post("instances/", b" " * size, 413)["detail"]


@pytest.mark.parametrize(("error", "status"), [(OperationalError, 503), (KeyError, 500)])
def test_a_fault_is_a_problem_that_tells_no_secrets(api, monkeypatch, caplog, error, status):
    def broken(**filters):
        raise error("secret")

    monkeypatch.setattr(search, "instances", broken)
    api.client.raise_request_exception = False
    assert "secret" not in str(api.get("instances/", status))
    assert "secret" in caplog.text


def test_the_hosts_settings_change_nothing(api, settings, monkeypatch):
    api.start(REVIEW, "a")
    before = api.get("instances/"), api.get("schema/"), api.get("nowhere/", 404)
    settings.REST_FRAMEWORK = {
        "EXCEPTION_HANDLER": "missing.handler",
        "DEFAULT_THROTTLE_RATES": {"user": "0/day"},
        "UNAUTHENTICATED_USER": None,
        "URL_FORMAT_OVERRIDE": "state",
    }
    settings.MIDDLEWARE = [*settings.MIDDLEWARE, "django.contrib.auth.middleware.LoginRequiredMiddleware"]
    monkeypatch.setitem(connection.settings_dict, "ATOMIC_REQUESTS", True)
    api.client = Client(headers={"Authorization": f"Token {api.token}"})
    assert (api.get("instances/?state=running"), api.get("schema/"), api.get("nowhere/", 404)) == before
    assert api.post("jobs/fetch/", {"handlers": ["a"]}) == {"results": []}
    assert Client().get("/api/v1/instances/").status_code == 401


@pytest.mark.parametrize("path", ["instances/", "tasks/"])
def test_pages_go_both_ways_and_do_not_shift(api, path):
    for id in "abcde":
        api.start(REVIEW, id)
    everything = api.list(path)
    first = api.get(f"{path}?limit=2")
    second = api.get(first["next"])
    assert api.get(second["previous"]) == first
    gone = everything[0].get("instance_id") or everything[0]["process_id"]
    api.post(f"instances/{gone}/terminate/")
    third = api.get(api.get(first["next"])["next"])
    assert first["results"] + second["results"] + third["results"] == everything
    assert first["previous"] is third["next"] is None
    api.get(f"{path}?cursor=nonsense", 400)


def test_lists_take_as_many_queries_for_many_rows_as_for_few(api, engine):
    def grow(times):
        for _ in range(times):
            api.start(REVIEW, n=1)
            for report in ("complete", "refuse"):
                api.start(CHARGE)
                [job] = api.post("jobs/fetch/", {"handlers": ["payments.charge"]})["results"]
                api.post(f"jobs/{job['id']}/{report}/")
            api.post("messages/", {"name": "paid", "key": "k"}, 201)
            api.post("batches/", {"action": "suspend", "ids": ["none"]}, 201)

    def queries(path):
        with CaptureQueriesContext(connection) as captured:
            assert api.list(path), path
        return len(captured)

    paths = (
        "definitions instances tasks attempts incidents intents messages batches audit audit/instances events"
    )
    grow(1)
    few = {path: queries(f"{path}/") for path in paths.split()}
    grow(3)
    assert {path: queries(f"{path}/") for path in few} == few
