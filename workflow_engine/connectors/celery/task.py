"""The fleet's side: claim the job, call its handler under a lease, and record the answer."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from celery import shared_task

from workflow_engine.connectors import options
from workflow_engine.core.state.records import JobKind
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.runtime.transactions import limits
from workflow_engine.runtime.workers.dispatcher import Dispatcher
from workflow_engine.runtime.workers.handler_threads import Leases, answer, longest_silence, process_name
from workflow_engine.runtime.workers.pending_work import Answer
from workflow_engine.store import models
from workflow_engine.store.base import DueJob
from workflow_engine.store.database.locks import silence_limit

logger = logging.getLogger("interlock.worker")

NAME = "interlock.call"
MAX_PAUSE = 2.0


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
    """Of several messages for one job, only the first finds it."""
    context = WorkflowEngine.durable().context
    if (job := _find(job_id)) is None:
        return
    if job.handler not in context.handlers:
        logger.error("This Celery worker lacks the handler '%s', so its job goes on waiting", job.handler)
        return
    # What follows from the answer may belong on another queue, so there is room for this job alone.
    room = True
    dispatcher = Dispatcher(context, f"celery:{process_name()}", lease(), lambda *_: room, resident=False)
    with _limits(dispatcher):
        claimed, room = dispatcher.claim([job]).calls, False
    leases = Leases(context, dispatcher.lease)
    for started in claimed:
        leases.hold(started)
        try:
            _record(dispatcher, (started, answer(context, started)))
        finally:
            leases.drop(started)


@contextmanager
def _limits(dispatcher: Dispatcher) -> Iterator[None]:
    """Inline handlers are left to Interlock's workers, so that none takes an answer with it if it dies."""
    with limits.applied(postpones_inline=True), silence_limit(longest_silence(dispatcher.lease)):
        yield


def _record(dispatcher: Dispatcher, held: Answer) -> None:
    """The handler is not called again, so its answer is kept until the database takes it."""
    store, pause = dispatcher.context.store, 0.1
    while True:
        try:
            with _limits(dispatcher):
                if not dispatcher.record([held]).unsaved:
                    return
        except Exception as error:
            if not store.is_transient(error):
                raise
            logger.warning("An answer cannot be saved, trying again in %.1f s: %s", pause, error)
        store.release()
        time.sleep(pause)
        pause = min(pause * 2, MAX_PAUSE)
