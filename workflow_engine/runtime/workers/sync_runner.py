"""Runs the scheduler on the caller's thread until nothing is due, for `run_until_idle()` and in memory.

Handlers are called in rounds, and the next round begins when all answers of the last are saved. An instance
and those that it calls have one call in a round, which makes a run repeatable. Only a large multi-instance
activity has several.
"""

import threading
import time
from collections.abc import Sequence
from math import inf
from queue import Empty, SimpleQueue

from workflow_engine.core.evidence.outcomes import Report, ReportKind
from workflow_engine.definition.schedule import parse_duration
from workflow_engine.errors import WorkflowError
from workflow_engine.runtime.arguments import outermost_id
from workflow_engine.runtime.context import EngineContext
from workflow_engine.runtime.transactions import limits
from workflow_engine.runtime.transactions.unit_of_work import is_inside_work
from workflow_engine.runtime.workers.dispatcher import Dispatcher
from workflow_engine.runtime.workers.handler_calls import call_here, call_on_thread
from workflow_engine.runtime.workers.leases import DEFAULT_LEASE, Leases, process_name
from workflow_engine.runtime.workers.pending_work import Answer, Dispatched, HandlerCall, ReadyJob
from workflow_engine.runtime.workers.scheduler import SAVE_TRIES, Executor, Scheduler

WIDTH = 32
"""The most calls in a round on the database. Each has a thread."""
LOOK_EVERY = 0.01
"""Seconds between looks for more calls to fill up a round."""


class _ThisThread(threading.local):
    is_running = False


class SyncRunner:
    def __init__(self, context: EngineContext) -> None:
        self._context = context
        self._name = process_name() if context.store.durable else "memory"
        self._leases = Leases(context, DEFAULT_LEASE)
        self._unrenewed_leases = Leases(context, DEFAULT_LEASE, renews=False)
        self._this_thread = _ThisThread()

    def is_under_way(self) -> bool:
        """Whether the caller is a handler that this runner, or an open transaction, waits for."""
        return self._this_thread.is_running or is_inside_work()

    def run(self, *, timers: bool = True) -> None:
        context, store = self._context, self._context.store
        if store.is_idle(context.now()) or self.is_under_way():
            return
        if store.durable and store.in_transaction() and not context.works_in_transactions:
            raise WorkflowError(
                "run_until_idle() cannot run inside a transaction: a rollback would erase the record of a "
                "handler's effect. Call it after the commit; in tests, use the `durable_engine` fixture."
            )
        executor = RoundExecutor(context, self._name, self._leases)
        leases = self._leases if executor.is_parallel else self._unrenewed_leases
        scheduler = Scheduler(context, self._name, executor, leases, for_worker=False)
        scheduler.dispatcher.fires_timers, scheduler.dispatcher.always_calls_inline = timers, True
        self._this_thread.is_running = True
        # Without a time limit, the processor's speed cannot decide the order of work.
        with limits.applied(seconds=inf):
            try:
                while scheduler.step() or executor.calls:
                    pass
            finally:
                self._this_thread.is_running = False
                if executor.calls:
                    executor.refuse_calls()


class RoundExecutor(Executor):
    """Gathers a round of calls, and makes them when their answers are collected."""

    def __init__(self, context: EngineContext, name: str, leases: Leases) -> None:
        self.handlers = context.handlers
        self.calls: list[HandlerCall] = []
        """The next round. Its attempts are committed as started, but no handler has been called."""
        self._context = context
        self._name = name
        self._leases = leases
        self._can_use_threads = context.store.is_shared_by_threads()
        self.is_parallel = self._can_use_threads and context.store.durable
        # This thread has one of the pool's connections, and each handler may want another.
        spare = (context.store.pool_size() or WIDTH + 1) - 1 if self.is_parallel else 1
        self._width = max(min(WIDTH, spare), 1)

    def free(self) -> int:
        return self._width - len(self.calls)

    def admits(self, chosen: Sequence[ReadyJob], job: ReadyJob) -> bool:
        if not (others := [*self.calls, *chosen]):
            return True
        if len(others) >= self._width:
            return False
        limit, family = self._context.handlers[job.handler].concurrency, outermost_id(job.instance_id)
        if limit and sum(other.handler == job.handler for other in others) >= limit:
            return False
        return job.bulk or all(outermost_id(other.instance_id) != family for other in others)

    def wants_work(self, saved: Dispatched, last_look: float) -> bool:
        return not self.calls or (len(self.calls) < self._width and time.monotonic() - last_look > LOOK_EVERY)

    def submit(self, call: HandlerCall) -> None:
        self.calls.append(call)

    def collect(self) -> list[Answer]:
        calls, self.calls = self.calls, []
        if not calls:
            return []
        first = calls[0]
        is_async = self._context.handlers[first.handler].is_async
        if len(calls) > 1 or is_async or (self._can_use_threads and first.timeout):
            return self._call_on_threads(calls)
        try:
            return [(first, call_here(self._context, first))]
        except BaseException:
            self._leases.drop(first)
            raise

    def _call_on_threads(self, calls: list[HandlerCall]) -> list[Answer]:
        """A call that passes its timeout is answered as timed out, and its real answer is saved later."""
        arrived: SimpleQueue[Answer] = SimpleQueue()
        began = time.monotonic()
        deadlines = {
            call: began + parse_duration(call.timeout).total_seconds() for call in calls if call.timeout
        }
        reports: dict[HandlerCall, Report] = {}
        for call in calls:
            call_on_thread(self._context, call, arrived.put)
        while len(reports) < len(calls):
            left = max(min(deadlines.values()) - time.monotonic(), 0) if deadlines else None
            try:
                call, report = arrived.get(timeout=left)
                call.outlives_answer = False
            except Empty:
                call = min(deadlines, key=deadlines.__getitem__)
                call.outlives_answer = True
                message = f"No answer within the timeout of {call.timeout}"
                report = Report(ReportKind.TIMED_OUT, message=message)
            reports[call] = report
            deadlines.pop(call, None)
        if late := sum(call.outlives_answer for call in calls):
            threading.Thread(target=self._await_late, args=(arrived, late), daemon=True).start()
        return [(call, reports[call]) for call in calls]

    def _await_late(self, arrived: SimpleQueue[Answer], count: int) -> None:
        for _ in range(count):
            try:
                self._record_aside([arrived.get()], SAVE_TRIES)
            finally:
                self._context.store.release()

    def refuse_calls(self) -> None:
        """Record that the next round's calls were not made, so that their outcomes do not become unknown."""
        refusal = Report(ReportKind.REFUSED, message="The engine was interrupted before it made the call")
        self._record_aside([(call, refusal) for call in self.calls], 1)

    def _record_aside(self, answers: list[Answer], tries: int) -> None:
        """Save answers that are part of no round. The calls that they lead to wait in the queue."""
        try:
            Dispatcher(self._context, self._name, DEFAULT_LEASE).record(answers, tries)
        finally:
            for call, _ in answers:
                self._leases.drop(call)
