"""A worker's rate beside a backtest in its own process, as `interlock serve` runs them, and without one.

The worker clears a backlog of W1 instances, so it is never idle. The backtest is asked for in steps, without
a pause between them. DATABASE_URL selects PostgreSQL.
"""

import sys
import threading
import time
from contextlib import contextmanager
from statistics import median
from types import SimpleNamespace
from unittest.mock import patch

from tests.benchmarks import workloads
from tests.support.server import wait_until
from workflow_engine import handler

HISTORY = 1000
BACKLOG = 1000
ANALYST = SimpleNamespace(pk=1)

handler("work")(workloads.work)


@contextmanager
def backtesting():
    """Yields a list that gets an entry for each instance that is replayed."""
    from django.db import connection

    from workflow_engine.queries import backtests

    replayed, ended, draft = [], threading.Event(), workloads.definition("w2")

    def ask():
        cursor = None
        while not ended.is_set():
            step = backtests.step(ANALYST, draft, limit=HISTORY, cursor=cursor)
            assert all(outcome.is_same for outcome in step.outcomes)
            replayed.extend(None for _ in step.outcomes)
            cursor = step.cursor
        connection.close()

    thread = threading.Thread(target=ask)
    thread.start()
    try:
        yield replayed
        assert thread.is_alive()
    finally:
        ended.set()
        thread.join()


def rates(engine, beside):
    """Instances a second: those that the worker finishes, and those that are replayed meanwhile."""
    engine.pause(handler="work")
    for _ in range(BACKLOG):
        engine.start("w1")
    workloads.calls.clear()
    engine.unpause(handler="work")
    while not workloads.calls:
        time.sleep(0.01)
    with beside() as replayed:
        began, before = time.perf_counter(), len(workloads.calls)
        while len(workloads.calls) < BACKLOG * workloads.CALLS["w1"]:
            time.sleep(0.05)
        seconds = time.perf_counter() - began
        found = (BACKLOG - before / workloads.CALLS["w1"]) / seconds, len(replayed) / seconds
    wait_until(lambda: not engine.context.has_busy_worker(), 600)  # its background tasks catch up
    return found


@contextmanager
def nothing():
    yield []


@contextmanager
def never_resting():
    with patch("workflow_engine.runtime.backtests.pacing.Pace.rest"), backtesting() as replayed:
        yield replayed


def main(rounds):
    with workloads.site():
        from workflow_engine.runtime.worker import Worker

        engine = workloads.engine(durable=True)
        waiting = [engine.start("w2", variables={"amount": 50}) for _ in range(HISTORY)]
        engine.run_until_idle()
        for instance in waiting:
            instance.complete_task("wait")
        engine.run_until_idle()

        worker = Worker(engine)
        thread = threading.Thread(target=worker.run)
        thread.start()
        try:
            ways = {"a backtest": backtesting, "one that never rests": never_resting}
            found = {name: [] for name in ways}
            for _ in range(rounds):
                alone, _ = rates(engine, nothing)
                for name, beside in ways.items():
                    rate, replays = rates(engine, beside)
                    found[name].append((rate / alone, replays))
                    print(f"{alone:.0f}/s alone, {rate:.0f}/s beside {name}", flush=True)
            with backtesting() as replayed:
                time.sleep(5)
                print(f"Beside an idle worker, {len(replayed) / 5:.0f} instances are replayed a second")
        finally:
            worker.stop()
            thread.join()
    for name, results in found.items():
        ratios, replays = zip(*results, strict=True)
        print(
            f"Beside {name}, the worker keeps {median(ratios):.2f} of its rate "
            f"({min(ratios):.2f} to {max(ratios):.2f}), and {median(replays):.0f} are replayed a second"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5)
