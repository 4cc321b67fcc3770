"""What reaches across instances: search, batches, retention."""

from datetime import date

import pytest

from workflow_engine import InvalidInput, TaskRefused, WorkflowError
from workflow_engine.queries import evidence, instances, paging
from workflow_engine.runtime.maintenance import search
from workflow_engine.store import models

SHIP = """
id: ship
nodes:
  - {id: send, kind: service_task, handler: send}
  - {id: sign, kind: user_task}
edges: [send -> sign]
"""


@pytest.fixture
def carrier(database):
    state = {"up": False}

    def send(task):
        if task.inputs.get("lost"):
            raise TimeoutError
        if task.inputs.get("weight", 0) > 30:
            raise TaskRefused("Too heavy")
        if not state["up"]:
            raise TaskRefused(f"The carrier refused parcel {task.inputs['parcel']} of '{task.instance_id}'")

    database.handle("send", send)
    return state


def found(**filters):
    return sorted(search.instances(**filters).values_list("id", flat=True))


def test_filters_as_people_type_them(database, carrier):
    database.start(SHIP, "a-1", parcel=7, price=19.5, express=True)
    database.advance("2d")
    carrier["up"] = True
    database.start(SHIP, "b-1", parcel="A-77")
    database.start(SHIP, "b-2", parcel=8).terminate()

    assert found(text=" A-77 ") == found(node="sign") == found(wait="person") == ["b-1"]
    assert found(text="b-") == found(created_after="2030-01-02") == found(attention="false") == ["b-1", "b-2"]
    for typed in ("parcel=7", "parcel = 7.0", "19.50", "express=True"):
        assert found(variable=typed) == ["a-1"]
    assert found(attention=True) == found(created_before="2030-01-01") == ["a-1"]
    assert found(state="Terminated,failed", definition="ship", version="1", node="") == ["b-2"]
    assert found(state=["terminated"], version=1, created_after=date(2030, 1, 2), text=8, wait=[]) == ["b-2"]
    assert found(text="\0%") == found(variable="price=7") == []
    assert instances.find(None, paging.PageNumber(), id="a").rows == [
        database.engine.instance("a-1").snapshot()
    ]
    for wrong in ({"state": "done"}, {"created_after": "yesterday"}, {"version": "x"}, {"colour": "red"}):
        with pytest.raises(InvalidInput):
            found(**wrong)


@pytest.mark.parametrize("name", search.FILTERS)
def test_a_filter_of_the_wrong_type_is_refused(database, name):
    wrong = [b"a", [1], [None], {"a": 1}, object(), 10**5000, float("nan")]
    wrong += [] if name in ("text", "variable") else [1.5] if name in ("attention", "fenced") else [1.5, True]
    for value in wrong:
        with pytest.raises(InvalidInput):
            found(**{name: value})


def test_incidents_with_one_cause_are_retried_together(database, carrier):
    for parcel in range(60):
        database.start(SHIP, parcel=parcel)
    heavy = database.start(SHIP, parcel=0, weight=40)
    causes = evidence.incident_causes(None)
    assert [cause.instances for cause in causes] == [60, 1]

    carrier["up"] = True
    batch = database.engine.batches.create(
        "retry", filters={"incident": causes[0].key}, reason="Up", actor="ops"
    )
    database.work()
    done = database.engine.batches.get(batch.id)
    assert (done.state, done.total, done.succeeded) == ("completed", 60, 60)
    assert found(attention=True) == [heavy.id]
    events = database.engine.instance(found(node="sign")[0]).events()
    assert [(e.actor, e.data) for e in events if e.type == "stage.retried"] == [("ops", {"reason": "Up"})]


def test_each_instance_has_its_result_and_an_unknown_one_is_not_retried(database, carrier):
    database.start(SHIP, "refused", parcel=1)
    database.start(SHIP, "lost", lost=True)
    batches = database.engine.batches
    batch = batches.create("retry", ["refused", "lost", "missing"])
    database.work()
    assert [result.state for result in batches.results(batch.id)] == ["succeeded", "failed", "failed"]
    assert "is unknown. Verify or settle it first." in batches.results(batch.id)[1].message
    assert [task.instance_id for task in database.calls] == ["refused", "lost", "refused"]


def test_a_cancelled_batch_stops_where_it_is(database, carrier):
    for parcel in range(55):
        database.start(SHIP, parcel=parcel)
    batches = database.engine.batches
    with pytest.raises(InvalidInput, match="A reason is needed"):
        batches.create("terminate", filters={})
    batch = batches.create("terminate", filters={}, reason="Recalled", actor="ops")
    batches.work()
    assert batches.cancel(batch.id).succeeded == 50
    database.work()
    assert len(found(state="running")) == 5
    last = database.engine.instance(found(state="terminated")[0]).events()[-1]
    assert (last.actor, last.data) == ("ops", {"reason": "Recalled"})
    with pytest.raises(WorkflowError, match="it is cancelled"):
        batches.cancel(batch.id)


def test_retention_keeps_what_is_open(database, carrier):
    database.deploy("{id: tell, nodes: [{id: tell, kind: intent_task}]}")
    caller = database.start("{id: caller, nodes: [{id: call, kind: call_activity, process: tell}]}", "caller")
    database.start(SHIP, "old", parcel=1).terminate()
    database.start(SHIP, "unknown", lost=True).terminate()
    database.start(SHIP, "running", parcel=1)
    database.engine.send_message("old", actor="ops")
    database.advance("31d")
    database.engine.send_message("recent", actor="ops")
    database.start(SHIP, "recent", parcel=1).terminate()

    assert database.engine.purge("30d", dry_run=True) == database.engine.purge("30d") == 1
    database.engine.acknowledge(caller.children()[0].intents()[0].id)
    assert database.engine.purge("30d") == 2
    assert found() == ["recent", "running", "unknown"]
    assert models.History.objects.values("instance_id").distinct().count() == 3
    assert [act.subject for act in models.AuditEntry.objects.filter(action="message")] == ["recent"]


def test_a_process_that_cannot_be_started_holds_up_no_other(database, caplog):
    database.deploy(
        "{id: broken, nodes: [{id: a, kind: start, message: go}, {id: b, kind: start, timer: 1h}]}"
    )
    models.Deployment.objects.update(source="[", digest="damaged")
    waiting = database.start("{id: waits, nodes: [{id: wait, kind: catch, timer: 2h}]}")
    database.engine.send_message("go")
    database.advance("2h")
    assert waiting.state == "completed"
    assert "The message 'go' cannot start" in caplog.text
    assert "The timer of 'broken' cannot start" in caplog.text
