"""A handler that misbehaves costs its own instance something, and nobody else anything."""

import sys
import threading

import pytest
from django.contrib.auth.models import Group, User
from django.db import OperationalError, connection, transaction

from tests.runtime.test_worker import ONE, QUICK, done, live, working  # noqa: F401
from tests.support.server import wait_until
from workflow_engine import BpmnError, WorkflowError
from workflow_engine.store.database.writing import Rows

THEN = """
id: then
nodes: [{id: a, kind: service_task, handler: call}, {id: b, kind: service_task, handler: inline},
        {id: c, kind: service_task, handler: call}]
edges: [a -> b -> c]
"""
INLINE = "{id: inline, nodes: [{id: a, kind: service_task, handler: inline}]}"


def break_the_commit(task):
    """Django's foreign keys are deferred, so no savepoint catches this."""
    if task.inputs.get("bad"):
        group = Group.objects.create(name="orphaned")
        User.groups.through.objects.create(user_id=404, group=group)


def test_a_failing_commit_hook_strands_no_attempt(committed):
    committed.handle("call")
    committed.handle("inline", lambda task: transaction.on_commit(lambda: 1 / 0), inline=True)
    instances = [committed.engine.start(committed.deploy(THEN)) for _ in range(2)]
    committed.work()
    assert [instance.state for instance in instances] == ["completed"] * 2
    assert len(committed.called("call")) == 4


def test_a_called_instance_whose_first_step_cannot_commit_is_suspended(committed):
    def once_or_twice(task):
        if len(committed.calls) > 5:
            pytest.fail("It is tried for ever")
        break_the_commit(task)

    committed.handle("inline", once_or_twice, inline=True)
    committed.deploy(INLINE)
    caller = committed.start("{id: caller, nodes: [{id: a, kind: call_activity, process: inline}]}", bad=True)
    [called] = map(committed.engine.instance, committed.engine.context.store.instances.children(caller.id))
    assert called.state == "suspended"
    called.set_variable("bad", False)
    called.resume()
    committed.work()
    assert caller.state == "completed"


def test_an_item_that_cannot_commit_fails_alone(committed):
    committed.handle("inline", break_the_commit, inline=True)
    engine = committed.engine
    ids = [engine.create(committed.deploy(INLINE), None, {"bad": bad}).id for bad in (False, True, False)]
    batch = engine.batches.create("start", ids)
    committed.work()
    assert [item.state for item in engine.batches.results(batch.id)] == ["succeeded", "failed", "succeeded"]
    assert [engine.instance(id_).state for id_ in ids] == ["completed", "created", "completed"]
    batch = engine.batches.get(batch.id)
    assert (batch.state, batch.succeeded, batch.failed) == ("completed", 2, 1)


@pytest.mark.parametrize("fault", [lambda: connection.close(), sys.exit], ids=["closes", "exits"])
def test_an_inline_handler_cannot_stop_the_worker(live, fault):  # noqa: F811
    live.handle("call")
    live.handle("inline", lambda task: fault() if task.inputs["bad"] else None, inline=True)
    bad, good = (live.engine.start(live.deploy(THEN), None, {"bad": bad}) for bad in (True, False))
    with working(live.engine, grace=1):
        done(good)
        wait_until(bad.incidents)
    assert [attempt.outcome for attempt in bad.stages()["a"].attempts] == ["succeeded"]


def test_calls_that_hang_past_their_timeout_leave_room_for_others(live):  # noqa: F811
    release = threading.Event()
    live.handle("call", lambda task: release.wait(60) and None)
    live.handle("quick")
    hung = live.engine.start(live.deploy(ONE.replace("handler: call", "handler: call, timeout: PT0.1S")))
    with working(live.engine, threads=1):
        try:
            wait_until(lambda: hung.stages()["call"].state == "unknown")
            done(live.engine.start(live.deploy(QUICK)))
        finally:
            release.set()
        done(hung)


def test_an_error_that_lacks_its_fields_is_a_crash(world):
    class Declined(BpmnError):
        def __init__(self, card):
            self.card = card

    def charge(task):
        raise Declined("4111")

    world.handle("call", charge)
    assert world.start(ONE).stages()["call"].state == "unknown"


def test_jobs_are_not_fetched_in_a_transaction_that_could_forget_them(committed):
    committed.start(ONE)
    with transaction.atomic(), pytest.raises(WorkflowError, match="inside a transaction"):
        committed.engine.jobs.fetch(["call"], "outside")
    assert len(committed.engine.jobs.fetch(["call"], "outside")) == 1


def test_an_answer_is_written_again_when_its_own_commit_fails_after_its_batch(committed, monkeypatch):
    committed.handle("call")
    committed.handle("inline", inline=True)
    instances = [committed.engine.start(committed.deploy(THEN)) for _ in range(2)]
    faults, write = [None, ValueError(), None, OperationalError()], Rows.write

    def flaky(rows):
        if faults and (fault := faults.pop(0)):
            raise fault
        write(rows)

    monkeypatch.setattr(Rows, "write", flaky)
    committed.work()
    assert [instance.state for instance in instances] == ["completed"] * 2
    assert len(committed.called("call")) == 4


def test_an_export_has_an_instance_that_is_called_meanwhile(memory, monkeypatch):
    memory.deploy("{id: called, nodes: [{id: a, kind: user_task}]}")
    nodes = "[{id: a, kind: user_task}, {id: b, kind: call_activity, process: called}]"
    caller = memory.start(f"{{id: caller, nodes: {nodes}, edges: [a -> b]}}")
    instances = memory.engine.context.store.instances

    def overtaken(instance_id):
        monkeypatch.undo()
        caller.complete_task("a")
        return []

    monkeypatch.setattr(instances, "children", overtaken)
    assert len(caller.export()["instances"]) == 2


def test_a_handler_that_changes_its_inputs_changes_nothing_else(world):
    world.handle("call", lambda task: task.inputs["order"]["lines"].append(2))
    world.handle("inline", lambda task: task.inputs["order"]["lines"].append(3), inline=True)
    instance = world.start(THEN, order={"lines": [1]})
    assert instance.get_variable("order") == {"lines": [1]}
    assert instance.stages()["c"].attempts[0].inputs == {"order": {"lines": [1]}}
