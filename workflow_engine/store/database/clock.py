"""The engine's time. It is counted from the machine's uptime, which nobody can set, so it does not jump."""

import logging
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from django.core.exceptions import SynchronousOnlyOperation
from django.db import Error

from workflow_engine.store.database import sql
from workflow_engine.store.database.presence import MAX_SILENCE

logger = logging.getLogger("interlock.worker")

COMPARE_EVERY = 2.0
DRIFT = 1.0
"""Seconds by which two clocks may differ without either having jumped."""
CORRECTION = 3600.0
"""Seconds for which a jump of the machine's clock must last to be believed."""

# Unlike `time.monotonic`, these go on counting while the machine sleeps.
_UPTIME = getattr(time, "CLOCK_BOOTTIME", getattr(time, "CLOCK_MONOTONIC", None))


def uptime() -> float:
    return time.monotonic() if _UPTIME is None else time.clock_gettime(_UPTIME)


class Clock(ABC):
    def __init__(self) -> None:
        self.booted_at = _by_the_machine()[0]
        """The Unix time at which the uptime was zero."""
        self._compared_at: float | None = None
        self._corrected_at = -math.inf

    def __call__(self) -> datetime:
        if self._compared_at is None or uptime() - self._compared_at >= COMPARE_EVERY:
            with suppress(Error, SynchronousOnlyOperation):  # the next call tries again
                if self._compare():
                    self._compared_at = uptime()
        return datetime.fromtimestamp(self.booted_at + uptime(), UTC)

    def reading(self) -> dict[str, float]:
        """What a worker puts in its row, so that other processes can set their clocks by it."""
        return {"uptime": uptime(), "booted_at": self.booted_at}

    def seconds_since_jump(self) -> float:
        """Seconds since this clock last had to jump."""
        return uptime() - self._corrected_at

    @abstractmethod
    def _compare(self) -> bool:
        """Compare this clock with the one that it follows, and correct it. False if that was put off."""

    def _set(self, earliest: float, latest: float) -> None:
        """Correct the clock, but only as far as is needed to bring `booted_at` between these bounds."""
        booted_at = min(max(self.booted_at, earliest), latest)
        if self._compared_at is not None and abs(booted_at - self.booted_at) > DRIFT:
            logger.warning("The engine's time is corrected by %+.0f s", booted_at - self.booted_at)
            self._corrected_at = uptime()
        self.booted_at = booted_at


class MachineClock(Clock):
    """The clock for SQLite. It follows the machine's, but ignores a jump until that has lasted."""

    _ignoring_since: float | None = None

    def _compare(self) -> bool:
        earliest, latest = _by_the_machine()

        def agrees(booted_at: float) -> bool:
            return earliest - DRIFT <= booted_at <= latest + DRIFT

        # A process that starts after a jump cannot have seen it, so the workers' time is everybody's.
        workers = [] if self._compared_at is not None and agrees(self.booted_at) else _by_the_workers()
        ours = workers[0] if workers else self.booted_at
        is_lasting = self._ignoring_since is not None and uptime() - self._ignoring_since >= CORRECTION
        if is_lasting or any(map(agrees, workers or [ours])):
            self._ignoring_since = None
            self._set(earliest, latest)
            return True
        self._set(ours, ours)
        if self._ignoring_since is None:
            self._ignoring_since = uptime()
            logger.warning(
                "The machine's clock has jumped by %+.0f s. The engine keeps its own time for an hour. "
                "If the new time is right, stop all of Interlock's processes and start them again.",
                earliest - ours,
            )
        return True


class ServerClock(Clock):
    """The database's time, so that a machine whose own clock is wrong takes no healthy lease for lost."""

    def _compare(self) -> bool:
        database = sql.database()
        if database.connection is None and self._compared_at is not None:
            return False  # knowing the time better is not worth a connection from the pool
        database.ensure_connection()
        asked = uptime()
        theirs: datetime = raw_query("SELECT clock_timestamp()")[0][0]
        self._set(theirs.timestamp() - uptime(), theirs.timestamp() - asked)
        return True


def raw_query(text: str, *parameters: Sequence[float]) -> list[Any]:
    """Run a query without Django's cursor, so that a test's count of queries does not depend on time."""
    database = sql.database()
    database.ensure_connection()
    with database.wrap_database_errors:
        cursor = database.connection.cursor()
        cursor.execute(text, *parameters)
        return list(cursor.fetchall())


def _by_the_workers() -> list[float]:
    now = uptime()
    text = "SELECT booted_at FROM interlock_worker WHERE uptime BETWEEN ? AND ? ORDER BY started_at"
    try:
        return [booted_at for (booted_at,) in raw_query(text, (now - MAX_SILENCE.seconds, now + DRIFT))]
    except Error:  # the table is yet to be made
        return []


def _by_the_machine() -> tuple[float, float]:
    """The earliest and the latest time at which the machine can have started, going by its clock."""
    before = uptime()
    now = datetime.now(UTC).timestamp()
    return now - uptime(), now - before
