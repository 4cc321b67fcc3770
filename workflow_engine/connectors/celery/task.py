"""The Celery task, which claims a job, calls its handler under a lease, and records the answer."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from math import inf

from celery import shared_task

from workflow_engine.connectors import options
from workflow_engine.core.state.records import JobKind
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.runtime.transactions import limits
from workflow_engine.runtime.workers.dispatcher import Dispatcher
from workflow_engine.runtime.workers.handler_calls import call_here
from workflow_engine.runtime.workers.leases import Leases, longest_silence, process_name
from workflow_engine.store import models
from workflow_engine.store.base import DueJob
from workflow_engine.store.database.locks import silence_limit

logger = logging.getLogger("interlock.worker")

NAME = "interlock.call"


def job_id(job: DueJob) -> str:
    return f"{job.serial}-{job.id}"


def lease() -> timedelta:
    return options.duration("INTERLOCK_CELERY_LEASE", "30s")


def _find(job_id: str) -> DueJob | None:
    serial, number = map(int, job_id.split("-"))
    rows = models.Job.objects.filter(instance_id=serial, id=number, kind=JobKind.CALL)
    for due, instance_id, handler, bulk in rows.values_list("due", "instance__id", "handler", "bulk"):
        return DueJob(due, serial, number, instance_id, JobKind.CALL, handler, bulk)
    return None


@shared_task(name=NAME, ignore_result=True)  # type: ignore[untyped-decorator]
def call(job_id: str) -> None:
    """Runs one job. If several messages name the same job, only the first finds it."""
    context = WorkflowEngine.durable().context
    if (job := _find(job_id)) is None:
        return
    if job.handler not in context.handlers:
        logger.error("This Celery worker lacks the handler '%s', so its job goes on waiting", job.handler)
        return
    name, length = f"celery:{process_name()}", lease()
    with _limits(length):
        claimed = Dispatcher(context, name, length, lambda *_: True).claim([job]).calls
    leases = Leases(context, length)
    for started in claimed:
        leases.hold(started)
        try:
            answer = started, call_here(context, started)
            # This dispatcher has no room, because the job that follows may belong on another queue.
            with _limits(length):
                Dispatcher(context, name, length).record([answer], inf)
        finally:
            leases.drop(started)


@contextmanager
def _limits(lease: timedelta) -> Iterator[None]:
    """Inline handlers are left to Interlock's workers, so that none takes an answer with it if it dies."""
    with limits.applied(postpones_inline=True), silence_limit(longest_silence(lease)):
        yield
