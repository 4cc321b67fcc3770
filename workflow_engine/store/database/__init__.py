"""The store in Django's default database: SQLite or PostgreSQL."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import datetime
from threading import Event

from django.db import InterfaceError, OperationalError, transaction

from workflow_engine.store import models
from workflow_engine.store.base import Act, Pause, TransactionLost
from workflow_engine.store.database import sql
from workflow_engine.store.database.definitions import DatabaseDefinitions, DatabaseVersions
from workflow_engine.store.database.instances import DatabaseInstances
from workflow_engine.store.database.mail import DatabaseMail
from workflow_engine.store.database.postgres import Clock
from workflow_engine.store.database.savepoint import Savepoint, named
from workflow_engine.store.database.wake_ups import Bell


class DatabasePauses:
    def all(self) -> list[Pause]:
        rows = sql.query("SELECT kind, name, created_at, actor, reason FROM interlock_pause ORDER BY id")
        return [Pause(kind, name, sql.aware(at), actor, reason) for kind, name, at, actor, reason in rows]

    def add(self, pause: Pause) -> None:
        models.Pause.objects.update_or_create(kind=pause.kind, name=pause.name, defaults=pause._asdict())

    def remove(self, kind: str, name: str) -> bool:
        return bool(models.Pause.objects.filter(kind=kind, name=name).delete()[0])


class DatabaseStore:
    durable = True

    def __init__(self) -> None:
        self.instances = DatabaseInstances()
        self.definitions = DatabaseDefinitions()
        self.decisions = DatabaseVersions(models.DecisionDeployment)
        self.mail = DatabaseMail()
        self.pauses = DatabasePauses()
        self._clock, self._bell = Clock(), Bell()

    def now(self) -> datetime:
        return self._clock()

    def audit(self, act: Act) -> None:
        models.AuditEntry.objects.create(**act._asdict())

    def transaction(self) -> AbstractContextManager[object]:
        return transaction.atomic()

    def savepoint(self) -> Savepoint:
        return Savepoint()

    def in_transaction(self) -> bool:
        return bool(sql.database().in_atomic_block)

    def may_forget(self) -> bool:
        return any(not block._from_testcase for block in sql.database().atomic_blocks)

    def is_shared_by_threads(self) -> bool:
        database = sql.database()
        return not database.in_atomic_block and not (
            database.vendor == "sqlite" and database.is_in_memory_db()
        )

    def after_commit(self, callback: Callable[[], object]) -> None:
        transaction.on_commit(named(callback), robust=True)

    def is_passing(self, error: BaseException) -> bool:
        past_a_limit = str(getattr(error.__cause__, "sqlstate", None)).startswith("54")
        return isinstance(error, OperationalError | InterfaceError | TransactionLost) and not past_a_limit

    def is_idle(self, now: datetime) -> bool:
        return False

    def announce(self) -> None:
        self._bell.ring()

    def listen(self, wake: Callable[[], object], stop: Event) -> bool:
        return self._bell.listen(wake, stop)

    def release(self) -> None:
        database = sql.database()
        if database.connection is not None and not database.in_atomic_block:
            database.close()
