"""What one engine's handles and workers share."""

import threading
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import cache
from typing import Protocol

from workflow_engine.core.state.records import Instance
from workflow_engine.core.state.run import Accounts, Run
from workflow_engine.runtime.deployments.decisions import DecisionCatalog
from workflow_engine.runtime.deployments.processes import ProcessCatalog
from workflow_engine.runtime.handlers import Handler, registry
from workflow_engine.store.base import HistoryEntry, Store, StoredInstance


class ClockObject(Protocol):
    def now(self) -> datetime: ...


Clock = Callable[[], datetime] | ClockObject
Observer = Callable[[Instance, HistoryEntry], object]


class RemoteExecutor(Protocol):
    """Other processes, which call handlers in the worker's stead."""

    def takes(self, handler: str) -> bool: ...

    def relay(self, stop: threading.Event) -> None:
        """Tell them of due jobs until `stop` is set. It runs on a thread of its own."""


class EngineContext:
    def __init__(self, store: Store, clock: Clock | None, handlers: Mapping[str, Handler]) -> None:
        self.store = store
        self.clock = clock if callable(clock) else (clock or store).now
        self.is_on_real_time = store.durable and clock is None
        """Otherwise it serves a test or a simulation, where the processor's speed must decide nothing."""
        self.handlers = handlers
        self.catalog = ProcessCatalog(store)
        self.decisions = DecisionCatalog(store)
        self.observers: list[Observer] = []
        """Called after each commit. Nothing essential may hang on them."""
        self.chores: list[Callable[[], bool]] = []
        """Background work for workers, a little at a time. Each says whether it has more."""
        self.accounts: Callable[[], Accounts] | None = None
        """Set where people sign in to do tasks."""
        self.fleet: RemoteExecutor | None = None
        self.sleepers: set[threading.Event] = set()
        """Set after a commit that leaves work for a worker. That only shortens its poll."""
        self.kept: dict[str, tuple[StoredInstance, Run]] = {}
        """Instances whose handlers are running, as they were saved. Whoever locks one next takes it."""
        self.in_flight: set[str] = set()
        """Ids of the attempts whose handlers run in this process. Their worker is not lost."""
        self.faults: tuple[type[BaseException], ...] = (Exception,)
        """What counts as an inline handler's failure."""
        self.works_in_transactions = False
        """For tests, whose transaction never commits."""

    def now(self) -> datetime:
        return self.clock().astimezone(UTC)

    def wake(self) -> None:
        for sleeper in tuple(self.sleepers):
            sleeper.set()
        self.store.wake_workers()


@cache
def durable_context() -> EngineContext:
    """The context of `WorkflowEngine.durable()`, for the modules that the engine itself imports."""
    from workflow_engine.store.database import DatabaseStore  # it needs Django's settings

    return EngineContext(DatabaseStore(), None, registry)
