"""The figures behind the Prometheus metrics. They cover all processes, so the user must see all."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Count, Min, Sum

from workflow_engine.core.state.lifecycle import ProcessState
from workflow_engine.core.state.records import IntentState
from workflow_engine.queries import visibility
from workflow_engine.runtime.context import durable_context
from workflow_engine.store import models
from workflow_engine.store.base import MessageState
from workflow_engine.store.database import feed, presence
from workflow_engine.store.parts import Part

Entry = feed.Entry


def gauges(user: Any) -> dict[str, Sequence[Sequence[Any]]]:
    """Returns the samples of each gauge. A sample is its labels and then its value."""
    visibility.require_all_visible(user)
    context, live = durable_context(), [state for state in ProcessState if not state.ended]
    now = context.now()
    states = models.Instance.objects.filter(state__in=live).values_list("state").annotate(n=Count("*"))
    due = models.Job.objects.filter(parked=False, due__lte=now).values_list("handler")
    queues = {"": (0, now)} | {name: (n, at) for name, n, at in due.annotate(n=Count("*"), at=Min("due"))}
    workers = presence.running(now).aggregate(
        workers=Count("*"), worker_threads=Sum("threads"), worker_threads_busy=Sum("busy")
    )
    totals = workers | {
        "instances_needing_attention": models.Instance.objects.filter(attention=True).count(),
        "instances_fenced": models.Instance.objects.filter(fenced=True).count(),
        "restore_pending": bool(context.store.restores.pending()),
        "incidents": models.Incident.objects.count(),
        "unknown_attempts": models.Attempt.objects.filter(unsettled=True, waived=False).count(),
        "user_tasks": models.UserTask.objects.count(),
        "intents": models.Intent.objects.filter(state=IntentState.RECORDED).count(),
        "messages": models.Message.objects.filter(state=MessageState.WAITING).count(),
        "pauses": models.Pause.objects.count(),
    }
    return {
        "instances": list((dict.fromkeys(live, 0) | dict(states)).items()),
        "jobs_due": [(name, n) for name, (n, _) in queues.items()],
        "oldest_job_seconds": [(name, (now - at).total_seconds()) for name, (_, at) in queues.items()],
        **{name: [[total or 0]] for name, total in totals.items()},
    }


def history_after(user: Any, cursor: str) -> tuple[Part[Entry], str]:
    """Returns the next page of the feed and its cursor, even while a restore is pending."""
    visibility.require_all_visible(user)
    return feed.read(cursor)
