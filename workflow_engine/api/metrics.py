"""Prometheus metrics. Gauges count live rows through indexes, and counters follow the history feed.

Neither reads an instance that ended before the last scrape.
"""

import threading
from datetime import datetime
from functools import lru_cache
from types import SimpleNamespace
from typing import Any

from django.http import HttpResponse
from prometheus_client import CollectorRegistry, Counter, Histogram
from prometheus_client.exposition import generate_latest
from rest_framework.request import Request

from workflow_engine.api.http.guarded import GuardedView
from workflow_engine.errors import CursorExpired
from workflow_engine.queries import definitions, feed, metrics
from workflow_engine.runtime.snapshots import event_types
from workflow_engine.users.roles import Capability, require

MAX_PAGES = 100
"""The most pages of the feed that one scrape reads. The next scrape continues from there."""
MAX_TIMED = 50_000
SECONDS = (0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800)

_STEPS = {kind: end for end, kind in event_types.ENDINGS.items()} | {event_types.INSTANCE_STARTED: "started"}
_OUTCOMES = {event: outcome for outcome, event in event_types.OUTCOMES.items() if outcome != "cancelled"}


class Collector:
    """Produces the metrics. Its counters start at its first scrape, and count the work of all workers."""

    def __init__(self) -> None:
        self._counters = CollectorRegistry()
        options: dict[str, Any] = {"namespace": "interlock", "registry": self._counters}
        self._steps = Counter("instance_events", "Starts and endings.", ["process", "event"], **options)
        ended = "Handlers' attempts that ended."
        self._attempts = Counter("attempts", ended, ["handler", "outcome"], **options)
        timed = "From an attempt's start to its outcome. Inline handlers are not timed."
        self._seconds = Histogram("attempt_seconds", timed, ["handler"], buckets=SECONDS, **options)
        self._cursor: str | None = None
        self._began: dict[tuple[int, int], datetime] = {}
        self._lock = threading.Lock()

    def scrape(self, user: Any) -> bytes:
        gauges: Any = SimpleNamespace(collect=lambda: metrics.gauges(user))
        with self._lock:
            self._catch_up(user)
        return generate_latest(gauges) + generate_latest(self._counters)

    def _catch_up(self, user: Any) -> None:
        self._cursor = self._cursor or feed.head()
        nodes = lru_cache(lambda id_, number: definitions.graph(user, id_, number).nodes)
        for _ in range(MAX_PAGES):
            try:
                entries, self._cursor = feed.transactions_after(user, self._cursor)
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
            if handler and kind == event_types.ATTEMPT_STARTED:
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
        return HttpResponse(collector.scrape(request.user), "text/plain; version=0.0.4; charset=utf-8")
