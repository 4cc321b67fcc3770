"""Kills real workers with SIGKILL, and holds what the engine recorded against a ledger of what happened.

    python -m tests.faults.kills [--kills 1000] [--seed 1]

It runs on SQLite in a temporary folder, or on the empty PostgreSQL database in DATABASE_URL. Each worker is
`interlock worker`, forked from this process to spare it the imports.
"""

import argparse
import io
import json
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import contextmanager, redirect_stdout
from importlib import import_module
from itertools import count
from multiprocessing.connection import wait
from pathlib import Path
from random import Random

import django
from django.db import connection

from tests.faults import ledger
from workflow_engine import WorkflowEngine
from workflow_engine.site import cli

POINTS = (
    "claimed",
    "started",
    "effect done",
    "result held",
    "committed",
    "inline write done",
    "command acknowledged",
    "any moment",
)
HANDLERS = "tests.faults.handlers"
AT_ONCE = 2
BACKLOG = 4
PATIENCE = 300


def worker(doom=None, *, handlers=True):
    """A new process. A doomed one also sends commands, as a web process would."""

    def run():
        if doom:
            os.environ["FAULT_DOOM"] = doom
            threading.Thread(target=send_commands, args=(import_module(HANDLERS),), daemon=True).start()
        with redirect_stdout(io.StringIO()):
            options = ["--handlers", HANDLERS] if handlers else []
            sys.exit(cli.main(["worker", "--threads", "3", "--lease", "1", *options]))

    connection.close()
    if connection.vendor == "postgresql":
        connection.close_pool()
    process = multiprocessing.get_context("fork").Process(target=run, daemon=True)
    process.start()
    return process


def send_commands(handlers):
    from workflow_engine.store.models import Job

    engine = WorkflowEngine.durable()
    for number in count():
        while number and Job.objects.filter(kind="call").count() > BACKLOG:
            time.sleep(0.05)
        name = f"{os.getpid()}-{time.time_ns()}"
        for command in ("start", "set", "message"):
            send(engine, command, name)
            ledger.note("acknowledged", command=command, instance=name)
            handlers.reach("command acknowledged")
        time.sleep(0.05)


def send(engine, command, name):
    if command == "start":
        engine.start("faults", name)
    elif command == "set":
        engine.instance(name).set_variable("set", name)
    else:
        engine.send_message("paid", name, {"message": name}, message_id=name)


def massacre(kills, random):
    """Returns the kills by point. A worker without handlers lives through it, and misses the dead."""
    plan = [POINTS[number % len(POINTS)] for number in range(kills)]
    random.shuffle(plan)
    killed, living = Counter(), {}
    with running(handlers=False):
        while plan or living:
            while plan and len(living) < AT_ONCE:
                point = plan.pop()
                span = random.uniform(0.1, 0.8) if point == "any moment" else PATIENCE
                living[worker(f"{point}:{random.randint(1, 3)}")] = point, time.monotonic() + span
            soonest = min(deadline for _, deadline in living.values())
            wait([process.sentinel for process in living], max(soonest - time.monotonic(), 0))
            for process, (point, deadline) in list(living.items()):
                if process.is_alive() and time.monotonic() < deadline:
                    continue
                assert point == "any moment" or not process.is_alive(), f"No worker reaches '{point}'"
                process.kill()
                process.join()
                assert process.exitcode == -signal.SIGKILL, f"A worker ended with {process.exitcode}"
                killed[point] += 1
                del living[process]
    return killed


@contextmanager
def running(**options):
    process = worker(**options)
    try:
        yield
    finally:
        process.terminate()
        process.join()


def recover():
    """A worker that is left in peace, until nothing is left to do."""
    from workflow_engine.store import models

    deadline = time.monotonic() + PATIENCE
    # Three kills during one instance's inline handler suspend it, and its jobs wait for the operator.
    jobs = models.Job.objects.filter(parked=False)
    pending = (models.Message.objects.filter(state="waiting"), models.Notice.objects, jobs)
    with running():
        while any(rows.exists() for rows in pending):
            assert time.monotonic() < deadline, "The work left by the dead is not taken up"
            time.sleep(0.1)


def run(kills, seed):
    from tests.faults import audit
    from workflow_engine.store.schema import migrate

    migrate()
    engine = WorkflowEngine.durable()
    assert not engine.deployments(), "The database must be empty"
    with connection.cursor() as cursor:
        cursor.execute("CREATE TABLE fault_booking (instance text)")
    for source in reversed(Path(__file__).with_name("process.yaml").read_text().split("---\n")):
        engine.publish(source)
    began = time.monotonic()
    killed = massacre(kills, Random(seed))
    recover()
    figures = {
        "database": connection.vendor,
        "kills": dict(sorted(killed.items())),
        **audit.after_recovery(engine),
    }
    audit.play_operator(engine, send)
    recover()
    return figures | audit.at_the_end(engine) | {"seconds": round(time.monotonic() - began)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="interlock-faults-") as home:
        os.environ["INTERLOCK_HOME"], os.environ["FAULT_LEDGER"] = home, f"{home}/ledger"
        os.environ["DJANGO_SETTINGS_MODULE"] = "workflow_engine.site.settings"
        django.setup()
        figures = run(options.kills, options.seed)
    print(json.dumps(figures, indent=2))
    return any(figures["violations"].values()) or any(figures["violations after settling"].values())


if __name__ == "__main__":
    sys.exit(main())
