"""How Django apps and connectors add to an engine: they register with its `extensions`."""

import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from workflow_engine.core.state.records import Instance
from workflow_engine.core.state.run import Accounts, Run
from workflow_engine.runtime.snapshots import UserTaskView
from workflow_engine.store.base import HistoryEntry, Write

Observer = Callable[[Instance, HistoryEntry], object]
FileRule = Callable[[str, str, str | None], bool]
"""Takes an actor, a file's id, and the id of the instance that is to get the file."""
Recorder = Callable[[Sequence[tuple[Run, Write]]], object]
BackgroundTask = Callable[[], bool]
PurgeListener = Callable[[Sequence[int]], object]

django_forms: dict[str, Callable[[UserTaskView, str | None, Mapping[str, Any]], dict[str, Any]]] = {}
"""The project's registered forms. Each takes a task, an actor and answers, and gives the variables."""


def missing_form(name: str) -> str:
    return (
        f"The task's form '{name}' is not registered here, so it cannot be completed. "
        "A developer must register it, or the instance must migrate to a version without it."
    )


class RemoteExecutor(Protocol):
    """Other processes, such as Celery's, that call some handlers in place of the worker."""

    def takes(self, handler: str) -> bool: ...

    def relay(self, stop: threading.Event) -> None:
        """Tell them of due jobs until `stop` is set. It runs on a thread of its own."""


class Extensions:
    def __init__(self, parent: "Extensions | None" = None) -> None:
        """An engine on the same store as another shares all of these but its workers' tasks and executor."""
        self.recorders: list[Recorder] = parent.recorders if parent else []
        self.idle_tasks: list[Callable[[Any], bool]] = parent.idle_tasks if parent else []
        self.observers: list[Observer] = parent.observers if parent else []
        self.accounts: Callable[[], Accounts] | None = parent.accounts if parent else None
        self.may_pass_on_file: FileRule | None = parent.may_pass_on_file if parent else None
        self.background_tasks: list[BackgroundTask] = []
        self.feed_readers: list[Callable[[], object]] = parent.feed_readers if parent else []
        self.purge_listeners: list[PurgeListener] = parent.purge_listeners if parent else []
        self.remote_executor: RemoteExecutor | None = None

    def add_recorder(self, recorder: Recorder) -> None:
        """Call it with the instances that a transaction has saved, before it commits."""
        if recorder not in self.recorders:  # a test that changes INSTALLED_APPS runs `ready()` again
            self.recorders.append(recorder)

    def add_idle_task(self, task: Callable[[Any], bool]) -> None:
        """Have `run_until_idle()` call it with its engine, until it returns that it had nothing to do."""
        if task not in self.idle_tasks:
            self.idle_tasks.append(task)

    def add_observer(self, observer: Observer) -> None:
        """Call it after each commit that adds history. Nothing essential may depend on that call."""
        if observer not in self.observers:
            self.observers.append(observer)

    def remove_observer(self, observer: Observer) -> None:
        if observer in self.observers:
            self.observers.remove(observer)

    def add_background_task(self, task: BackgroundTask) -> None:
        """Have workers call it again and again. It does a little, and returns whether it has more to do."""
        self.background_tasks.append(task)

    def add_feed_reader(self, catch_up: Callable[[], object]) -> None:
        """Call it before a restore voids the feed's cursors: the last chance to read what committed late."""
        self.feed_readers.append(catch_up)

    def add_purge_listener(self, listener: PurgeListener) -> None:
        """Call it with the serials of the instances that a purge is about to delete, in its transaction."""
        if listener not in self.purge_listeners:
            self.purge_listeners.append(listener)

    def use_accounts(self, accounts: Callable[[], Accounts]) -> None:
        """Check the assignees of user tasks against these accounts. Each transaction makes its own."""
        self.accounts = accounts

    def use_file_rule(self, may_pass_on: FileRule) -> None:
        """Ask it whether an actor may put a file into a variable."""
        self.may_pass_on_file = may_pass_on

    def use_remote_executor(self, executor: RemoteExecutor) -> None:
        self.remote_executor = executor
