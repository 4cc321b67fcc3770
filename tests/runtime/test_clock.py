"""A machine's clock that jumps."""

from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection

from tests.runtime.test_worker import ONE, QUICK, done, working
from tests.support.server import wait_until
from workflow_engine import WorkflowEngine
from workflow_engine.runtime.context import EngineContext
from workflow_engine.runtime.workers.dispatcher import Dispatcher
from workflow_engine.store.base import WorkerStatus
from workflow_engine.store.database import DatabaseStore, clock, presence

on_sqlite = pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL has a clock of its own")
MINUTE = timedelta(minutes=1)


class Machine:
    """`jump` sets its clock, and `wait` lets time pass."""

    def __init__(self, monkeypatch):
        self.jumped, self.waited = timedelta(), timedelta()
        machine, uptime = self, clock.uptime

        class Set(datetime):
            @classmethod
            def now(cls, zone):
                return machine.true_time() + machine.jumped

        monkeypatch.setattr(clock, "datetime", Set)
        monkeypatch.setattr(clock, "uptime", lambda: uptime() + self.waited.total_seconds())
        monkeypatch.setattr(clock, "COMPARE_EVERY", 0)

    def true_time(self):
        return datetime.now(UTC) + self.waited

    def error_of(self, store):
        return round((store.now() - self.true_time()) / MINUTE)


@pytest.fixture
def machine(monkeypatch, db):
    return Machine(monkeypatch)


@pytest.mark.parametrize("minutes", [5, -5, 500_000])
def test_a_jump_fires_no_timer_expires_no_message_and_delays_nothing(machine, minutes):
    engine = WorkflowEngine(EngineContext(DatabaseStore(), None, {}))
    engine.context.works_in_transactions = True
    engine.publish("{id: timer, nodes: [{id: a, kind: catch, timer: 4m}]}")
    engine.publish("{id: receiver, nodes: [{id: a, kind: receive_task, message: paid}]}")
    engine.publish(ONE)
    timer, _ = engine.start("timer"), engine.start("one")
    engine.send_message("paid", "late", ttl="4m")
    machine.jumped = minutes * MINUTE
    engine.run_until_idle()
    receiver = engine.start("receiver", "late")
    engine.run_until_idle()
    assert (timer.state, receiver.state, machine.error_of(engine.context.store)) == (
        "running",
        "completed",
        0,
    )
    assert engine.jobs.fetch(["call"], "far")


@on_sqlite
def test_processes_on_sqlite_keep_the_workers_time_until_a_jump_has_lasted(machine, caplog):
    worker = DatabaseStore()

    def beat():
        presence.report(WorkerStatus("w", worker.now(), worker.now(), 8, 0, []), **worker.clock.reading())

    beat()
    machine.jumped = 5 * MINUTE
    started_later = DatabaseStore()
    assert (machine.error_of(worker), machine.error_of(started_later)) == (0, 0)
    assert "jumped by +300 s" in caplog.text

    machine.waited = 61 * MINUTE
    beat()
    assert (machine.error_of(worker), machine.error_of(started_later)) == (5, 5)
    assert worker.seconds_since_jump() < 60


@on_sqlite
def test_with_no_worker_running_a_new_process_takes_the_machines_time(machine):
    presence.report(
        WorkerStatus("w", machine.true_time(), machine.true_time(), 8, 0, []),
        **DatabaseStore().clock.reading(),
    )
    machine.jumped, machine.waited = 5 * MINUTE, MINUTE
    assert machine.error_of(DatabaseStore()) == 5


def test_no_lease_is_lost_just_after_the_time_was_corrected(committed, monkeypatch):
    monkeypatch.setattr("workflow_engine.runtime.workers.expiry.SIGHTINGS", 1)
    instance = committed.start(ONE)
    committed.engine.jobs.fetch(["call"], "far")
    committed.handle("quick")
    committed.clock.advance("5m")
    seconds_since_jump = [0]
    monkeypatch.setattr(committed.engine.context.store, "seconds_since_jump", lambda: seconds_since_jump[0])
    with working(committed.engine):
        done(committed.engine.start(committed.deploy(QUICK)))
        assert instance.stages()["call"].state == "running"
        seconds_since_jump[0] = 60
        wait_until(lambda: instance.stages()["call"].state == "unknown")


def test_a_worker_does_not_spin_on_a_lease_that_it_cannot_give_up_yet(committed, monkeypatch):
    monkeypatch.setattr("workflow_engine.runtime.workers.dispatcher.SIGHTING_GAP", 3600)
    instance = committed.start(ONE)
    committed.engine.jobs.fetch(["call"], "far")
    committed.clock.advance("5m")
    dispatcher = Dispatcher(committed.engine.context, "near", MINUTE, for_worker=True)
    looks = [dispatcher.do_due_work([], 0).has_due_work for _ in range(3)]
    assert (looks, instance.stages()["call"].state) == ([True, False, False], "running")
