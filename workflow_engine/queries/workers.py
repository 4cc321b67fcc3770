"""Workers, the jobs that wait for them, and pauses."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Count, OuterRef, QuerySet, Subquery

from workflow_engine import ProcessState, WorkflowEngine
from workflow_engine.core.state.records import JobKind
from workflow_engine.queries import visibility
from workflow_engine.store import models
from workflow_engine.store.base import Pause as Pause
from workflow_engine.store.database import presence


@dataclass
class Worker:
    name: str
    started_at: datetime
    seen_at: datetime
    threads: int
    busy: int
    handlers: list[str]

    def is_running(self, now: datetime) -> bool:
        return self.seen_at >= now - presence.MAX_SILENCE


def known(user: Any) -> list[Worker]:
    """Lists the workers by name, silent ones too. They belong to no process, so every user sees them."""
    rows = models.Worker.objects.order_by("name").values_list(*Worker.__annotations__)
    return [Worker(*row) for row in rows]


def pauses(user: Any) -> list[Pause]:
    found = WorkflowEngine.durable().pauses()
    return [pause for pause in found if pause.kind == "handler" or visibility.is_visible(user, pause.name)]


def queued_calls(user: Any, kind: str, name: str) -> dict[str, int]:
    """Counts the queued calls of a `handler` by process, or those of a `process` by handler."""
    calls = _jobs(user).filter(kind=JobKind.CALL, instance__state=ProcessState.RUNNING)
    if kind == "handler":
        return dict(calls.filter(handler=name).values_list("instance__definition_id").annotate(Count("id")))
    return dict(calls.filter(instance__definition_id=name).values_list("handler").annotate(Count("id")))


def first_due(user: Any, handlers: QuerySet[Any]) -> dict[str, datetime]:
    """Says when each handler's oldest job is due. The caller's own rows give each `name`, in one query."""
    jobs = _jobs(user).filter(handler=OuterRef("name"), parked=False).order_by("due").values("due")
    queues = [Subquery(jobs.filter(bulk__in=[bulk])[:1]) for bulk in (False, True)]
    rows = handlers.values_list("name", *queues)
    return {name: min(filter(None, dues)) for name, *dues in rows if any(dues)}


def timers_due(user: Any, before: datetime, limit: int) -> list[tuple[str, datetime]]:
    """Lists timers that have not fired, as their instance's id and their time."""
    return list(_timers(user, before).order_by("bulk", "due").values_list("instance__id", "due")[:limit])


def count_timers_due(user: Any, before: datetime, limit: int) -> int:
    return _timers(user, before)[:limit].count()


def _timers(user: Any, before: datetime) -> QuerySet[models.Job]:
    # Naming both values of `bulk` lets the index serve the time as well.
    queued = _jobs(user).filter(handler="", bulk__in=(False, True), parked=False)
    return queued.filter(due__lt=before, kind__in=(JobKind.TIMER, JobKind.DEADLINE))


def _jobs(user: Any) -> QuerySet[models.Job]:
    return visibility.visible(user, models.Job.objects.all())
