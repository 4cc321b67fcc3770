"""The figures behind the Prometheus metrics. They cover all processes, so the user must see all."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Count, Min, Sum
from prometheus_client.core import GaugeMetricFamily

from workflow_engine.core.state.lifecycle import ProcessState
from workflow_engine.core.state.records import IntentState
from workflow_engine.queries import visibility
from workflow_engine.runtime.context import durable_context
from workflow_engine.store import models
from workflow_engine.store.base import MessageState
from workflow_engine.store.database import presence


def gauges(user: Any) -> Iterator[GaugeMetricFamily]:
    visibility.require_all_visible(user)
    context, live = durable_context(), [state for state in ProcessState if not state.ended]
    now, instances = context.now(), models.Instance.objects
    states = dict(instances.filter(state__in=live).values_list("state").annotate(n=Count("*")))
    yield _gauge("instances", "Instances that have not ended.", dict.fromkeys(live, 0) | states, "state")
    attention, fenced = instances.filter(attention=True).count(), instances.filter(fenced=True).count()
    yield _gauge("instances_needing_attention", "With an incident or an unknown outcome.", attention)
    yield _gauge("instances_fenced", "Those that withhold calls after a restore.", fenced)
    pending = bool(context.store.restores.pending())
    yield _gauge("restore_pending", "1 while nothing works because the database looks restored.", pending)

    due = models.Job.objects.filter(parked=False, due__lte=now).values_list("handler")
    queues = [("", 0, now), *due.annotate(n=Count("*"), since=Min("due"))]
    meaning = "Jobs that wait for a worker. The empty handler has the engine's own jobs, such as timers."
    yield _gauge("jobs_due", meaning, {name: n for name, n, _ in queues}, "handler")
    ages = {name: (now - since).total_seconds() for name, _, since in queues}
    yield _gauge("oldest_job_seconds", "How long the oldest has been due.", ages, "handler")

    in_doubt = models.Attempt.objects.filter(unsettled=True, waived=False)
    for name, meaning, rows in (
        ("incidents", "Open incidents.", models.Incident.objects.all()),
        ("unknown_attempts", "Attempts in doubt.", in_doubt),
        ("user_tasks", "Open user tasks.", models.UserTask.objects.all()),
        ("intents", "Intents to be delivered.", models.Intent.objects.filter(state=IntentState.RECORDED)),
        ("messages", "Messages that wait.", models.Message.objects.filter(state=MessageState.WAITING)),
        ("pauses", "Paused processes and handlers.", models.Pause.objects.all()),
    ):
        yield _gauge(name, meaning, rows.count())

    workers = presence.running(now).aggregate(n=Count("*"), all=Sum("threads"), used=Sum("busy"))
    yield _gauge("workers", "Python workers that are running.", workers["n"])
    yield _gauge("worker_threads", "Their threads.", workers["all"])
    yield _gauge("worker_threads_busy", "Those in a handler.", workers["used"])


def _gauge(name: str, meaning: str, value: Any, label: str = "") -> GaugeMetricFamily:
    """With a label, `value` maps each of the label's values to a number."""
    gauge = GaugeMetricFamily(f"interlock_{name}", meaning, labels=[label] if label else [])
    for key, amount in value.items() if label else [("", value)]:
        gauge.add_metric([key] if label else [], amount or 0)
    return gauge
