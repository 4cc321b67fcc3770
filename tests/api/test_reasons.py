"""Acts over REST keep their reasons."""

SOURCE = "id: p\nnodes: [{id: a, kind: user_task}, {id: b, kind: user_task}]\nedges: [a -> b]"


def test_starting_handing_on_completing_purging_and_restoring(api, engine):
    api.post("instances/", {"definition": api.publish(SOURCE), "id": "i", "start": False, "reason": "1"}, 201)
    api.post("instances/i/start/", {"reason": "2"})
    [task] = api.list("tasks/")
    api.post(f"tasks/{task['id']}/claim/", {"reason": "3", "other": "ignored"})
    api.post(f"tasks/{task['id']}/release/", {"reason": "4"})
    api.post(f"tasks/{task['id']}/assign/", {"assignee": "admin", "reason": "5"})
    api.post(f"tasks/{task['id']}/complete/", {"reason": "6"})
    api.post("instances/i/complete-task/", {"node": "b", "reason": "7"})
    reasons = [event.data.get("reason") for event in engine.instance("i").events()]
    assert list(filter(None, reasons)) == list("1234567")

    exported = api.get("instances/i/export/")
    api.post("purge/", {"older_than": 0, "reason": "8"})
    api.post("restore/?reason=9", exported, 201)
    assert [act["reason"] for act in api.list("audit/")[:2]] == ["9", "8"]
