"""Real worker processes that are killed, stopped and started again."""

import json
import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta

from tests.evidence.reading import at, outcomes
from tests.faults import ledger
from tests.faults.kills import HANDLERS, POINTS
from tests.support.server import ROOT, wait_until
from workflow_engine import WorkflowEngine
from workflow_engine.testing import FakeClock

SLOW = """
id: slow
nodes:
  - {id: start, kind: start}
  - {id: first, kind: service_task, handler: faults.slow}
  - {id: second, kind: service_task, handler: faults.once}
edges: [start -> first -> second]
"""

TICKING = """
id: ticking
nodes:
  - {id: start, kind: start}
  - {id: paid, kind: receive_task, message: paid}
  - {id: tick, kind: boundary, attached_to: paid, interrupting: false, timer: {cycle: R/PT25M}}
  - {id: remind, kind: service_task, handler: faults.once}
edges: [start -> paid, tick -> remind]
"""


def test_kills_at_every_point_repeat_no_effect_and_lose_no_command(empty_database):
    run = subprocess.run(
        [sys.executable, "-m", "tests.faults.kills", "--kills", str(2 * len(POINTS)), "--seed", "7"],
        env={**os.environ, "DATABASE_URL": empty_database},
        cwd=ROOT,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert run.returncode == 0, run.stdout + run.stderr
    figures = json.loads(run.stdout)
    assert figures["kills"] == dict.fromkeys(POINTS, 2)
    assert sum(number for name, number in figures.items() if name.startswith("unknown")) > 0


def test_on_sigterm_a_worker_finishes_what_it_began_and_begins_no_more(workers, tmp_path):
    engine, release = WorkflowEngine.durable(), tmp_path / "release"
    engine.publish(SLOW)
    instances = [engine.start("slow", variables={"release": str(release)}) for _ in range(3)]
    worker = workers.spawn("worker", "--threads", 2, "--handlers", HANDLERS)
    wait_until(lambda: len(ledger.entries("effect")) == 2)
    worker.terminate()
    wait_until(lambda: ledger.entries("stopping"))
    release.touch()
    assert worker.wait(60) == 0
    assert [outcomes(instance, "first") for instance in instances] == [["succeeded"], ["succeeded"], []]
    assert [outcomes(instance, "second") for instance in instances] == [[]] * 3


def test_a_call_that_outlasts_the_grace_time_becomes_unknown(workers, tmp_path):
    engine = WorkflowEngine.durable()
    engine.publish(SLOW)
    instance = engine.start("slow", variables={"release": str(tmp_path / "never")})
    worker = workers.spawn("worker", "--grace", 0.1, "--handlers", HANDLERS)
    wait_until(lambda: ledger.entries("effect"))
    worker.terminate()
    worker.wait(60)
    assert "Stopping with 1 call" in workers.log.read_text()
    WorkflowEngine.durable(FakeClock(datetime.now(UTC) + timedelta(minutes=1))).run_until_idle()
    assert outcomes(instance, "first") == ["unknown"]


def test_after_downtime_a_missed_timer_fires_once_and_subscriptions_still_hold(workers):
    began = datetime.now(UTC) - timedelta(hours=2)
    before = WorkflowEngine.durable(FakeClock(began))
    before.publish(TICKING)
    engine = WorkflowEngine.durable()
    instance = engine.instance(before.start("ticking").id)
    workers.spawn("worker", "--handlers", HANDLERS)
    wait_until(lambda: outcomes(instance, "remind") == ["succeeded"])
    assert [found.due for found in instance.subscriptions() if found.due] == [began + timedelta(minutes=125)]
    assert at(instance) == ["paid"]
    engine.send_message("paid", instance.id)
    wait_until(lambda: instance.state == "completed")
    assert len(ledger.entries("effect")) == 1
