"""A worker's rate beside a backtest in its own process, as `interlock serve` runs them, and without one.

The worker clears a backlog of W1 instances, so it is never idle. The three cases take turns, for a second
each, so that other load on the machine falls on all alike. DATABASE_URL selects PostgreSQL.
"""

import sys
import threading
import time
from collections import Counter
from itertools import cycle
from types import SimpleNamespace
from unittest.mock import patch

from tests.benchmarks import workloads

HISTORY = 500
TURN = 1.0
ANALYST = SimpleNamespace(pk=1)


def backtest():
    """Takes one step that lasts a turn, and returns how many instances it has replayed."""
    from workflow_engine.queries import backtests

    with patch.multiple(backtests, LONGEST_STEP=TURN, STEP_SECONDS=TURN):
        outcomes = backtests.step(ANALYST, workloads.definition("w2")).outcomes
    assert outcomes and all(outcome.is_same for outcome in outcomes)
    return len(outcomes)


def never_resting():
    with patch("workflow_engine.runtime.backtests.pacing.Pace.rest"):
        return backtest()


CASES = {
    "alone": lambda: time.sleep(TURN) or 0,
    "beside a backtest": backtest,
    "beside one that never rests": never_resting,
}


def take_turns(all_calls):
    calls, seconds, replayed = Counter(), Counter(), Counter()
    for name, case in cycle(CASES.items()):
        began, before = time.perf_counter(), len(workloads.calls)
        count = case()
        if len(workloads.calls) >= all_calls:  # the worker ran out of work in this turn
            break
        calls[name] += len(workloads.calls) - before
        seconds[name] += time.perf_counter() - began
        replayed[name] += count
    alone = calls["alone"] / seconds["alone"]
    for name in CASES:
        rate = calls[name] / seconds[name]
        print(
            f"{name:28} {rate:6.0f} calls/s, {rate / alone:.2f} of its rate alone, "
            f"{replayed[name] / seconds[name]:4.0f} replays/s, over {seconds[name]:.0f} s",
            flush=True,
        )


def main(backlog):
    with workloads.site():
        from workflow_engine.runtime.worker import Worker

        engine = workloads.engine(durable=True)
        waiting = [engine.start("w2", variables={"amount": 50}) for _ in range(HISTORY)]
        engine.run_until_idle()
        for instance in waiting:
            instance.complete_task("wait")
        engine.run_until_idle()
        backtest()  # for its imports
        for _ in range(backlog):
            engine.start("w1")
        workloads.calls.clear()

        worker = Worker(engine)
        thread = threading.Thread(target=worker.run)
        thread.start()
        try:
            take_turns(backlog * workloads.CALLS["w1"])
        finally:
            worker.stop()
            thread.join()


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5000)
