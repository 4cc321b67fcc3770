"""Messages, repairs, batches and the installation's routes."""

from copy import deepcopy

import pytest

from tests.api.processes import REVIEW, WAITS
from workflow_engine.store.base import WorkerStatus
from workflow_engine.store.database import presence


def at(api, id):
    return api.get(f"instances/{id}/")["current_node_id"]


def test_messages_signals_and_timers(api, engine):
    api.start(WAITS, "7")
    assert api.get("instances/7/why/")["waits"][0]["node_id"] == "paid"
    message = {"name": "paid", "key": 7, "variables": {"sum": 5}, "ttl": "5m", "id": "m1"}
    assert api.post("messages/", message, 201) == {"duplicate": False}
    assert api.post("messages/", message, 200) == {"duplicate": True}
    api.post("messages/", {"name": "paid", "ttl": "soon"}, 400)
    engine.run_until_idle()
    [sent] = api.list("messages/?state=delivered")
    assert (sent["id"], sent["receiver"], sent["actor"], sent["variables"]) == (
        "m1",
        "7",
        "admin",
        {"sum": 5},
    )

    assert api.post("signals/", {"name": "opened"}, 201) == {"reached": 1}
    engine.run_until_idle()
    [timer] = api.list("instances/7/subscriptions/")
    api.post("instances/7/move-timer/", {"timer": timer["id"], "due": "2099-01-01T00:00:00Z"})
    [moved] = api.get("instances/7/preview/?operation=terminate")["timers"]
    assert moved["due"] == "2099-01-01T00:00:00+00:00"
    assert api.post("instances/7/fire-timer/", {"timer": "later"})["state"] == "completed"


def test_tokens(api):
    api.start(WAITS, "a")
    assert api.post("instances/a/move-token/", {"source": "paid", "target": "later"})["tokens"] == {
        "later": 1
    }
    assert api.post("instances/a/add-token/", {"node": "opened"})["tokens"] == {"later": 1, "opened": 1}
    assert api.post("instances/a/cancel-token/", {"node": "later", "reason": "x"})["tokens"] == {"opened": 1}
    latest = api.list("audit/instances/")[0]
    assert (latest["actor"], latest["events"][0]["type"]) == ("admin", "token.cancelled")


def test_migration(api):
    api.start(WAITS, "a")
    api.publish("id: waits\nnodes: [{id: start, kind: start}, {id: end, kind: end}]\nedges: [start -> end]")
    api.publish(WAITS.replace("1h", "2h"))
    assert api.get("mappings/?definition=waits&source=1&target=2")["mapping"]["paid"] is None
    assert api.post("instances/a/migrate/", {"version": 2, "dry_run": True})["obstacles"]
    api.post("instances/a/migrate/", {"version": 2}, 409)
    assert api.post("instances/a/migrate/", {"version": 3})["obstacles"] == []
    assert api.get("instances/a/")["definition_version"] == 3


def test_export_purge_and_restore(api):
    api.start(REVIEW, "a", sum={"$number": "0.12345678901234567890123"})
    export = api.get("instances/a/export/")
    api.post("restore/", export, 409)
    api.post("instances/a/terminate/")
    assert api.post("purge/", {"older_than": "1d"}) == {"instances": 0, "files": 0}
    assert api.post("purge/", {"older_than": 0}) == {"instances": 1, "files": 0}
    api.get("instances/a/", 404)
    api.post("restore/", {"format": export["format"]}, 400)
    assert api.post("restore/", export, 201)["current_node_id"] == "check"
    assert api.get("instances/a/export/") == export


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (("instance", "id"), {}),
        (("instance", "uid"), 10**30),
        (("history", 0, 0), 10**30),
        (("history", 0, 3), []),
        (("history", 0, 3, 0), None),
        (("history", 0, 3, 0, 3), "x"),
    ],
)
def test_a_damaged_export_is_refused(api, path, value):
    api.start(REVIEW, "a")
    export = api.get("instances/a/export/")
    place = export["instances"][0]
    place["instance"] |= {"id": "copy", "uid": "copy"}
    whole = deepcopy(export)
    for step in path[:-1]:
        place = place[step]
    place[path[-1]] = value
    assert "damaged" in api.post("restore/", export, 400)["detail"]
    api.post("restore/", whole, 201)


@pytest.mark.parametrize("filters", [{"state": True}, {"definition": ["a"]}, {"defintion": "a"}])
def test_a_batch_with_a_wrong_filter_is_refused(api, filters):
    assert "'filters." in api.post("batches/", {"action": "suspend", "filters": filters}, 400)["detail"]


def test_a_batch(api, engine):
    for id in "abc":
        api.start(REVIEW, id)
    api.post("instances/b/suspend/")
    batch = api.post("batches/", {"action": "suspend", "filters": {"definition": "review"}}, 201)
    dropped = api.post("batches/", {"action": "terminate", "ids": ["a"], "reason": "x"}, 201)
    assert api.post(f"batches/{dropped['id']}/cancel/")["state"] == "cancelled"
    engine.run_until_idle()
    done = api.get(f"batches/{batch['id']}/")
    assert (done["succeeded"], done["failed"], api.list("batches/?state=completed")) == (2, 1, [done])
    assert [item["instance_id"] for item in api.list(f"batches/{batch['id']}/results/?state=failed")] == ["b"]


def test_a_wrong_item_of_a_bulk_request_takes_no_other_with_it(api, engine):
    good = {"definition": api.publish(WAITS), "id": "a"}
    items = [good, {"definition": "none"}, good, {"id": "x"}, 5, good | {"id": "b"}]
    results = api.post("bulk/instances/", {"instances": items})["results"]
    assert [(each["status"], each["id"]) for each in results] == [
        *[(201, "a"), (404, None), (200, "a"), (400, None), (400, None), (201, "b")]
    ]
    messages = [{"name": "paid", "key": "a"}, {"name": ""}, {"name": "paid", "key": "b"}]
    results = api.post("bulk/messages/", {"messages": messages})["results"]
    engine.run_until_idle()
    assert [each["status"] for each in results] == [201, 400, 201]
    assert at(api, "a") == at(api, "b") == "opened"
    api.post("bulk/messages/", {"messages": [{}] * 1_001}, 400)


def test_workers(api, engine):
    presence.report(WorkerStatus("w1", engine.context.now(), engine.context.now(), 8, 2, ["a"]))
    [worker] = api.list("workers/")
    assert (worker["name"], worker["busy"], worker["handlers"]) == ("w1", 2, ["a"])
