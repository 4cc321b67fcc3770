"""Gives each stored instance what it waits for. As a script, it does so on the site in INTERLOCK_HOME."""

import sys

import django

from tests.backtests.reproducing import assert_reproduced
from workflow_engine import Handler, WorkflowEngine
from workflow_engine.testing import FakeClock

PASSWORD = "a password for tests"
OUTPUTS = {
    "created": [100.0, "2030-03-01"],
    "user-task": "yes",
    "receive-task": "yes",
    "message": "yes",
    "buffered-message": "早い",
    "signal": "yes",
    "timer": "2030-01-02",
    "condition": "yes",
    "join": "yes",
    "event-gateway": "yes",
    "worker-job": "queued",
    "back-off": "2030-01-02",
    "in-flight": "yes",
    "unknown": "yes",
    "blocked": 2,
    "incident": 3,
    "call": "yes",
    "multi-instance": ["a1", "byes", "cyes"],
    "compensation": "undone",
    "suspended": "kept",
    "notice": "on its way",
    "continuation": 10,
}
SINCE_FORMAT_2 = {"called-unknown": "yes", "choice": "case-7"}
CALLED = ["queued", "refused", "undo-first", "undo-second", "written"]
NEVER_AGAIN = ["fetched", "lost", "lost-below", "undo-third"]
YES = {"answer": "yes"}


def finish(engine, clock, handlers, number):
    """`handlers` is the engine's own mapping, still empty. `number` is that of the format."""
    outputs = OUTPUTS | (SINCE_FORMAT_2 if number > 1 else {})
    calls = []

    def answer(task):
        calls.append(task.handler)
        return {"answer": task.handler, "fine": True}

    found = {name: engine.instance(name) for name in outputs}
    # These two wait only for the engine, which in memory goes on by itself.
    assert {name for name in found if found[name].state.ended} <= {"notice", "continuation"}
    assert [blocked.node_id for blocked in found["blocked"].blocked()] == ["tell"]
    handlers.update({name: Handler(name, answer) for name in CALLED + NEVER_AGAIN})

    found["created"].start()
    found["suspended"].resume()
    found["buffered-message"].complete_task("ask")
    for instance in (found["user-task"], found["join"], found["multi-instance"], *found["call"].children()):
        for task in instance.tasks():
            engine.complete_task(task.id, YES)
    for name, key in [("reply", "receive-task"), ("reply", "event-gateway"), ("paid", "order-7")]:
        engine.send_message(name, key, YES)
    engine.send_signal("bell", YES)
    found["condition"].set_variables(YES)
    engine.jobs.complete(found["in-flight"].stages()["work"].attempts[0].id, YES)
    found["unknown"].settle(found["unknown"].stages()["work"].attempts[0].id, "succeeded", "Seen", YES)
    if caller := found.get("called-unknown"):
        caller.settle(caller.blocked()[0].actions[0].attempt_id, "succeeded", "Seen", YES)
    if chooser := found.get("choice"):
        chooser.choose("say")
    found["blocked"].rerun("write")
    found["incident"].set_variable("parts", 2)
    found["incident"].retry("divide")
    clock.advance("2d", engine)

    for name, instance in found.items():
        assert (name, instance.state, list(instance.outputs())) == (name, "completed", [outputs[name]])
        numbers = [event.number for event in instance.events()]
        assert numbers == list(range(1, len(numbers) + 1))
    assert sorted(calls) == CALLED
    assert calls.index("undo-second") < calls.index("undo-first")
    assert found["created"].variables()["price"].exact == {"$number": "200.000000000000000000001"}


def main():
    django.setup()
    from django.test import Client

    from workflow_engine.store.schema import migrate

    migrate()
    client = Client(headers={"Host": "localhost"})
    assert client.login(username="clerk", password=PASSWORD)
    assert "A sketch" in client.get("/designer/").text
    assert client.get("/api/v1/instances/blocked/").json()["variables"]["row"] == 2
    for kind in ("definitions", "decisions"):
        assert {len(it["approved_by"]) for it in client.get(f"/api/v1/{kind}/").json()["results"]} == {0}
    WorkflowEngine.durable().publish("{id: approved, nodes: [{id: a, kind: task}]}", approved_by=["clerk"])
    assert client.get("/api/v1/definitions/approved/").json()["approved_by"] == ["clerk"]
    clock, handlers = FakeClock(), {}
    engine = WorkflowEngine.durable(clock, handlers=handlers)
    assert_reproduced(engine)
    finish(engine, clock, handlers, int(sys.argv[1]))
    assert_reproduced(engine)


if __name__ == "__main__":
    main()
