"""What lets several machines share PostgreSQL: one clock, and wake-ups."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from django.db import DatabaseError

from workflow_engine.store.database import sql

logger = logging.getLogger("interlock.worker")

CHANNEL = "interlock_work"
COMPARE_EVERY = 60.0
QUIET = 0.05
"""Seconds after a wake-up in which no other is sent. A worker that was woken stays alert for longer."""


class Clock:
    """The database's time, so that a machine whose own clock is wrong takes no healthy lease for lost."""

    def __init__(self) -> None:
        self._offset = timedelta()
        self._compare_at = 0.0

    def __call__(self) -> datetime:
        if time.monotonic() >= self._compare_at:
            self._compare()
        return datetime.now(UTC) + self._offset

    def _compare(self) -> None:
        database = sql.database()
        if database.vendor != "postgresql":
            self._compare_at = float("inf")
        elif database.connection is not None:
            with suppress(database.Database.Error), database.connection.cursor() as cursor:
                asked = datetime.now(UTC)
                cursor.execute("SELECT clock_timestamp()")
                (theirs,), answered = cursor.fetchone(), datetime.now(UTC)
                # Only what the round trip cannot explain.
                self._offset = theirs - min(max(theirs, asked), answered)
                self._compare_at = time.monotonic() + COMPARE_EVERY


class Bell:
    """It rings after the commit: inside it, NOTIFY would make all commits take turns."""

    def __init__(self) -> None:
        self._quiet_until = 0.0

    def ring(self) -> None:
        if time.monotonic() >= self._quiet_until and sql.is_postgres():
            self._quiet_until = time.monotonic() + QUIET
            with suppress(DatabaseError):  # workers also poll
                sql.write([(f"NOTIFY {CHANNEL}", [()])])

    def listen(self, wake: Callable[[], object], stop: threading.Event) -> bool:
        database = sql.database()
        if database.vendor != "postgresql" or database.Database.__name__ != "psycopg":
            return False
        parameters = database.get_connection_params()

        def keep_listening() -> None:
            while not stop.is_set():
                try:
                    with database.Database.connect(**parameters, autocommit=True) as connection:
                        connection.execute(f"LISTEN {CHANNEL}")
                        while not stop.is_set():
                            for _ in connection.notifies(timeout=0.5):
                                wake()
                except database.Database.Error as error:
                    logger.info("Not listening for wake-ups: %s", error)
                    stop.wait(1)

        threading.Thread(target=keep_listening, name="interlock-bell", daemon=True).start()
        return True
