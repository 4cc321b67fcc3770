"""What lets several machines share PostgreSQL: one clock."""

import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from workflow_engine.store.database import sql

COMPARE_EVERY = 60.0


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
