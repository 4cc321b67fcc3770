"""The attention queue: unknown outcomes, discrepancies and incidents, of ended instances too."""

from dataclasses import dataclass
from functools import cache, partial
from typing import Any
from urllib.parse import urlencode

from django.db.models import Max, OuterRef, QuerySet, Subquery, Sum
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render

from monitor import statistics
from monitor.instances.cards import beyond, headline
from monitor.live import region
from monitor.models import Metric, Statistic
from workflow_engine import WorkflowEngine
from workflow_engine.access import Capability
from workflow_engine.access.guards import requires
from workflow_engine.core.state.records import IncidentKind
from workflow_engine.definition.graph import Graph
from workflow_engine.errors import InvalidInput
from workflow_engine.queries import paging
from workflow_engine.runtime.maintenance.search import unknown_attempts
from workflow_engine.store import models
from workflow_engine.store.causes import mentions_values
from workflow_engine.store.parts import merged

PAGE = 50
CAUSES = 8
DISCREPANCIES = (IncidentKind.DISCREPANCY, IncidentKind.CONTRADICTION)
KINDS = {"": "All", "unknown": "Unknown outcomes", "discrepancy": "Discrepancies", "incident": "Incidents"}
ORDER = {"attempts": ("started_at", "instance_id", "id"), "incidents": ("created_at", "instance_id", "id")}


@dataclass
class Trouble:
    cause: str
    """An incident's kind, or `unknown`."""
    graph: Graph
    node_id: str
    message: str

    @property
    def kind(self) -> str:
        if self.cause == "unknown":
            return "unknown"
        return "discrepancy" if self.cause in DISCREPANCIES else "incident"

    @property
    def headline(self) -> str:
        node = self.graph.nodes.get(self.node_id)
        return headline(self.cause, node.title if node else self.node_id or "The instance")

    @property
    def detail(self) -> str:
        return beyond(self.headline, self.message)

    @property
    def process(self) -> str:
        return self.graph.process.name or self.graph.process.id


@dataclass
class Entry(Trouble):
    instance: models.Instance
    source: str
    key: list[Any]
    """Its time, its instance's serial number, and its own."""


@dataclass
class Group(Trouble):
    instances: int
    filters: dict[str, str]

    @property
    def is_example(self) -> bool:
        """The other messages may have other values."""
        return mentions_values(self.detail)

    @property
    def query(self) -> str:
        return urlencode(self.filters)

    @property
    def repair(self) -> str:
        """The batch action. An unknown outcome without a verifier has none: each needs a look."""
        if self.cause == "unknown":
            return "verify" if self.node_id in self.graph.verifier else ""
        node = self.graph.nodes.get(self.node_id)
        return "verify" if node and node.verifies else "retry"


@requires(Capability.VIEW)
def page(request: HttpRequest) -> HttpResponse:
    return render(request, "interlock_monitor/attention/page.html")


@region("attention", "interlock_monitor/attention/live.html", every=30)
def _attention(user: Any, query: QueryDict) -> dict[str, Any]:
    kind = query.get("kind", "") if query.get("kind") in KINDS else ""
    incidents = models.Incident.objects.all()
    queues: dict[str, dict[str, QuerySet[Any]]] = {
        "unknown": {"attempts": unknown_attempts()},
        "discrepancy": {"incidents": incidents.filter(kind__in=DISCREPANCIES)},
        "incident": {"incidents": incidents.exclude(kind__in=DISCREPANCIES)},
    }
    counts = {name: paging.count(*sources.values()) for name, sources in queues.items()}
    context = {"kind": kind, "kinds": [(name, label, counts.get(name)) for name, label in KINDS.items()]}
    try:
        queue = _queue(queues.get(kind, {"attempts": unknown_attempts(), "incidents": incidents}), query)
    except InvalidInput as error:
        return context | {"error": str(error)}
    return context | queue | {"groups": _groups(kind)}


def _queue(sources: dict[str, QuerySet[Any]], query: QueryDict) -> dict[str, Any]:
    """Oldest first. The address holds how far each source has been read."""
    parts = []
    for name, rows in sources.items():
        key = paging.key_in(query.get(name, ""), rows.model, ORDER[name])
        part = paging.part_after(rows.select_related("instance"), ORDER[name], key, PAGE)
        parts.append(part.map(partial(_entry, name)))
    found = merged(parts, lambda entry: entry.key, PAGE)
    read = {name: query.get(name, "") for name in ORDER} | {e.source: paging.cursor(e.key) for e in found}
    return {
        "entries": found,
        "next": read if found.more else None,
        "is_first": not any(query.get(name) for name in ORDER),
    }


def _entry(source: str, row: models.Attempt | models.Incident) -> Entry:
    graph = WorkflowEngine.durable().context.catalog.definition_of(row.instance.record).graph
    cause, message = (
        ("unknown", row.record.error) if isinstance(row, models.Attempt) else (row.kind, row.message)
    )
    key = paging.key_of(row, ORDER[source])
    return Entry(cause, graph, row.node_id, message or "", row.instance, source, key)


def _groups(kind: str) -> list[Group]:
    """What several instances have in common, the most frequent first."""
    statistics.catch_up()
    graph_of = cache(lambda *version: WorkflowEngine.durable().deployment(*version).definition.graph)
    groups = [
        Group(
            "unknown",
            graph_of(process, version),
            node_id,
            "",
            total,
            {"definition": process, "unknown": node_id},
        )
        for process, node_id, total, version in _commonest(Metric.UNKNOWN)
    ]
    causes = _commonest(Metric.AFFECTED)
    alike = models.Incident.objects.filter(cause=OuterRef("name"))
    fields = [Subquery(alike.values(name)[:1]) for name in ("kind", "node_id", "message")]
    named = Statistic.objects.filter(kind=Metric.AFFECTED, name__in=[cause for _, cause, *_ in causes])
    examples = {cause: example for cause, *example in named.values_list("name", *fields) if example[0]}
    for process, cause, total, version in causes:
        if cause in examples:  # unless it was repaired a moment ago
            what, node_id, message = examples[cause]
            groups.append(
                Group(what, graph_of(process, version), node_id, message, total, {"incident": cause})
            )
    chosen = [group for group in groups if kind in ("", group.kind)]
    return sorted(chosen, key=lambda group: -group.instances)[:CAUSES]


def _commonest(kind: Metric) -> list[tuple[str, str, int, int]]:
    """A process, a tally's name, the number of instances, and the newest version that any of them is on."""
    rows = (
        Statistic.objects.filter(kind=kind)
        .values_list("definition_id", "name")
        .annotate(total=Sum("count"), newest=Max("version"))
    )
    return list(rows.filter(total__gt=1).order_by("-total", "name")[:PAGE])
