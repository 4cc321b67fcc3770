"""Works off what is due, here and now, in rounds: start attempts, call their handlers, record the answers.

An instance and those it calls have one attempt in a round, which makes a run repeatable. Only a large
multi-instance activity has several.
"""

import logging
import threading
import time
from collections.abc import Sequence
from math import inf
from queue import Empty, SimpleQueue

from workflow_engine.core.evidence.outcomes import Report, ReportKind
from workflow_engine.definition.schedule import parse_duration
from workflow_engine.errors import WorkflowError
from workflow_engine.runtime.arguments import CHILD_SUFFIX
from workflow_engine.runtime.context import EngineContext
from workflow_engine.runtime.transactions import limits
from workflow_engine.runtime.transactions.unit_of_work import is_inside_work
from workflow_engine.runtime.workers.dispatcher import Dispatcher
from workflow_engine.runtime.workers.handler_threads import (
    DEFAULT_LEASE,
    HandlerThreads,
    Leases,
    answer,
    process_name,
)
from workflow_engine.runtime.workers.pending_work import Answer, Dispatched, HandlerCall

logger = logging.getLogger("interlock.worker")

WIDTH = 32
"""Calls in a round on the database. Each has a thread."""
SAVE_TRIES = 5


class _Busy(threading.local):
    now = False


class SyncRunner:
    def __init__(self, context: EngineContext) -> None:
        self._context = context
        self._threads = HandlerThreads(context)
        self._leases = Leases(context, DEFAULT_LEASE)
        self._name = process_name() if context.store.durable else "memory"
        self._busy = _Busy()

    def is_under_way(self) -> bool:
        return self._busy.now or is_inside_work()

    def run(self, *, timers: bool = True) -> None:
        store = self._context.store
        # If a handler has called, the round that it is part of goes on afterwards.
        if store.is_idle(self._context.now()) or self.is_under_way():
            return
        if store.durable and store.in_transaction() and not self._context.works_in_transactions:
            raise WorkflowError(
                "run_until_idle() cannot run inside a transaction: a rollback would erase the record of a "
                "handler's effect. Call it after the commit; in tests, use the `durable_engine` fixture."
            )
        self._busy.now = True
        try:
            with limits.applied(seconds=inf):  # or the processor's speed would decide the order of work
                self._run(timers, threaded=store.is_shared_by_threads())
        finally:
            self._busy.now = False

    def _run(self, timers: bool, *, threaded: bool) -> None:
        context = self._context
        shared = threaded and context.store.durable
        # This thread has one of the pool's connections, and each handler may want another.
        width = max(min(WIDTH, (context.store.pool_size() or WIDTH + 1) - 1), 1) if shared else 1
        calls: list[HandlerCall] = []

        def room(started: Sequence[HandlerCall], call: HandlerCall) -> bool:
            others = [*calls, *started]
            return not others or (len(others) < width and self._goes_with(call, others))

        dispatcher = Dispatcher(context, self._name, DEFAULT_LEASE, room, resident=False)
        dispatcher.timers, dispatcher.calls_inline = timers, True
        has_due_work, looked = True, time.monotonic()
        try:
            while True:
                # Calls that are committed as started cannot wait for long, so there is one look at most.
                if (
                    has_due_work
                    or not calls
                    or (shared and len(calls) < width and time.monotonic() - looked > 0.01)
                ):
                    turn = dispatcher.look(context.handlers, width - len(calls))
                    calls += turn.calls
                    looked = time.monotonic()
                    if not calls and not turn.progress:
                        return
                if not calls:
                    continue
                made, calls = calls, []
                answers = self._call(made, threaded=threaded, renew=shared)
                try:
                    turn = self._record(dispatcher, answers)
                finally:
                    for call, report in answers:
                        if report.kind is not ReportKind.TIMED_OUT:
                            self._leases.drop(call)
                calls, has_due_work = turn.calls, turn.has_due_work
        finally:
            if calls:
                refusal = Report(
                    ReportKind.REFUSED, message="The engine was interrupted before it made the call"
                )
                Dispatcher(context, self._name, DEFAULT_LEASE, _no_room, resident=False).record(
                    [(call, refusal) for call in calls]
                )

    def _goes_with(self, call: HandlerCall, others: Sequence[HandlerCall]) -> bool:
        name = call.task.handler
        limit = self._context.handlers[name].concurrency
        if limit and sum(other.task.handler == name for other in others) >= limit:
            return False
        family = _family(call)
        return call.bulk or all(_family(other) != family for other in others)

    def _record(self, dispatcher: Dispatcher, answers: list[Answer]) -> Dispatched:
        """When a commit fails the answers are written again. No handler is called again."""
        store, whole = self._context.store, Dispatched()
        for attempt in range(1, SAVE_TRIES + 1):
            try:
                turn = dispatcher.record(answers)
            except Exception as error:
                if attempt == SAVE_TRIES or not store.is_transient(error) or store.in_transaction():
                    raise
            else:
                whole.calls += turn.calls
                whole.has_due_work |= turn.has_due_work
                if not (answers := turn.unsaved):
                    break
            store.release()
            time.sleep(0.1 * attempt)
        return whole

    def _call(self, calls: list[HandlerCall], *, threaded: bool, renew: bool) -> list[Answer]:
        for call in calls:
            self._leases.hold(call, renew=renew)
        first = calls[0]
        is_async = self._context.handlers[first.task.handler].is_async
        if len(calls) > 1 or is_async or (threaded and first.timeout):
            return self._call_on_threads(calls)
        try:
            return [(first, answer(self._context, first))]
        except BaseException:
            self._leases.drop(first)
            raise

    def _call_on_threads(self, calls: list[HandlerCall]) -> list[Answer]:
        arrived: SimpleQueue[Answer] = SimpleQueue()
        began = time.monotonic()
        deadlines = {
            call.task.attempt_id: began + parse_duration(call.timeout).total_seconds()
            for call in calls
            if call.timeout
        }
        reports: dict[str, Report] = {}
        for call in calls:
            self._threads.begin(call, lambda *answered: arrived.put(answered))
        late = 0
        while len(reports) < len(calls):
            try:
                call, report = arrived.get(
                    timeout=max(min(deadlines.values()) - time.monotonic(), 0) if deadlines else None
                )
                late -= call.task.attempt_id in reports
            except Empty:
                overdue = min(deadlines, key=deadlines.__getitem__)
                call = next(call for call in calls if call.task.attempt_id == overdue)
                report = Report(
                    ReportKind.TIMED_OUT, message=f"No answer within the timeout of {call.timeout}"
                )
                late += 1
            reports[call.task.attempt_id] = report
            deadlines.pop(call.task.attempt_id, None)
        if late:
            threading.Thread(target=self._await_late, args=(arrived, late), daemon=True).start()
        return [(call, reports[call.task.attempt_id]) for call in calls]

    def _await_late(self, arrived: SimpleQueue[Answer], count: int) -> None:
        dispatcher = Dispatcher(self._context, self._name, DEFAULT_LEASE, _no_room, resident=False)
        for _ in range(count):
            late = arrived.get()
            try:
                self._record(dispatcher, [late])
            finally:
                self._leases.drop(late[0])
                self._context.store.release()


def _no_room(started: Sequence[HandlerCall], call: HandlerCall) -> bool:
    return False


def _family(call: HandlerCall) -> str:
    instance_id = call.task.instance_id
    return CHILD_SUFFIX.sub("", instance_id) if "~" in instance_id else instance_id
