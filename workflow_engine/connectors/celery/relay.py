"""Sends Celery a message for each due job, and sends it again while nobody has claimed the job."""

import logging
import threading
import time
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from celery.app.utils import find_app

from workflow_engine.connectors import options
from workflow_engine.connectors.celery import task
from workflow_engine.errors import InvalidInput
from workflow_engine.runtime.context import EngineContext
from workflow_engine.runtime.workers.dispatcher import Dispatcher
from workflow_engine.runtime.workers.leases import DEFAULT_LEASE

logger = logging.getLogger("interlock.worker")

APP, QUEUES = "INTERLOCK_CELERY_APP", "INTERLOCK_CELERY_QUEUES"
LOCAL = "-"
"""This queue name means that Interlock's worker calls the handler itself."""
WINDOW = 100
"""How many unclaimed jobs of one queue have a message. A backlog waits in the table, not in the broker."""
POLL, IDLE_POLL = 0.05, 0.25
MAX_PAUSE = 2.0
MAX_BACKOFF = 16
"""The wait before a message is sent again doubles up to this many times the first."""


class _Sent(NamedTuple):
    again_at: float
    backoff: int


def queues() -> dict[str, str]:
    """Maps patterns of handlers' names to their queues."""
    if isinstance(given := options.option(QUEUES), Mapping):
        return dict(given)
    pairs = [entry.partition("=") for entry in options.items(QUEUES)]
    if not all(pattern and queue for pattern, _, queue in pairs):
        raise InvalidInput(f"{QUEUES} must be like billing.*=billing,reports.render=slow.")
    return {pattern: queue for pattern, _, queue in pairs}


def resend_after() -> float:
    return options.duration("INTERLOCK_CELERY_RESEND", "30s").total_seconds()


class Relay:
    def __init__(self, context: EngineContext) -> None:
        self._context = context
        self._dispatcher = Dispatcher(context, "relay", DEFAULT_LEASE)
        self._sent: dict[str, _Sent] = {}

    def takes(self, handler: str) -> bool:
        return _queue_of(handler) != LOCAL

    def relay(self, stop: threading.Event) -> None:
        pause = POLL
        while not stop.wait(pause):
            try:
                self.send_due(find_app(options.option(APP)))
                pause = POLL if self._sent else min(pause * 1.2, IDLE_POLL)
            except Exception as error:
                pause = min(pause * 4, MAX_PAUSE)
                logger.warning("Jobs cannot be sent to Celery, trying again in %.1f s: %s", pause, error)
                self._context.store.release()
        self._context.store.release()

    def send_due(self, app: Any) -> None:
        handlers = [name for name in self._context.handlers if self.takes(name)]
        jobs = {task.job_id(job): job for job in self._dispatcher.due_calls(handlers, WINDOW)}
        self._sent = {job_id: sent for job_id, sent in self._sent.items() if job_id in jobs}
        for job_id, job in jobs.items():
            sent = self._sent.get(job_id)
            if sent is None or time.monotonic() >= sent.again_at:
                queue = _queue_of(job.handler)
                app.send_task(task.NAME, [job_id], queue=queue, ignore_result=True, retry=False)
                backoff = min(sent.backoff * 2, MAX_BACKOFF) if sent else 1
                self._sent[job_id] = _Sent(time.monotonic() + backoff * resend_after(), backoff)


def _queue_of(handler: str) -> str | None:
    """Returns None to leave the choice to Celery's own routing."""
    return next((queue for pattern, queue in queues().items() if fnmatchcase(handler, pattern)), None)
