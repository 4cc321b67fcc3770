"""Prometheus metrics. Gauges count what is alive, by index; counters follow the history feed.

Neither reads an instance that ended before the last scrape.
"""

import threading
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

from django.db.models import Count, Min, Sum
from django.http import HttpResponse
from prometheus_client import CollectorRegistry, Counter, Histogram, Metric
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.exposition import generate_latest
from rest_framework.request import Request

from workflow_engine.access.roles import Capability
from workflow_engine.api.http.guarded import GuardedView, require
from workflow_engine.core.state.lifecycle import ProcessState
from workflow_engine.core.state.records import IntentState
from workflow_engine.errors import CursorExpired
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.store import models
from workflow_engine.store.base import MessageState
from workflow_engine.store.database import feed, presence

MAX_PAGES = 100
"""Of the feed, in one scrape. The next scrape goes on from there."""
MAX_TIMED = 50_000
SECONDS = (0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800)

_LIVE = [state for state in ProcessState if not state.ended]
_STEPS = {f"instance.{step}": step for step in ("started", *(s for s in ProcessState if s.ended))}
_OUTCOMES = {f"attempt.{outcome}": outcome for outcome in ("succeeded", "failed", "unknown")}


def _gauge(name: str, meaning: str, rows: Iterable[Sequence[Any]], *labels: str) -> Metric:
    """A row is its labels, and then its value."""
    gauge = GaugeMetricFamily(f"interlock_{name}", meaning, labels=labels)
    for *values, amount in rows:
        gauge.add_metric(values, amount or 0)
    return gauge


def _gauges() -> Iterator[Metric]:
    engine = WorkflowEngine.durable()
    now = engine.context.now()
    live = models.Instance.objects.filter(state__in=_LIVE).values_list("state").annotate(n=Count("*"))
    states = dict.fromkeys(_LIVE, 0) | dict(live)
    yield _gauge("instances", "Instances that have not ended.", states.items(), "state")
    attention = models.Instance.objects.filter(attention=True).count()
    yield _gauge("instances_needing_attention", "With an incident or an unknown outcome.", [[attention]])
    fenced = models.Instance.objects.filter(fenced=True).count()
    yield _gauge("instances_fenced", "Those that withhold calls after a restore.", [[fenced]])
    pending = bool(engine.context.store.restores.pending())
    yield _gauge("restore_pending", "1 while nothing works because the database looks restored.", [[pending]])

    due = models.Job.objects.filter(parked=False, due__lte=now).values_list("handler")
    queues = [
        (name, n, (now - since).total_seconds())
        for name, n, since in due.annotate(n=Count("*"), since=Min("due"))
    ]
    queues = queues if any(name == "" for name, *_ in queues) else [("", 0, 0), *queues]
    meaning = "The empty handler has the engine's own jobs, such as timers."
    yield _gauge("jobs_due", f"Jobs that wait for a worker. {meaning}", [q[:2] for q in queues], "handler")
    yield _gauge(
        "oldest_job_seconds", "How long the oldest has been due.", [q[::2] for q in queues], "handler"
    )

    for name, meaning, rows in (
        ("incidents", "Open incidents.", models.Incident.objects.all()),
        (
            "unknown_attempts",
            "Attempts in doubt.",
            models.Attempt.objects.filter(unsettled=True, waived=False),
        ),
        ("user_tasks", "Open user tasks.", models.UserTask.objects.all()),
        ("intents", "Intents to be delivered.", models.Intent.objects.filter(state=IntentState.RECORDED)),
        ("messages", "Messages that wait.", models.Message.objects.filter(state=MessageState.WAITING)),
        ("pauses", "Paused processes and handlers.", models.Pause.objects.all()),
    ):
        yield _gauge(name, meaning, [[rows.count()]])

    workers = presence.running(now).aggregate(n=Count("*"), all=Sum("threads"), used=Sum("busy"))
    yield _gauge("workers", "Python workers that are running.", [[workers["n"]]])
    yield _gauge("worker_threads", "Their threads.", [[workers["all"]]])
    yield _gauge("worker_threads_busy", "Those in a handler.", [[workers["used"]]])


class Collector:
    """Its counters begin at its first scrape, and count the work of every process on the database."""

    def __init__(self) -> None:
        self._counters = registry = CollectorRegistry()
        self._steps = Counter(
            "interlock_instance_events", "Starts and endings.", ["process", "event"], registry=registry
        )
        self._attempts = Counter(
            "interlock_attempts", "Handlers' attempts that ended.", ["handler", "outcome"], registry=registry
        )
        self._seconds = Histogram(
            "interlock_attempt_seconds",
            "From an attempt's start to its outcome. Inline handlers are not timed.",
            ["handler"],
            registry=registry,
            buckets=SECONDS,
        )
        self._cursor: str | None = None
        self._began: dict[tuple[int, int], datetime] = {}
        self._lock = threading.Lock()

    def collect(self) -> Iterator[Metric]:
        yield from _gauges()
        with self._lock:
            self._catch_up()
        yield from self._counters.collect()

    def _catch_up(self) -> None:
        self._cursor = self._cursor or feed.head()
        nodes = lru_cache(
            lambda id_, number: WorkflowEngine.durable().deployment(id_, number).definition.graph.nodes
        )
        for _ in range(MAX_PAGES):
            try:
                entries, self._cursor = feed.read(self._cursor)
            except CursorExpired:
                self._cursor, self._began = feed.head(), {}
                return
            for entry in entries:
                self._count(entry, nodes(entry.definition_id, entry.definition_version))
            if not entries.more:
                return

    def _count(self, entry: feed.Entry, nodes: Any) -> None:
        at = entry.transition.at
        for kind, node_id, _, data in entry.transition.events:
            if kind in _STEPS:
                self._steps.labels(entry.definition_id, _STEPS[kind]).inc()
            handler = nodes[node_id].handler if node_id in nodes else None
            if handler and kind == "attempt.started":
                if len(self._began) >= MAX_TIMED:
                    del self._began[next(iter(self._began))]
                self._began[entry.serial, data["attempt"]] = at
            elif handler and kind in _OUTCOMES:
                self._attempts.labels(handler, _OUTCOMES[kind]).inc()
                if (began := self._began.pop((entry.serial, data["attempt"]), at)) < at:
                    self._seconds.labels(handler).observe((at - began).total_seconds())


collector = Collector()


class Metrics(GuardedView):
    def get(self, request: Request) -> HttpResponse:
        require(request.user, Capability.VIEW)
        return HttpResponse(generate_latest(collector), "text/plain; version=0.0.4; charset=utf-8")
