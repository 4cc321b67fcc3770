"""Renews the leases of running calls on a thread of its own, so that nobody takes them for lost."""

import logging
import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from workflow_engine.core import jobs
from workflow_engine.core.evidence import hung_calls
from workflow_engine.runtime.context import EngineContext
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


class Leases:
    """A lease is held from the start of an attempt until its answer is saved."""

    def __init__(self, context: EngineContext, length: timedelta, *, renews: bool = True) -> None:
        self._context = context
        self.length = length
        self._renews = renews
        self._period = length.total_seconds() / 3
        self._held: dict[str, _Held] = {}
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._is_standing_by = False

    @contextmanager
    def standing_by(self) -> Iterator[None]:
        """Keep the thread and its connection, so that handlers cannot use up the server's last one."""
        with self._lock:
            self._is_standing_by = True
            thread = self._start()
        try:
            yield
        finally:
            self._is_standing_by = False
            if not self._held:
                thread.join(1)

    def hold(self, call: HandlerCall) -> None:
        self._context.running_attempts.add(call.task.attempt_id)
        if self._renews:
            with self._lock:
                now = time.monotonic()
                self._held[call.task.attempt_id] = _Held(call, now, now)
                self._start()

    def drop(self, call: HandlerCall) -> None:
        self._context.running_attempts.discard(call.task.attempt_id)
        if self._held:
            with self._lock:
                self._held.pop(call.task.attempt_id, None)

    def _start(self) -> threading.Thread:
        if self._thread is None:
            self._thread = threading.Thread(target=self._keep_renewing, name="interlock-leases", daemon=True)
            self._thread.start()
        return self._thread

    def _keep_renewing(self) -> None:
        store = self._context.store
        with store.own_connection(longest_silence(self.length)):
            while (old := self._wait_for_old()) is not None:
                try:
                    if self._is_standing_by:
                        store.connect()
                    if old:
                        self._renew(old)
                except Exception as error:
                    level = logging.WARNING if old else logging.DEBUG
                    logger.log(level, "Leases cannot be renewed: %s", error)
                    store.release()
            store.release()

    def _wait_for_old(self) -> list[_Held] | None:
        """The leases that are due for renewal, or None when the thread is to end."""
        time.sleep(min(self._period / 2, 0.1))
        with self._lock:
            if not self._held and not self._is_standing_by:
                self._thread = None
                return None
            return [held for held in self._held.values() if time.monotonic() - held.renewed >= self._period]

    def _renew(self, old: list[_Held]) -> None:
        hung_since = time.monotonic() - self.length.total_seconds() * HUNG_AFTER
        with UnitOfWork(self._context) as work:
            # Nobody can take a locked instance's attempts for lost either, so they can wait.
            work.lock({held.call.instance_id for held in old}, wait=False)
            renewed = [held for held in old if held.call.instance_id in work.runs]
            for held in renewed:
                call, run = held.call, work.runs[held.call.instance_id]
                jobs.renew(run, call.attempt, work.now + self.length)
                if call.blocks_others or (held.began <= hung_since and not call.timeout):
                    hung_calls.report(run, run.attempts[call.attempt], blocks_others=call.blocks_others)
        for held in renewed:
            held.renewed = time.monotonic()
