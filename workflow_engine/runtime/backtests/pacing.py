"""Makes a backtest give way to all other work in its process.

Python runs one thread at a time, and a thread that only computes costs the others up to 5 ms after each of
their statements. So a worker beside an unpaced backtest falls to a fraction of its rate. A worker says when
it is busy, which includes its waits for the database. Handlers and requests show by the processor time of
the other threads.
"""

import time
from collections.abc import Callable

SHARE = 0.02
"""The share of the time that a backtest takes while its process is never idle."""
SLICE = 0.004
"""Seconds of work between two looks at the other threads."""
SLEEP = 0.01
WOKEN = 0.00005
"""Seconds of processor time during a slice that show that another thread has woken."""
BUSY = 0.1
"""The share of a sleep that the other threads must use to be given another."""


def _time_of_others() -> float:
    return time.process_time() - time.thread_time()


class Pace:
    """`rest` must be called on the thread that works, as often as it can pause."""

    def __init__(
        self,
        has_busy_worker: Callable[[], bool] = lambda: False,
        clock: Callable[[], float] = time.monotonic,
        time_of_others: Callable[[], float] = _time_of_others,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self._has_busy_worker = has_busy_worker
        self._clock, self._time_of_others, self._sleep = clock, time_of_others, sleep
        self._began, self._others = clock(), time_of_others()

    def rest(self) -> None:
        """Sleeps until the other threads are idle, or the work since the last rest is within its share."""
        now = self._clock()
        if (worked := now - self._began) < SLICE:
            return
        until, is_wanted = self._began + worked / SHARE, self._used_by_others() > WOKEN
        while (is_wanted or self._has_busy_worker()) and self._clock() < until:
            self._sleep(SLEEP)
            is_wanted = self._used_by_others() > SLEEP * BUSY
        self._began = self._clock()

    def _used_by_others(self) -> float:
        before, self._others = self._others, self._time_of_others()
        return self._others - before
