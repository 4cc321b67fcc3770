"""A store in this process's memory. It needs no Django."""

from collections.abc import Callable
from datetime import datetime

from workflow_engine.calendars import Calendar
from workflow_engine.store.base import CALENDAR_ENDINGS, Details, Pause, RestoreDetector, Store
from workflow_engine.store.memory.definitions import MemoryDefinitions, MemoryVersions
from workflow_engine.store.memory.instances import MemoryInstances
from workflow_engine.store.memory.journal import Journal
from workflow_engine.store.memory.messages import MemoryMessageStore


class MemoryPauses:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._pauses: dict[tuple[str, str], Pause] = {}

    def all(self) -> list[Pause]:
        return list(self._pauses.values())

    def add(self, pause: Pause) -> None:
        self._journal.set(self._pauses, (pause.kind, pause.name), pause)

    def remove(self, kind: str, name: str) -> bool:
        return self._journal.set(self._pauses, (kind, name), None) is not None


class MemoryCalendars:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._calendars: dict[str, Calendar] = {}

    def all(self) -> dict[str, Calendar]:
        return dict(sorted(self._calendars.items()))

    def save(self, calendar: Calendar) -> None:
        self._journal.set(self._calendars, calendar.name, calendar)

    def remove(self, name: str) -> None:
        self._journal.set(self._calendars, name, None)


class MemoryStore(Store):
    durable = False
    instances: MemoryInstances
    messages: MemoryMessageStore

    def __init__(self) -> None:
        self._journal = Journal()
        self._former: dict[int, tuple[datetime, Calendar]] = {}
        self.instances = MemoryInstances(self._journal)
        self.definitions = MemoryDefinitions(self._journal)
        self.decisions = MemoryVersions(self._journal)
        self.messages = MemoryMessageStore(self._journal, self.instances, self.definitions)
        self.pauses = MemoryPauses(self._journal)
        self.calendars = MemoryCalendars(self._journal)
        self.restores = RestoreDetector()

    def audit(
        self, at: datetime, actor: str | None, action: str, subject: str, reason: str, details: Details = None
    ) -> None:
        """Of the audit log, only what a backtest needs is kept."""
        if action in CALENDAR_ENDINGS and details:
            self._journal.set(self._former, len(self._former), (at, Calendar(subject, **details["before"])))

    def former_calendars(self) -> list[tuple[datetime, Calendar]]:
        return list(self._former.values())

    def transaction(self) -> Journal:
        return self._journal

    savepoint = transaction

    def in_transaction(self) -> bool:
        return self._journal.is_open()

    def is_shared_by_threads(self) -> bool:
        return not self._journal.is_open()

    def after_commit(self, callback: Callable[[], object]) -> None:
        self._journal.after_commit(callback)

    def is_idle(self, now: datetime) -> bool:
        return (
            self.messages.is_empty()
            and not self.instances.may_be_due(now)
            and not self.definitions.timer_starts(now)
        )
