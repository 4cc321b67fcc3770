"""What lets several machines share PostgreSQL: one clock."""

from datetime import datetime

from workflow_engine.store.database import sql
from workflow_engine.store.database.clock import Clock, raw_query, uptime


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
