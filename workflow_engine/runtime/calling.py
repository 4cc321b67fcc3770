"""Threads on which handlers run, and the one that renews their leases."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable
from datetime import timedelta
from queue import Empty, SimpleQueue

from workflow_engine.core import jobs
from workflow_engine.core.evidence.outcomes import Report
from workflow_engine.runtime.dispatcher import Call
from workflow_engine.runtime.handlers import report_of
from workflow_engine.runtime.kernel import Kernel
from workflow_engine.runtime.work import Work

logger = logging.getLogger("interlock.worker")

DEFAULT_LEASE = timedelta(seconds=30)
LINGER = 5.0
"""Seconds after which a thread without work ends."""


def process_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def answer(kernel: Kernel, call: Call, catching: type[BaseException] = Exception) -> Report:
    try:
        return kernel.handlers[call.task.handler].call(call.task)
    except catching as error:
        return report_of(error, call.task)


class Threads:
    """As many as are needed. They are daemons, so that a handler that hangs cannot keep a process alive."""

    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel
        self._waiting: SimpleQueue[tuple[Call, Callable[[Call, Report], object]]] = SimpleQueue()
        self._idle = threading.Semaphore(0)

    def begin(self, call: Call, then: Callable[[Call, Report], object]) -> None:
        self._waiting.put((call, then))
        if not self._idle.acquire(blocking=False):
            threading.Thread(target=self._serve, name="interlock-handler", daemon=True).start()

    def _serve(self) -> None:
        while True:
            try:
                call, then = self._waiting.get(timeout=LINGER)
            except Empty:
                if self._idle.acquire(blocking=False):
                    return
                continue
            report = answer(self._kernel, call, BaseException)
            try:
                then(call, report)
            finally:
                self._kernel.store.release()
            self._idle.release()


class Leases:
    """Keeps attempts from being taken for lost, from their start until their report is saved."""

    def __init__(self, kernel: Kernel, lease: timedelta) -> None:
        self._kernel = kernel
        self._lease = lease
        self._period = lease.total_seconds() / 3
        self._held: dict[str, tuple[Call, float]] = {}
        self._lock = threading.Lock()
        self._renewing = False

    def hold(self, call: Call, *, renew: bool = True) -> None:
        self._kernel.in_flight.add(call.task.attempt_id)
        if not renew:
            return
        with self._lock:
            self._held[call.task.attempt_id] = call, time.monotonic()
            if not self._renewing:
                self._renewing = True
                threading.Thread(target=self._keep_renewing, name="interlock-leases", daemon=True).start()

    def drop(self, call: Call) -> None:
        self._kernel.in_flight.discard(call.task.attempt_id)
        with self._lock:
            self._held.pop(call.task.attempt_id, None)

    def _keep_renewing(self) -> None:
        while True:
            time.sleep(min(self._period / 2, 0.2))
            with self._lock:
                if not self._held:
                    self._renewing = False
                    return
                old = [
                    call for call, since in self._held.values() if time.monotonic() - since >= self._period
                ]
            try:
                if old:
                    self._renew(old)
            except Exception as error:
                logger.warning("Leases could not be renewed: %s", error)
            finally:
                self._kernel.store.release()

    def _renew(self, calls: list[Call]) -> None:
        with Work(self._kernel) as work:
            # Nobody can take a locked instance's attempts for lost either, so they can wait.
            work.lock({call.task.instance_id for call in calls}, wait=False)
            renewed = [call for call in calls if call.task.instance_id in work.runs]
            for call in renewed:
                jobs.renew(work.runs[call.task.instance_id], call.number, work.now + self._lease)
        with self._lock:
            for call in renewed:
                if call.task.attempt_id in self._held:
                    self._held[call.task.attempt_id] = call, time.monotonic()
