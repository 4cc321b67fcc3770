"""Whoever holds a lock or a connection on PostgreSQL does not stop the others."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing, contextmanager

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from tests.runtime.test_worker import ONE, QUICK, done, live, working  # noqa: F401
from tests.support.server import wait_until
from workflow_engine import Busy, Handler, WorkflowEngine
from workflow_engine.api.http.problems import problem_of
from workflow_engine.runtime.transactions import inline_calls
from workflow_engine.runtime.workers import dispatcher, leases
from workflow_engine.store.connecting import connect_directly
from workflow_engine.store.database import locks, sql

# ruff: noqa: F811

on_postgres = pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has one lock and no pool")


@contextmanager
def locked(*instances):
    with closing(connect_directly()) as holder, holder.transaction():
        ids = [instance.id for instance in instances]
        holder.execute("SELECT 1 FROM interlock_instance WHERE id=ANY(%s) FOR UPDATE", [ids])
        yield


@on_postgres
def test_a_frozen_worker_loses_its_locks_and_blames_nobody(live, monkeypatch, caplog):
    thaw = threading.Event()
    monkeypatch.setattr(leases, "SHORTEST_SILENCE", 0.5)
    monkeypatch.setattr(inline_calls, "KEEP_ALIVE", 60)  # nothing in a frozen process speaks
    instance = live.engine.start(live.deploy(ONE))
    live.handle("call", lambda task: thaw.wait(60) and {"by": "frozen"}, inline=True)
    other = WorkflowEngine.durable(
        handlers={"call": Handler("call", lambda task: {"by": "other"}, inline=True)}
    )
    with working(live.engine, lease=0.5):
        try:
            wait_until(lambda: live.calls)
            with working(other):
                done(instance)
        finally:
            thaw.set()
        wait_until(lambda: "Trying again" in caplog.text)
    assert (instance.get_variable("by"), instance.incidents()) == ("other", [])


@on_postgres
def test_a_slow_inline_handler_is_not_taken_for_frozen(live, monkeypatch):
    monkeypatch.setattr(leases, "SHORTEST_SILENCE", 1)
    monkeypatch.setattr(inline_calls, "KEEP_ALIVE", 0.05)
    instance = live.engine.start(live.deploy(ONE))
    live.handle("call", lambda task: time.sleep(1.3), inline=True)
    with working(live.engine, lease=1):
        wait_until(lambda: instance.state != "running")
    assert instance.state == "completed"


@on_postgres
def test_only_a_few_commands_keep_waiting_for_a_lock(live, monkeypatch):
    monkeypatch.setattr(locks, "SHORT_WAIT", 0.05)
    instance = live.engine.start(live.deploy(ONE))

    def edit(number):
        with closing(connection):
            instance.set_variable(f"v{number}", number)

    with ThreadPoolExecutor(10) as pool, locked(instance):
        finished = as_completed([pool.submit(edit, number) for number in range(10)], 60)
        refusals = [next(finished).exception() for _ in range(10 - locks.MAX_WAITERS)]
    assert {(type(error), problem_of(error).status) for error in refusals} == {(Busy, 503)}
    assert len(instance.variables()) == locks.MAX_WAITERS


@on_postgres
def test_a_terminate_does_not_wait_for_ever_for_a_called_instance(live, monkeypatch):
    monkeypatch.setattr(locks, "SHORT_WAIT", 0.05)
    monkeypatch.setattr(locks.this_thread, "longest_wait", 0.1)
    live.deploy(ONE)
    caller = live.start("{id: caller, nodes: [{id: a, kind: call_activity, process: one}]}")
    with locked(*caller.children()), pytest.raises(Busy, match="has called is locked"):
        caller.terminate()
    assert caller.state == "running"
    caller.terminate()


@on_postgres
def test_locked_instances_hold_up_no_queue_and_no_batch(live, monkeypatch):
    monkeypatch.setattr(dispatcher, "BATCH", 2)
    monkeypatch.setattr(locks, "SHORT_WAIT", 0.05)
    live.handle("call")
    *stuck, outside, free = (live.engine.start(live.deploy(ONE)) for _ in range(5))
    with ExitStack() as stack:
        with locked(*stuck):
            assert [task.instance_id for task in live.engine.jobs.fetch(["call"], "far")] == [outside.id]
            batch = live.engine.batches.create("suspend", [stuck[0].id, outside.id])
            stack.enter_context(working(live.engine, threads=1))
            done(free)
            wait_until(lambda: outside.state == "suspended")
        wait_until(lambda: live.engine.batches.get(batch.id).state == "completed")
        done(*stuck[1:])


@on_postgres
def test_leases_are_renewed_when_the_pool_is_empty(live):
    release, leases = threading.Event(), set()
    live.handle("call", lambda task: release.wait(60) and None)
    live.handle("quick")
    instance = live.engine.start(live.deploy(ONE))
    with ExitStack() as borrowed:
        for _ in range(connection.pool.max_size - 1):
            borrowed.enter_context(connection.pool.connection())
        with working(live.engine, lease=0.3):
            due = "SELECT due FROM interlock_job WHERE kind='lease'"
            wait_until(lambda: leases.update(sql.query(due)) or len(leases) >= 3, 20)
            release.set()
            done(instance)


@pytest.mark.parametrize(
    ("pool", "command", "remedy"),
    [
        (
            True,
            ["interlock_worker"],
            "has 4 connections, and 8 threads need 9.*INTERLOCK_POOL_SIZE=9.*--threads 3",
        ),
        ({"max_size": 20}, ["interlock_worker", "--threads=32"], '"max_size": 33'),
        ({"min_size": 8}, ["interlock_worker"], "has 8 connections"),
    ],
)
def test_a_pool_too_small_for_the_threads_is_refused(transactional_db, monkeypatch, pool, command, remedy):
    connection.ensure_connection()
    monkeypatch.setattr("workflow_engine.management.base.once_reachable", lambda prepare: None)
    with monkeypatch.context() as patch, pytest.raises(CommandError, match=remedy):
        patch.setitem(connection.settings_dict["OPTIONS"], "pool", pool)
        call_command(*command)
