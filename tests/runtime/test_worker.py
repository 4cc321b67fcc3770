"""A worker on a thread of this process, on the real clock. tests/faults kills real ones."""

import asyncio
import threading
import time
from contextlib import contextmanager

import pytest
from django.contrib.auth.models import Group
from django.db import IntegrityError, OperationalError, connection, transaction

from tests.support.server import wait_until
from workflow_engine import Handler, NotFound, WorkflowEngine, WorkflowError
from workflow_engine.runtime.worker import Worker
from workflow_engine.store.database import presence, sql
from workflow_engine.store.database.writing import Rows

ONE = "{id: one, nodes: [{id: call, kind: service_task, handler: call}]}"
TWO = "{id: two, nodes: [{id: a, kind: service_task, handler: call}, {id: b, kind: user_task}], "
TWO += "edges: [a -> b]}"
QUICK = "{id: quick, nodes: [{id: call, kind: service_task, handler: quick}]}"


@pytest.fixture
def live(committed):
    committed.engine.context.clock = committed.engine.context.store.now
    return committed


@contextmanager
def working(engine, **options):
    worker = Worker(engine, **options)
    thread = threading.Thread(target=worker.run)
    thread.start()
    try:
        yield worker
    finally:
        worker.stop()
        thread.join()


def done(*instances):
    wait_until(lambda: all(instance.state == "completed" for instance in instances))


def test_an_instance_commits_or_rolls_back_with_its_caller(live):
    live.handle("call")
    live.deploy(ONE)
    with pytest.raises(ZeroDivisionError), transaction.atomic():
        live.engine.start("one", "undone")
        with pytest.raises(WorkflowError, match="inside a transaction"):
            live.work()
        raise ZeroDivisionError
    with transaction.atomic():
        kept = live.engine.start("one", "kept")
    with working(live.engine) as worker:
        done(kept)
        wait_until(lambda: presence.running(live.engine.context.now()).filter(name=worker.name).exists())
    assert [task.instance_id for task in live.calls] == ["kept"]
    assert not presence.running(live.engine.context.now())
    with pytest.raises(NotFound):
        live.engine.instance("undone")


def test_a_handler_sees_its_attempt_committed_and_holds_no_transaction(live):
    async def look(task):
        await asyncio.sleep(0)
        return await asyncio.to_thread(inspect, task)

    def inspect(task):
        outcome = live.engine.instance(task.instance_id).attempt(task.attempt_id).outcome
        facts = {"outcome": outcome.value, "atomic": connection.in_atomic_block}
        connection.close()
        return facts

    for function in (inspect, look):
        live.handlers["call"] = Handler("call", function)
        instance = live.engine.start(live.deploy(ONE))
        with working(live.engine):
            done(instance)
        assert instance.snapshot().variables == {"outcome": "running", "atomic": False}


def test_a_call_that_outlasts_its_lease_is_not_taken_for_lost(live):
    release = threading.Event()
    live.handle("call", lambda task: release.wait(60) and None)
    instance = live.engine.start(live.deploy(ONE))
    leases = set()

    def renewed_often():
        leases.update(sql.query("SELECT due FROM interlock_job WHERE kind='lease'"))
        return len(leases) >= 6

    with working(live.engine, lease=0.3), working(WorkflowEngine.durable(handlers={})):
        wait_until(renewed_often)
        release.set()
        done(instance)
    assert not [event for event in instance.events() if event.type == "attempt.unknown"]


def test_a_slow_system_and_a_large_instance_starve_nobody(live):
    release = threading.Event()
    live.handle("call", lambda task: release.wait(60) and None, concurrency=2)
    live.handle("quick", lambda task: time.sleep(0.01))
    slow = [live.engine.start(live.deploy(ONE)) for _ in range(5)]
    large = live.engine.start(
        live.deploy(
            "{id: large, nodes: [{id: each, kind: service_task, handler: quick, for_each: {count: 3000}}]}"
        )
    )
    with working(live.engine, threads=3):
        wait_until(lambda: live.called("quick"))
        done(live.engine.start(live.deploy(QUICK)))
        assert (len(live.called("call")), large.state) == (2, "running")
        large.terminate()
        release.set()
        done(*slow)


def test_a_result_is_written_again_when_its_commit_fails(live, monkeypatch):
    failures, write = [], Rows.write

    def fail_twice(rows):
        if live.calls and len(failures) < 2:
            failures.append(None)
            raise OperationalError("disk I/O error")
        write(rows)

    live.handle("call", lambda task: {"paid": True})
    instance = live.engine.start(live.deploy(ONE))
    monkeypatch.setattr(Rows, "write", fail_twice)
    with working(live.engine):
        done(instance)
    assert (len(live.calls), len(failures), instance.get_variable("paid")) == (1, 2, True)


def test_a_step_that_cannot_commit_suspends_its_instance_alone(live):
    def link_to_nothing(task):
        if task.inputs["broken"]:  # the foreign key is only checked at the commit
            Group.permissions.through.objects.create(group_id=10**6, permission_id=10**6)

    live.handle("call")
    live.handle("link", link_to_nothing, inline=True)
    live.deploy(TWO.replace("user_task", "service_task, handler: link"))
    good, bad = (live.engine.start("two", variables={"broken": broken}) for broken in (False, True))
    live.work()
    assert (good.state, bad.state, bad.stages()["a"].state) == ("completed", "suspended", "succeeded")
    assert IntegrityError.__name__ in bad.incidents()[0].message

    bad.set_variable("broken", False)
    bad.resume()
    assert (bad.state, bad.incidents(), len(live.called("call"))) == ("completed", [], 2)


def test_inline_handlers_may_command_other_instances_of_their_batch(live):
    def greet(task):
        other = live.engine.instance(task.inputs["other"])
        if not other.state.ended:
            other.set_variable("greeted", True)
        with pytest.raises(WorkflowError, match="its own instance"):
            live.engine.instance(task.instance_id).suspend()

    live.handle("call")
    live.handle("greet", greet, inline=True)
    live.deploy(TWO.replace("user_task", "service_task, handler: greet"))
    first, second = (live.engine.start("two", id, {"other": other}) for id, other in ("ab", "ba"))
    live.work()
    assert (first.state, second.state, second.get_variable("greeted")) == ("completed", "completed", True)


def test_an_inline_handler_that_swallows_a_database_error_has_failed(live):
    def careless(task):
        transaction.on_commit(lambda: live.calls.append("committed"))
        for _ in range(2):
            try:
                Group.objects.create(name="twice")
            except IntegrityError:
                return

    live.handle("call", careless, inline=True)
    instance = live.start(ONE)
    assert "its writes are undone" in instance.incidents()[0].message
    assert "committed" not in live.calls
    assert not Group.objects.filter(name="twice")


@pytest.mark.skipif(connection.vendor != "sqlite", reason="Only SQLite can be given a quota")
def test_a_full_disk_gives_an_error_and_no_damage(live):
    live.handle("call", lambda task: Group.objects.create(name="x" * 500_000) and None, inline=True)
    instance = live.engine.create(live.deploy(ONE))
    before = instance.export()
    sql.query("VACUUM")
    sql.query("PRAGMA max_page_count=1")
    try:
        for command in (instance.start, lambda: instance.set_variable("text", "x" * 500_000)):
            with pytest.raises(Exception, match="disk is full"):
                command()
    finally:
        sql.query("PRAGMA max_page_count=1000000000")
    assert instance.export() == before
    instance.start()
    assert instance.state == "completed"
