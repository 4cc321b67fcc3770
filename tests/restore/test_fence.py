"""No `once` call that may have been made after the backup is made again until someone says so."""

import pytest

from workflow_engine import BpmnError, CursorExpired, InvalidInput, NotFound, TaskRefused, WorkflowError
from workflow_engine.connectors.email import intents
from workflow_engine.runtime.workers.external_jobs import take_jobs
from workflow_engine.store.database import feed

PAY = "{id: pay, kind: service_task, handler: pay}"
WAYS = {
    "itself": PAY,
    "in a subprocess": f"{{id: pay_all, kind: subprocess, nodes: [{PAY}]}}",
    "for each item": "{id: pay, kind: service_task, handler: pay, for_each: {count: 3}}",
    "in a called instance's called instance": "{id: pay, kind: call_activity, process: middle}",
    "by a message": "{id: pay, kind: throw, message: go}",
    "by a signal": "{id: pay, kind: end, signal: go}",
    "by a handler": "{id: pay, kind: service_task, handler: starts}",
}


def order(step=PAY):
    return f"id: order\nnodes: [{{id: ok, kind: user_task}}, {step}]\nedges: [ok -> {step[5:].split(',')[0]}]"


@pytest.fixture
def world(database):
    database.handle("pay")
    return database


def approve(world, instance):
    instance.complete_task("ok")
    world.work()


def release_all(world):
    batch = world.engine.batches.create("release", filters={"fenced": True}, reason="Checked")
    world.work()
    assert world.engine.batches.get(batch.id).failed == 0


@pytest.mark.parametrize("way", WAYS)
def test_a_payment_waits_for_the_release(world, lost, way):
    world.handle("starts", lambda task: world.engine.start("payment") and None, effect="idempotent")
    world.deploy(f"id: payment\nnodes: [{PAY}]")
    world.deploy("id: middle\nnodes: [{id: call, kind: call_activity, process: payment}]")
    for event in ("message", "signal"):
        world.deploy(
            f"id: on-{event}\nnodes: [{{id: s, kind: start, {event}: go}}, {PAY}]\nedges: [s -> pay]"
        )
    instance = world.start(order(WAYS[way]))
    with lost():
        approve(world, instance)
    first = world.called("pay")
    approve(world, instance)
    assert world.called("pay") == first != []
    release_all(world)
    again = world.called("pay")[len(first) :]
    assert sorted(task.idempotency_key for task in again) == sorted(task.idempotency_key for task in first)
    everyone = map(world.engine.instance, world.engine.context.store.instances.ids())
    assert {(it.state, it.snapshot().fenced, it.snapshot().needs_attention) for it in everyone} == {
        ("completed", False, False)
    }


def test_a_payment_that_was_made_is_settled_and_the_next_still_waits(world, lost):
    instance = world.start(order("{id: pay, kind: service_task, handler: pay, loop: {max: 2}}"))
    with lost():
        pass
    approve(world, instance)
    assert instance.snapshot().needs_attention
    assert instance.why().summary.startswith("It is fenced after a restore")
    instance.settle(instance.stages()["pay"].attempts[-1].id, "succeeded", "It is on the statement")
    world.work()
    assert world.calls == []
    instance.settle(instance.stages()["pay"].attempts[-1].id, "failed", "This one is not")
    instance.retry("pay")
    world.work()
    assert (instance.state, len(world.calls)) == ("completed", 1)


@pytest.mark.parametrize("was_paid", [True, False])
def test_a_verifier_finds_the_call_by_its_key(world, lost, was_paid):
    def look_up(task):
        keys = [paid.idempotency_key for paid in world.called("pay")]
        return {"found": task.verified_attempt.idempotency_key in keys}

    world.handle("look_up", look_up, effect="none")
    instance = world.start(f"""
id: order
nodes:
  - {{id: ok, kind: user_task}}
  - {PAY}
  - {{id: check, kind: service_task, handler: look_up, verifies: pay, accept: result.found}}
edges: [ok -> pay -> check]
""")
    with lost():
        if was_paid:
            approve(world, instance)
    approve(world, instance)
    if not was_paid:
        assert world.called("pay") == []
        instance.release("The bank has no such payment")
        world.work()
    assert (instance.state, len(world.called("pay"))) == ("completed", 1)


def test_releasing_a_caller_releases_what_it_has_called_but_settles_no_real_doubt(world, lost):
    world.handle("lose", lambda task: 1 / 0)
    world.deploy(f"id: payment\nnodes: [{PAY}, {{id: lose, kind: service_task, handler: lose}}]")
    world.engine.pause(handler="pay")
    instance = world.start("id: order\nnodes: [{id: call, kind: call_activity, process: payment}]")
    with lost():
        pass
    world.engine.unpause(handler="pay")
    world.work()
    with pytest.raises(InvalidInput):
        instance.release(" ")
    instance.release("Checked")
    world.work()
    assert [task.handler for task in world.calls] == ["lose", "pay"]
    assert instance.children()[0].stages()["lose"].state == "unknown"
    with pytest.raises(WorkflowError, match="not fenced"):
        instance.release("Again")


def test_a_second_restore_forgets_what_was_cleared(world, lost):
    instance = world.start(order())
    with lost():
        pass
    approve(world, instance)
    instance.release("Checked")
    with lost():
        world.work()
    world.work()
    assert (len(world.calls), instance.stages()["pay"].state) == (1, "unknown")


def test_an_outside_worker_gets_no_job_and_new_instances_are_free(database, lost):
    old = database.start(f"id: payment\nnodes: [{PAY}]")
    with lost():
        pass
    new = database.engine.start("payment")
    assert [job.instance_id for job in database.engine.jobs.fetch(["pay"], "java")] == [new.id]
    old.release("Checked")
    assert [job.instance_id for job in database.engine.jobs.fetch(["pay"], "java")] == [old.id]


def test_what_a_waiting_message_or_a_due_timer_starts_is_fenced(world, lost):
    for name, event in {"message": "message: go", "timer": "timer: {cycle: R/PT1H}"}.items():
        world.deploy(f"id: on-{name}\nnodes: [{{id: s, kind: start, {event}}}, {PAY}]\nedges: [s -> pay]")
    world.engine.send_message("go")
    with lost():
        world.advance("1h")
    assert len(world.calls) == 2
    world.work()
    assert len(world.calls) == 2
    world.advance("1h")
    assert len(world.calls) == 3


def test_intents_wait_also_when_their_instance_has_ended(world, lost, settings):
    settings.INTERLOCK_EMAIL_FROM = "flows@example.com"
    tell = "{id: tell, kind: intent_task, inputs: {via: email, to: ada@example.com, subject: Paid}}"
    ended, live = world.start(f"id: note\nnodes: [{tell}]"), world.start(order(tell))
    with lost():
        pass
    approve(world, live)
    assert [it.intents()[0].state for it in (ended, live)] == ["fenced", "fenced"]
    assert not intents.hand_over(world.engine)
    world.engine.acknowledge(ended.intents()[0].id)
    assert not ended.snapshot().fenced
    live.release("It was not sent")
    assert live.intents()[0].state == "recorded"
    assert intents.hand_over(world.engine)


def test_cursors_from_before_are_refused(world, lost):
    instance = world.start(order())
    at_the_backup = feed.head()
    with lost():
        approve(world, instance)
        later, number = feed.head(), instance.snapshot().last_event
    for _ in range(5):
        world.start(order())
    for cursor in (at_the_backup, later):
        with pytest.raises(CursorExpired):
            feed.read(cursor)
    with pytest.raises(CursorExpired):
        instance.events(after=number)
    entries, cursor = feed.read(feed.START)
    assert (len(entries), feed.read(cursor)[0]) == (7, [])


def test_event_numbers_are_not_given_out_again(world, lost):
    world.deploy(f"id: payment\nnodes: [{PAY}]")
    instance = world.start(order("{id: call, kind: call_activity, process: payment}"))
    at_the_backup = instance.snapshot().last_event
    with lost():
        approve(world, instance)
        [child] = instance.children()
    approve(world, instance)
    release_all(world)
    for reader, after in ((instance, at_the_backup + 1), (world.engine.instance(child.id), 3)):
        with pytest.raises(CursorExpired):
            reader.events(after=after)
    assert instance.events(after=at_the_backup)[0].type == "instance.fenced"


def test_an_id_from_after_the_backup_names_nothing(database, lost):
    jobs = database.engine.jobs
    instance = database.start("""
id: p
nodes:
  - {id: ok, kind: user_task}
  - {id: quote, kind: service_task, handler: quote, effect: none}
  - {id: reserve, kind: service_task, handler: reserve, effect: idempotent}
edges: [ok -> quote, ok -> reserve]
""")
    with lost():
        instance.complete_task("ok")
        [stale] = take_jobs(database.engine.jobs, ["quote"], "java", "1m", 1)
    instance.complete_task("ok")
    [fresh] = jobs.fetch(["reserve"], "java")
    with pytest.raises(NotFound):
        jobs.complete(stale.attempt_id)
    assert instance.stages()["reserve"].state == "running"
    jobs.complete(fresh.attempt_id)
    assert instance.stages()["reserve"].state == "succeeded"


@pytest.mark.parametrize("answer", [TaskRefused("422: the key has other inputs"), BpmnError("conflict")])
def test_a_refusal_does_not_speak_for_the_call_that_the_restore_forgot(database, lost, answer):
    def put(task):
        if len(database.calls) > 1:
            raise answer

    database.handle("pay", put, effect="idempotent")
    instance = database.start(order())
    with lost():
        approve(database, instance)
    approve(database, instance)
    assert instance.stages()["pay"].state == "unknown"
    with pytest.raises(WorkflowError, match="could repeat its effect"):
        instance.retry("pay")
    instance.settle(instance.stages()["pay"].attempts[-1].id, "failed", "It was refunded")
    instance.retry("pay")
    database.work()
    assert instance.stages()["pay"].state == "failed"
