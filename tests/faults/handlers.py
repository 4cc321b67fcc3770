"""Handlers for a worker that is to die. FAULT_DOOM is `POINT:N`: SIGKILL the Nth time it gets there.

The points inside the engine are reached by wrapping its functions here, so it needs no hooks of its own.
"""

import os
import signal
import time
from functools import wraps
from itertools import count
from pathlib import Path

from django.db import connection

from tests.faults import ledger
from workflow_engine import handler
from workflow_engine.core import jobs
from workflow_engine.core.flow import continuation
from workflow_engine.runtime.worker import Worker
from workflow_engine.runtime.workers.dispatcher import Dispatcher

_doom, _, _nth = os.environ.get("FAULT_DOOM", ":0").partition(":")
_visits = count(1)


def reach(point):
    if point == _doom and next(_visits) >= int(_nth):
        os.kill(os.getpid(), signal.SIGKILL)


def _after(function, point, applies):
    @wraps(function)
    def wrapped(*arguments):
        result = function(*arguments)
        if applies(result, *arguments):
            reach(point)
        return result

    return wrapped


jobs.claim = _after(jobs.claim, "claimed", lambda attempt, *_: attempt)
continuation.apply_report = _after(
    continuation.apply_report, "result held", lambda _, run, attempt, report: attempt.worker
)
Dispatcher.record = _after(Dispatcher.record, "committed", lambda turn, *_: not turn.unsaved)
_stop = Worker.stop


def stop(worker):
    _stop(worker)
    ledger.note("stopping")


Worker.stop = stop


def act(task):
    reach("started")
    ledger.note(
        "effect",
        instance=task.instance_id,
        node=task.node_id,
        attempt=task.attempt_id,
        key=task.idempotency_key,
    )
    reach("effect done")
    return {"ok": True}


handler("faults.once")(act)
handler("faults.idempotent", effect="idempotent")(act)


@handler("faults.look_up", effect="none")
def look_up(task):
    return {"ok": task.inputs["key"] in ledger.path().read_text()}


@handler("faults.book", inline=True)
def book(task):
    with connection.cursor() as cursor:
        cursor.execute("INSERT INTO fault_booking VALUES (%s)", [task.instance_id])
    reach("inline write done")


@handler("faults.slow")
def slow(task):
    """Acts, and answers only when the file `release` appears."""
    result = act(task)
    while not Path(task.inputs["release"]).exists():
        time.sleep(0.02)
    return result
