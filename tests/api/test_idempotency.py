from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection
from django.test import Client

from tests.api.processes import CHARGE, REVIEW
from workflow_engine.access.models import IdempotencyKey
from workflow_engine.store.models import Instance, Message

START = {"definition": "review"}
FETCH = {"handlers": ["payments.charge"]}


def send(api, path, body, key="k", method="post"):
    client = Client(headers={"Authorization": f"Token {api.token}", "Idempotency-Key": key})
    return getattr(client, method)(f"/api/v1/{path}", body, "application/json")


def test_a_resend_acts_once_and_gets_the_first_answer(api):
    api.publish(REVIEW)
    first = send(api, "instances/", START)
    api.post(f"instances/{first.json()['process_id']}/suspend/")
    again = send(api, "instances/", START)
    assert (again.status_code, again.content, again["Location"]) == (201, first.content, first["Location"])
    assert ("Idempotent-Replayed" in first, again["Idempotent-Replayed"]) == (False, "true")
    assert Instance.objects.count() == 1


def test_a_resent_edit_does_not_undo_a_later_one(api):
    api.start(REVIEW, "a")
    send(api, "instances/a/variables/", {"n": 1}, method="patch")
    api.patch("instances/a/variables/", {"n": 2})
    send(api, "instances/a/variables/", {"n": 1}, method="patch")
    assert api.get("instances/a/")["variables"] == {"n": 2}


@pytest.mark.parametrize(("path", "body"), [("messages/", {"name": "other"}), ("signals/", {"name": "paid"})])
def test_a_key_is_for_one_request(api, path, body):
    send(api, "messages/", {"name": "paid"})
    refused = send(api, path, body)
    assert (refused.status_code, refused.json()["code"]) == (422, "key_reused")
    assert Message.objects.count() == 1


def test_keys_are_each_users_own_and_expire(api, api_as):
    send(api, "messages/", {"name": "paid"})
    send(api_as("admin", name="grace"), "messages/", {"name": "paid"})
    assert Message.objects.count() == 2
    IdempotencyKey.objects.update(expires_at="2020-01-01T00:00Z")
    send(api, "messages/", {"name": "paid"})
    assert Message.objects.count() == 3


def test_a_refusal_leaves_the_key_unused(api):
    assert send(api, "instances/", START).status_code == 404
    api.publish(REVIEW)
    assert send(api, "instances/", START).status_code == 201


@pytest.mark.parametrize("key", ["", " ", "k" * 256])
def test_a_key_that_cannot_protect_is_refused(api, key):
    assert send(api, "messages/", {"name": "paid"}, key).status_code == 400
    assert not Message.objects.exists()


def test_a_resent_fetch_gets_its_jobs_while_they_are_open(api):
    assert send(api, "jobs/fetch/", FETCH).json() == {"results": []}
    api.start(CHARGE, "a")
    api.start(CHARGE, "b")
    [job] = send(api, "jobs/fetch/", FETCH).json()["results"]
    assert send(api, "jobs/fetch/", FETCH).json()["results"] == [job]
    api.post(f"jobs/{job['id']}/error/")
    assert "is over" in send(api, "jobs/fetch/", FETCH).json()["detail"]
    assert len(api.list("attempts/")) == 1


@pytest.mark.django_db(transaction=True)
def test_several_at_once_act_once(api):
    api.publish(REVIEW)
    together = Barrier(4)

    def start(_):
        together.wait(30)
        try:
            return send(api, "instances/", START).json()["process_id"]
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(start, range(4))) == {Instance.objects.get().id}


def test_the_document_offers_the_header_wherever_something_changes(api):
    without = {
        f"{method} {path}"
        for path, operations in api.get("schema/")["paths"].items()
        for method, operation in operations.items()
        if method != "get" and "Idempotency-Key" not in [found["name"] for found in operation["parameters"]]
    }
    assert without == {
        f"post /{path}/"
        for path in ("checks", "decisions/{id}/evaluate", "request-forms/{id}", "tasks/{id}/form")
    } | {"post /backtests/", "post /backtests/steps/"}
