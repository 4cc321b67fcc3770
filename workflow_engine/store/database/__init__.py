"""The store in Django's default database: SQLite or PostgreSQL."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from datetime import datetime
from threading import Event

from django.db import DatabaseError, InterfaceError, OperationalError, transaction

from workflow_engine.calendars import Calendar
from workflow_engine.errors import Busy, RestorePending
from workflow_engine.store import models
from workflow_engine.store.base import CALENDAR_ENDINGS, Details, Pause, Store, TransactionLost, WorkerStatus
from workflow_engine.store.database import connections, locks, presence, sql
from workflow_engine.store.database.clock import MachineClock, ServerClock
from workflow_engine.store.database.definitions import DatabaseDefinitions, DatabaseVersions
from workflow_engine.store.database.identity import DatabaseRestoreDetector
from workflow_engine.store.database.instances import DatabaseInstances
from workflow_engine.store.database.messages import DatabaseMessageStore
from workflow_engine.store.database.savepoint import Savepoint, named
from workflow_engine.store.database.wake_ups import WakeUps

PAST_A_LIMIT = "54"
"""The class of PostgreSQL's errors for what is too large or too complex."""
SILENT_TOO_LONG = "25P03"
DEFAULT_POOL_SIZE = 4
"""The size that psycopg_pool gives a pool that is configured as `"pool": True`."""


class DatabasePauses:
    def all(self) -> list[Pause]:
        rows = sql.query("SELECT kind, name, created_at, actor, reason FROM interlock_pause ORDER BY id")
        return [Pause(kind, name, sql.aware(at), actor, reason) for kind, name, at, actor, reason in rows]

    def add(self, pause: Pause) -> None:
        models.Pause.objects.update_or_create(kind=pause.kind, name=pause.name, defaults=pause._asdict())

    def remove(self, kind: str, name: str) -> bool:
        return bool(models.Pause.objects.filter(kind=kind, name=name).delete()[0])


class DatabaseCalendars:
    def all(self) -> dict[str, Calendar]:
        rows = sorted(models.Calendar.objects.values_list("name", "settings"))
        return {name: Calendar(name, **settings) for name, settings in rows}

    def save(self, calendar: Calendar) -> None:
        models.Calendar.objects.update_or_create(name=calendar.name, defaults={"settings": calendar.settings})

    def remove(self, name: str) -> None:
        models.Calendar.objects.filter(name=name).delete()


class DatabaseStore(Store):
    durable = True

    def __init__(self) -> None:
        self.instances = DatabaseInstances()
        self.definitions = DatabaseDefinitions(models.Deployment)
        self.decisions = DatabaseVersions(models.DecisionDeployment)
        self.messages = DatabaseMessageStore()
        self.pauses = DatabasePauses()
        self.calendars = DatabaseCalendars()
        self.restores = DatabaseRestoreDetector()
        self.clock = ServerClock() if sql.is_postgres() else MachineClock()
        self._wake_ups = WakeUps()

    def now(self) -> datetime:
        return self.clock()

    def seconds_since_jump(self) -> float:
        return self.clock.seconds_since_jump()

    def audit(
        self, at: datetime, actor: str | None, action: str, subject: str, reason: str, details: Details = None
    ) -> None:
        models.AuditEntry.objects.create(
            at=at, actor=actor, action=action, subject=subject, reason=reason, details=details
        )

    def former_calendars(self) -> list[tuple[datetime, Calendar]]:
        entries = models.AuditEntry.objects.filter(action__in=CALENDAR_ENDINGS).order_by("pk")
        return [(it.at, Calendar(it.subject, **it.details["before"])) for it in entries if it.details]

    def transaction(self) -> AbstractContextManager[object]:
        is_plain = sql.is_postgres() or self.in_transaction()
        return transaction.atomic() if is_plain else locks.SqliteTransaction()

    def savepoint(self) -> Savepoint:
        return Savepoint()

    def share_transaction(self) -> connections.SharedTransaction | None:
        is_shared_already = hasattr(sql.database(), "statement_guard")
        return None if is_shared_already else connections.SharedTransaction()

    def own_connection(self, silence: float | None = None) -> AbstractContextManager[None]:
        return connections.own_connection(silence)

    def connect(self) -> None:
        sql.database().ensure_connection()

    def pool_size(self) -> int | None:
        if not (pool := sql.database().settings_dict["OPTIONS"].get("pool")):
            return None
        options = {} if pool is True else pool
        return int(options.get("max_size") or options.get("min_size", DEFAULT_POOL_SIZE))

    def in_transaction(self) -> bool:
        return bool(sql.database().in_atomic_block)

    def in_caller_transaction(self) -> bool:
        return any(not block._from_testcase for block in sql.database().atomic_blocks)

    def is_shared_by_threads(self) -> bool:
        database = sql.database()
        is_in_memory = database.vendor == "sqlite" and database.is_in_memory_db()
        return not database.in_atomic_block and not is_in_memory

    def after_commit(self, callback: Callable[[], object]) -> None:
        transaction.on_commit(named(callback), robust=True)

    def is_transient(self, error: BaseException) -> bool:
        if isinstance(error, OperationalError | InterfaceError):
            return not sql.error_code(error).startswith(PAST_A_LIMIT)
        return isinstance(error, Busy | RestorePending) or self.is_lost(error)

    def is_lost(self, error: BaseException) -> bool:
        return isinstance(error, TransactionLost) or sql.error_code(error) == SILENT_TOO_LONG

    def report_worker(self, status: WorkerStatus) -> None:
        presence.report(status, **self.clock.reading())

    def withdraw_worker(self, name: str) -> None:
        with suppress(DatabaseError):  # its silence will say the same
            models.Worker.objects.filter(name=name).delete()

    def wake_workers(self) -> None:
        self._wake_ups.notify()

    def listen(self, wake: Callable[[], object], stop: Event) -> bool:
        return self._wake_ups.listen(wake, stop)

    def release(self) -> None:
        database = sql.database()
        if database.connection is not None and not database.in_atomic_block:
            database.close()
