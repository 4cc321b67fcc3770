"""Checks that the database answers and is recent enough, and waits for it if need be."""

import logging
import re
import time
from collections.abc import Callable
from contextlib import closing
from typing import Any

from django.db import OperationalError, connection

from workflow_engine.errors import WorkflowError

logger = logging.getLogger("interlock.worker")

OLDEST_SQLITE = (3, 35)
"""The first version with RETURNING. Django itself accepts older ones."""
SQLITE_REMEDY = "Use a Python with SQLite {}.{} or newer, or PostgreSQL.".format(*OLDEST_SQLITE)
LONGEST_PAUSE = 5.0

# A refused connection has no error code, only the server's words.
_WRONG_SETTINGS = re.compile(
    r"authentication failed|no password supplied|pg_hba\.conf|does not exist|no such (database|user)|invalid "
)


class Unusable(WorkflowError):
    def __init__(self, cause: object) -> None:
        super().__init__(f"Cannot use the database {connection.settings_dict['NAME']}: {cause}")


def outdated_sqlite() -> str | None:
    """What is wrong with SQLite's version, if anything."""
    if connection.vendor != "sqlite":
        return None
    version = connection.Database.sqlite_version_info  # type: ignore[attr-defined]
    return f"SQLite {'.'.join(map(str, version))} is too old." if version < OLDEST_SQLITE else None


def connect_directly() -> Any:
    """Open a PostgreSQL connection outside the pool. Unlike the pool, this says at once why it fails."""
    with connection.wrap_database_errors:
        direct = connection.Database.connect(**connection.get_connection_params())  # type: ignore[attr-defined]
    direct.autocommit = True
    return direct


def once_reachable(prepare: Callable[[], None]) -> None:
    """Calls `prepare` when PostgreSQL answers, and again if it went away meanwhile."""
    if connection.vendor != "postgresql":
        prepare()
        return
    pause = 0.25
    while True:
        while reason := _unreachable():
            logger.warning("The database does not answer. Trying again in %g s: %s", pause, reason)
            time.sleep(pause)
            pause = min(pause * 2, LONGEST_PAUSE)
        try:
            prepare()
        except Unusable:
            if not _unreachable():
                raise
            connection.close()
        else:
            return


def _unreachable() -> str | None:
    try:
        # A pooler may accept the connection although its server is down.
        with connection.wrap_database_errors, closing(connect_directly()) as direct:
            direct.cursor().execute("SELECT 1")
    except OperationalError as error:
        if _WRONG_SETTINGS.search(str(error)):
            raise Unusable(error) from error
        return " ".join(str(error).split()) or "no answer"
    return None
