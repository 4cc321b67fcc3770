"""Bounds on how long locks are held and waited for, so that one holder cannot stop everybody."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from django.db import OperationalError, transaction

from workflow_engine.errors import Busy
from workflow_engine.store.database import sql

LONGEST_WAIT = 30.0
SHORT_WAIT = 1.0
MAX_WAITERS = 4
"""Threads of a process that may wait longer than `SHORT_WAIT` for a holder who is getting nowhere."""
LOCK_NOT_AVAILABLE = "55P03"

BRIEF = 0.01
"""A SQLite transaction of up to this many seconds leaves other writers enough chances."""
LONGEST_HOLD = 1.0
GAP = 0.12
"""Seconds to leave SQLite's lock free. It has no queue, and those who wait try again every 0.1 s."""

_waiters = threading.BoundedSemaphore(MAX_WAITERS)


class _Thread(threading.local):
    longest_wait = LONGEST_WAIT
    held = 0.0
    """Seconds for which it has had SQLite's lock since it last left a gap."""
    released_at = 0.0


this_thread = _Thread()


class SqliteTransaction:
    """An outermost transaction on SQLite. A thread that has had the lock for long lets others in first."""

    def __enter__(self) -> None:
        idle = time.monotonic() - this_thread.released_at
        if idle >= GAP or this_thread.held >= LONGEST_HOLD:
            time.sleep(max(GAP - idle, 0))
            this_thread.held = 0.0
        self._atomic = transaction.atomic()
        self._atomic.__enter__()
        self._began = time.monotonic()

    def __exit__(self, *raised: Any) -> None:
        try:
            self._atomic.__exit__(*raised)
        finally:
            now = this_thread.released_at = time.monotonic()
            if now - self._began > BRIEF:
                this_thread.held += now - self._began


def wait_for(what: str, rows: str, values: Sequence[Any]) -> list[str]:
    """Lock instances that other sessions may hold, and return their ids. `rows` begins with FROM."""
    give_up_at = time.monotonic() + this_thread.longest_wait
    stamps = f"SELECT stamp,current_setting('lock_timeout') {rows} ORDER BY serial"
    if not (seen := sql.query(stamps, values)):
        return []
    usual_timeout = seen[0][1]
    with ExitStack() as waiting:
        is_admitted = False
        while (locked := _try_lock(rows, values, usual_timeout)) is None:
            before, seen = seen, sql.query(stamps, values)
            is_stuck = seen == before
            if is_stuck and not is_admitted and (is_admitted := _waiters.acquire(blocking=False)):
                waiting.callback(_waiters.release)
            if time.monotonic() >= give_up_at or (is_stuck and not is_admitted):
                raise Busy(f"{what} is locked by other work. Try again in a moment.")
    return locked


def _try_lock(rows: str, values: Sequence[Any], usual_timeout: str) -> list[str] | None:
    setting = "SELECT set_config('lock_timeout',%s,true)"
    try:
        with transaction.atomic():
            sql.query(setting, [f"{SHORT_WAIT * 1000:.0f}ms"])
            locked = sql.query(f"SELECT id {rows} ORDER BY serial FOR UPDATE", values)
            sql.query(setting, [usual_timeout])
    except OperationalError as error:
        if sql.error_code(error) != LOCK_NOT_AVAILABLE:
            raise
        return None
    return [instance_id for (instance_id,) in locked]


@contextmanager
def silence_limit(seconds: float) -> Iterator[None]:
    """Have PostgreSQL end a transaction of this thread that is silent for so long, freeing its locks."""
    if not sql.is_postgres():
        yield
        return
    database = sql.database()
    set_autocommit = type(database).set_autocommit
    # The second is for a client that freezes while the server is sending rows.
    names = ("idle_in_transaction_session_timeout", "tcp_user_timeout")
    limits = ";".join(f"SET LOCAL {name}={seconds * 1000:.0f}" for name in names)

    # Django has no signal for the start of a transaction, and a pooler would not keep a session's setting.
    def begin_with_limits(autocommit: bool, *arguments: Any, **options: Any) -> None:
        set_autocommit(database, autocommit, *arguments, **options)
        if not autocommit:
            with database.wrap_database_errors:
                database.connection.cursor().execute(limits)

    database.set_autocommit = begin_with_limits
    try:
        yield
    finally:
        vars(database).pop("set_autocommit", None)
