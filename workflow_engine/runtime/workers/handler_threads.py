"""Threads on which handlers run, and the one that renews their leases."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from workflow_engine.core import jobs
from workflow_engine.core.evidence import hung_calls
from workflow_engine.core.evidence.outcomes import Report
from workflow_engine.runtime.context import EngineContext
from workflow_engine.runtime.handlers import report_of
from workflow_engine.runtime.transactions.threads import Threads
from workflow_engine.runtime.transactions.unit_of_work import UnitOfWork
from workflow_engine.runtime.workers.pending_work import HandlerCall

logger = logging.getLogger("interlock.worker")

DEFAULT_LEASE = timedelta(seconds=30)
HUNG_AFTER = 10
"""Leases for which a call without a timeout may run before an operator is asked to look."""
SHORTEST_SILENCE = 10.0


@dataclass
class _Held:
    call: HandlerCall
    began: float
    renewed: float


def longest_silence(lease: timedelta) -> float:
    """Seconds after which a worker counts as frozen in its transaction. One costly step must fit in."""
    return max(lease.total_seconds(), SHORTEST_SILENCE)


def process_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def answer(context: EngineContext, call: HandlerCall, catching: type[BaseException] = Exception) -> Report:
    try:
        return context.handlers[call.task.handler].call(call.task)
    except catching as error:
        return report_of(error, call.task)


class HandlerThreads:
    def __init__(self, context: EngineContext) -> None:
        self._context = context
        self._threads = Threads("interlock-handler")

    def begin(self, call: HandlerCall, then: Callable[[HandlerCall, Report], object]) -> None:
        self._threads.begin(partial(self._call, call, then))

    def _call(self, call: HandlerCall, then: Callable[[HandlerCall, Report], object]) -> None:
        store = self._context.store
        with nullcontext() if call.is_pooled else store.own_connection():
            report = answer(self._context, call, BaseException)
            try:
                then(call, report)
            finally:
                store.release()


class Leases:
    """Keeps attempts from being taken for lost, from their start until their report is saved."""

    def __init__(self, context: EngineContext, lease: timedelta) -> None:
        self._context = context
        self._lease = lease
        self._period = lease.total_seconds() / 3
        self._held: dict[str, _Held] = {}
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._is_standing_by = False

    @contextmanager
    def standing_by(self) -> Iterator[None]:
        """Meanwhile its connection stays open, so that handlers cannot use up the server's last one."""
        with self._lock:
            self._is_standing_by = True
            thread = self._start()
        try:
            yield
        finally:
            self._is_standing_by = False
            if not self._held:
                thread.join(1)

    def hold(self, call: HandlerCall, *, renew: bool = True) -> None:
        self._context.in_flight.add(call.task.attempt_id)
        if renew:
            with self._lock:
                now = time.monotonic()
                self._held[call.task.attempt_id] = _Held(call, now, now)
                self._start()

    def drop(self, call: HandlerCall) -> None:
        self._context.in_flight.discard(call.task.attempt_id)
        with self._lock:
            self._held.pop(call.task.attempt_id, None)

    def _start(self) -> threading.Thread:
        if self._thread is None:
            self._thread = threading.Thread(target=self._keep_renewing, name="interlock-leases", daemon=True)
            self._thread.start()
        return self._thread

    def _keep_renewing(self) -> None:
        store = self._context.store
        with store.own_connection(longest_silence(self._lease)):
            while (old := self._wait_for_old()) is not None:
                try:
                    if self._is_standing_by:
                        store.connect()
                    if old:
                        self._renew(old)
                except Exception as error:
                    logger.log(
                        logging.WARNING if old else logging.DEBUG, "Leases cannot be renewed: %s", error
                    )
                    store.release()
            store.release()

    def _wait_for_old(self) -> list[_Held] | None:
        """None ends the thread."""
        time.sleep(min(self._period / 2, 0.1))
        with self._lock:
            if not self._held and not self._is_standing_by:
                self._thread = None
                return None
            return [held for held in self._held.values() if time.monotonic() - held.renewed >= self._period]

    def _renew(self, old: list[_Held]) -> None:
        hung_since = time.monotonic() - self._lease.total_seconds() * HUNG_AFTER
        with UnitOfWork(self._context) as work:
            # Nobody can take a locked instance's attempts for lost either, so they can wait.
            work.lock({held.call.task.instance_id for held in old}, wait=False)
            renewed = [held for held in old if held.call.task.instance_id in work.runs]
            for held in renewed:
                call, run = held.call, work.runs[held.call.task.instance_id]
                jobs.renew(run, call.number, work.now + self._lease)
                if call.blocks_others or (held.began <= hung_since and not call.timeout):
                    hung_calls.report(run, run.attempts[call.number], blocks_others=call.blocks_others)
        for held in renewed:
            held.renewed = time.monotonic()
