"""Which calls a worker has room for. One that takes long leaves its place to others."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from workflow_engine.definition.model import Effect
from workflow_engine.definition.schedule import parse_duration
from workflow_engine.errors import WorkflowError
from workflow_engine.runtime.handlers import Handler
from workflow_engine.runtime.workers.handler_threads import HUNG_AFTER
from workflow_engine.runtime.workers.pending_work import HandlerCall
from workflow_engine.store.base import Store

MAX_HUNG = 100
"""Hung calls of one handler, after which the worker starts no more of it."""
TOGETHER = 0.02
FOR_THE_WORKER = 1
FOR_REQUESTS = 4
"""Connections that a pool must have beside those of the handlers' threads."""


class _Running(NamedTuple):
    call: HandlerCall
    began: float
    slow_at: float
    """From then on other handlers may take its place."""
    hung_at: float
    """From then on its own handler may too."""


class Capacity:
    def __init__(self, threads: int, lease: float, handlers: Mapping[str, Handler]) -> None:
        self._threads = threads
        self._lease = lease
        self._handlers = handlers
        self._running: dict[str, _Running] = {}
        self._calls: Counter[str] = Counter()
        self._hung: Counter[str] = Counter()
        self._slow = self._pooled = 0
        self._last_began = 0.0

    def __len__(self) -> int:
        return len(self._running)

    def add(self, call: HandlerCall) -> None:
        now = time.monotonic()
        patience = parse_duration(call.timeout).total_seconds() if call.timeout else self._lease * HUNG_AFTER
        self._running[call.task.attempt_id] = _Running(
            call, now, now + min(self._lease, patience), now + patience
        )
        self._calls[call.task.handler] += 1
        # The pool is only known to have a connection for each of `threads`, and slow calls keep theirs.
        call.is_pooled = self._pooled < self._threads
        self._pooled += call.is_pooled

    def remove(self, call: HandlerCall) -> None:
        self._last_began = self._running.pop(call.task.attempt_id).began
        self._calls[call.task.handler] -= 1
        self._pooled -= call.is_pooled

    def review(self) -> None:
        """After calls have been removed, and as time passes."""
        now = time.monotonic()
        slow = [running for running in self._running.values() if running.slow_at <= now]
        hung = [running.call for running in slow if running.hung_at <= now]
        self._slow, self._hung = len(slow), Counter(call.task.handler for call in hung)
        for call in hung:
            name = call.task.handler
            call.blocks_others = self._hung[name] >= min(
                self._handlers[name].concurrency or MAX_HUNG, MAX_HUNG
            )

    def free(self) -> int:
        return max(self._threads + self._slow - len(self._running), 0)

    def admits(self, started: Sequence[HandlerCall], call: HandlerCall) -> bool:
        if len(started) >= self.free():
            return False
        name = call.task.handler
        hung, limit = self._hung[name], self._handlers[name].concurrency
        if not limit and not self._slow:
            return True
        running = self._calls[name] + sum(other.task.handler == name for other in started)
        return hung < MAX_HUNG and running - hung < self._threads and not (limit and running >= limit)

    def expects_answer(self) -> bool:
        """Whether a `once` call is still running that began together with the last one that answered."""
        return any(
            call.task.effect is Effect.ONCE and abs(began - self._last_began) < TOGETHER
            for call, began, *_ in self._running.values()
        )

    def risks_unknowns(self) -> bool:
        """Whether the death of this process would leave a call's outcome unknown that is not hung anyway."""
        now = time.monotonic()
        return any(
            call.task.effect is Effect.ONCE and now < hung_at for call, *_, hung_at in self._running.values()
        )


def check_pool(store: Store, threads: int, spare: int) -> None:
    """A handler that waits in vain for a connection fails, and a `once` call is then unknown."""
    if (size := store.pool_size()) is not None and size < threads + spare:
        fewer = f" Or run the worker with --threads {size - spare}." if spare == FOR_THE_WORKER < size else ""
        raise WorkflowError(
            f"The database pool has {size} connections, and {threads} threads need {threads + spare}. "
            f"Set INTERLOCK_POOL_SIZE={threads + spare} or, in a project of your own, "
            f'"pool": {{"max_size": {threads + spare}}} in the database\'s OPTIONS.{fewer}'
        )
