"""Enforces the `timeout` of an inline handler.

Python cannot stop a thread. So the handler runs on another one, inside this thread's transaction, and when
its time is up that thread loses the transaction and is abandoned.
"""

from collections.abc import Callable
from contextvars import copy_context
from queue import Empty, SimpleQueue
from time import monotonic

from workflow_engine.core.evidence.outcomes import Report
from workflow_engine.definition.schedule import parse_duration
from workflow_engine.runtime.transactions import limits
from workflow_engine.runtime.transactions.threads import Threads
from workflow_engine.store.base import SharedTransaction

KEEP_ALIVE = 2.0

_threads = Threads("interlock-inline")
_hung: dict[object, str] = {}
"""The handlers of the calls that were given up and have not returned."""


class TimedOut(Exception):
    """Raised inside the handler's savepoint, so that the handler's writes are undone."""


def default_timeout(handler: str) -> str | None:
    usual = limits.this_thread.inline_timeout
    if usual and handler in list(_hung.values()):
        return min(usual, limits.INLINE_TIMEOUT_WHILE_HUNG, key=parse_duration)
    return usual


def call_within(
    timeout: str, handler: str, function: Callable[[], Report], shared: SharedTransaction | None
) -> Report:
    """Call the function, or raise `TimedOut`. With no transaction to share, it is first waited for."""
    deadline = monotonic() + parse_duration(timeout).total_seconds()
    if shared is None:
        report = function()
        if monotonic() > deadline:
            raise TimedOut
        return report
    outcome: SimpleQueue[Report | BaseException] = SimpleQueue()
    context, function = copy_context(), shared.as_in_this_thread(function)

    def call() -> None:
        with shared.joined():
            try:
                outcome.put(context.run(function))
            except BaseException as error:
                outcome.put(error)
        _hung.pop(outcome, None)

    _threads.begin(call)
    try:
        result = _wait(outcome, deadline, shared)
    except BaseException:
        _hung[outcome] = handler
        if not outcome.empty():  # it has returned just now
            _hung.pop(outcome, None)
        shared.revoke()
        raise
    shared.take_back()
    if isinstance(result, BaseException):
        raise result
    return result


def _wait(
    outcome: SimpleQueue[Report | BaseException], deadline: float, shared: SharedTransaction
) -> Report | BaseException:
    while True:
        try:
            return outcome.get(timeout=min(max(deadline - monotonic(), 0), KEEP_ALIVE))
        except Empty:
            if monotonic() >= deadline:
                raise TimedOut from None
            shared.keep_alive()
