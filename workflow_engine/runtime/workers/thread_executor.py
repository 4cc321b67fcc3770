"""A worker's executor: it calls each handler on a thread at once. A slow call gives up its place."""

import threading
import time
from collections import Counter, deque
from collections.abc import Sequence
from typing import NamedTuple

from workflow_engine.definition.model import Effect
from workflow_engine.definition.schedule import parse_duration
from workflow_engine.errors import WorkflowError
from workflow_engine.runtime.context import EngineContext
from workflow_engine.runtime.workers.handler_calls import call_on_thread
from workflow_engine.runtime.workers.leases import HUNG_AFTER
from workflow_engine.runtime.workers.pending_work import Answer, Dispatched, HandlerCall, ReadyJob
from workflow_engine.runtime.workers.scheduler import Executor
from workflow_engine.store.base import Store

MAX_HUNG = 100
"""Hung calls of one handler, after which the worker starts no more of it."""
LOOK_EVERY = 0.05
"""Seconds between looks for notices, messages and timers while answers keep the worker busy."""
TOGETHER = 0.02
"""Calls that begin within this many seconds are expected to answer together."""
STRAGGLER_WAIT = 0.025
"""Seconds for which inline handlers wait for the next answer of calls that began together."""
FOR_THE_WORKER = 1
FOR_REQUESTS = 4
"""Connections that a pool must have beside those of the handlers' threads."""


class _Running(NamedTuple):
    began: float
    slow_at: float
    """From then on, other handlers may take the call's place."""
    hung_at: float
    """From then on, further calls of its own handler may too."""


class ThreadExecutor(Executor):
    def __init__(self, context: EngineContext, threads: int, lease: float, wake_up: threading.Event) -> None:
        remote = context.extensions.remote_executor
        self.handlers = {name for name in context.handlers if not (remote and remote.takes(name))}
        self.running: dict[HandlerCall, _Running] = {}
        self._context = context
        self._threads = threads
        self._lease = lease
        self._wake_up = wake_up
        self._arrived: deque[Answer] = deque()
        self._calls: Counter[str] = Counter()
        self._hung: Counter[str] = Counter()
        self._slow = self._pooled = 0
        self._last_began = 0.0

    def free(self) -> int:
        return max(self._threads + self._slow - len(self.running), 0)

    def admits(self, chosen: Sequence[ReadyJob], job: ReadyJob) -> bool:
        name = job.handler
        if name not in self.handlers or len(chosen) >= self.free():
            return False
        hung, limit = self._hung[name], self._context.handlers[name].concurrency
        if not limit and not self._slow:
            return True
        running = self._calls[name] + sum(other.handler == name for other in chosen)
        return hung < MAX_HUNG and running - hung < self._threads and not (limit and running >= limit)

    def wants_work(self, saved: Dispatched, last_look: float) -> bool:
        return not saved.progress or time.monotonic() - last_look >= LOOK_EVERY

    def submit(self, call: HandlerCall) -> None:
        now = time.monotonic()
        patience = parse_duration(call.timeout).total_seconds() if call.timeout else self._lease * HUNG_AFTER
        self.running[call] = _Running(now, now + min(self._lease, patience), now + patience)
        self._calls[call.handler] += 1
        # The pool is only known to have a connection for each of `threads`, and slow calls keep theirs.
        call.is_pooled = self._pooled < self._threads
        self._pooled += call.is_pooled
        call_on_thread(self._context, call, self._receive)

    def _receive(self, answer: Answer) -> None:
        self._arrived.append(answer)
        self._wake_up.set()

    def collect(self) -> list[Answer]:
        answers = [self._arrived.popleft() for _ in range(len(self._arrived))]
        for call, _ in answers:
            self._last_began = self.running.pop(call).began
            self._calls[call.handler] -= 1
            self._pooled -= call.is_pooled
        self._count_slow_calls()
        return answers

    def _count_slow_calls(self) -> None:
        now = time.monotonic()
        slow = [call for call, times in self.running.items() if times.slow_at <= now]
        hung = [call for call in slow if self.running[call].hung_at <= now]
        self._slow, self._hung = len(slow), Counter(call.handler for call in hung)
        for call in hung:
            limit = self._context.handlers[call.handler].concurrency
            call.blocks_others = self._hung[call.handler] >= min(limit or MAX_HUNG, MAX_HUNG)

    def awaits_answer(self) -> bool:
        if not self._arrived and any(
            call.task.effect is Effect.ONCE and abs(times.began - self._last_began) < TOGETHER
            for call, times in self.running.items()
        ):
            self._wake_up.clear()
            self._wake_up.wait(0 if self._arrived else STRAGGLER_WAIT)
        return bool(self._arrived)

    def risks_unknowns(self) -> bool:
        """A call that hangs does not count, since its outcome is as good as unknown already."""
        now = time.monotonic()
        return any(call.task.effect is Effect.ONCE and now < it.hung_at for call, it in self.running.items())


def check_pool(store: Store, threads: int, spare: int) -> None:
    """A handler that waits in vain for a connection fails, and a `once` call is then unknown."""
    if (size := store.pool_size()) is not None and size < threads + spare:
        fewer = f" Or run the worker with --threads {size - spare}." if spare == FOR_THE_WORKER < size else ""
        raise WorkflowError(
            f"The database pool has {size} connections, and {threads} threads need {threads + spare}. "
            f"Set INTERLOCK_POOL_SIZE={threads + spare} or, in a project of your own, "
            f'"pool": {{"max_size": {threads + spare}}} in the database\'s OPTIONS.{fewer}'
        )
