"""Wakes the workers of other processes, through PostgreSQL's LISTEN and NOTIFY."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.db import DatabaseError

from workflow_engine.store.database import sql

logger = logging.getLogger("interlock.worker")

CHANNEL = "interlock_work"
MIN_INTERVAL = 0.05
"""The least seconds between two wake-ups. A worker that was woken polls quickly for longer than that."""
PROBES = 50
"""How often to ask for signs of a pooler. On a busy pool, a few answers can miss them by chance."""


class WakeUps:
    """A wake-up is sent after the commit, because a NOTIFY inside it would make all commits take turns."""

    def __init__(self) -> None:
        self._quiet_until = 0.0

    def notify(self) -> None:
        if time.monotonic() >= self._quiet_until and sql.is_postgres():
            self._quiet_until = time.monotonic() + MIN_INTERVAL
            with suppress(DatabaseError):  # workers also poll
                sql.write([(f"NOTIFY {CHANNEL}", [()])])

    def listen(self, wake: Callable[[], object], stop: threading.Event) -> bool:
        database = sql.database()
        if database.vendor != "postgresql" or database.Database.__name__ != "psycopg":
            return False
        parameters = database.get_connection_params()

        def connect() -> Any:
            return database.Database.connect(**parameters, autocommit=True)

        def keep_listening() -> None:
            while not stop.is_set():
                try:
                    with connect() as connection:
                        if _shares_sessions(connection, connect):
                            logger.info("Behind a pooler in transaction mode, work is found by polling")
                            return
                        connection.execute(f"LISTEN {CHANNEL}")
                        while not stop.is_set():
                            for _ in connection.notifies(timeout=0.5):
                                wake()
                except database.Database.Error as error:
                    logger.info("Not listening for wake-ups: %s", error)
                    stop.wait(1)

        threading.Thread(target=keep_listening, name="interlock-wake-ups", daemon=True).start()
        return True


def _shares_sessions(connection: Any, connect: Callable[[], Any]) -> bool:
    """Whether a pooler lends out the server's sessions. LISTEN would then stay on, for its other clients."""

    def server_process(asking: Any) -> int:
        return int(asking.execute("SELECT pg_backend_pid()").fetchone()[0])

    first = server_process(connection)
    if first == connection.info.backend_pid:
        return False  # a pooler makes that number up
    # A pooler in session mode gives each client one server process, which no other client gets.
    with connect() as other:
        return any(
            server_process(connection) != first or server_process(other) == first for _ in range(PROBES)
        )
