"""Pauses and unpauses the calls of one handler, or of all handlers for one process."""

from workflow_engine.errors import InvalidInput
from workflow_engine.runtime import arguments
from workflow_engine.runtime.transactions.unit_of_work import UnitOfWork
from workflow_engine.store.base import Pause


def add(work: UnitOfWork, process: str | None, handler: str | None, reason: str) -> None:
    kind, name = _paused(process, handler)
    work.store.pauses.add(Pause(kind, name, work.now, work.actor, reason))
    work.audit("pause", f"{kind} {name}", reason)


def remove(work: UnitOfWork, process: str | None, handler: str | None, reason: str) -> None:
    kind, name = _paused(process, handler)
    if work.store.pauses.remove(kind, name):
        work.audit("unpause", f"{kind} {name}", reason)


def _paused(process: str | None, handler: str | None) -> tuple[str, str]:
    if (process is None) == (handler is None):
        raise InvalidInput("Name either a process or a handler.")
    kind = "handler" if process is None else "process"
    return kind, arguments.name(process or handler, f"A {kind}'s name")
