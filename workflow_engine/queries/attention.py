"""What waits for an operator: unknown outcomes, discrepancies and incidents, in ended instances too."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from django.db.models import OuterRef, QuerySet, Subquery

from workflow_engine.core.state.records import IncidentKind, IntentState
from workflow_engine.definition.graph import Graph
from workflow_engine.queries import paging, visibility
from workflow_engine.runtime.context import durable_context
from workflow_engine.runtime.maintenance.search import unknown_attempts
from workflow_engine.store import models
from workflow_engine.store.causes import mentions_values as mentions_values
from workflow_engine.store.parts import Part, merged

DISCREPANCIES = (IncidentKind.DISCREPANCY, IncidentKind.CONTRADICTION)
ORDER = {"attempts": ("started_at", "instance_id", "id"), "incidents": ("created_at", "instance_id", "id")}
"""The two tables that the queue is merged from, and the key of each."""


class Problem(NamedTuple):
    kind: str
    """An incident's kind, or `unknown` for an unknown outcome."""
    node_id: str
    message: str = ""

    @property
    def category(self) -> str:
        if self.kind == "unknown":
            return "unknown"
        return "discrepancy" if self.kind in DISCREPANCIES else "incident"


@dataclass
class Entry:
    problem: Problem
    graph: Graph
    instance_id: str
    title: str | None
    state: str
    source: str
    key: list[Any]
    """The values of `ORDER[source]`."""


def counts(user: Any) -> dict[str, str]:
    """Counts the problems of each category, up to the pager's limit."""
    categories = ("unknown", "discrepancy", "incident")
    return {category: paging.count(*_sources(user, category).values()) for category in categories}


def queue(user: Any, category: str, cursors: Mapping[str, str], size: int) -> Part[Entry]:
    """Lists problems, oldest first. `cursors` says how far each source has been read."""
    parts = []
    for name, rows in _sources(user, category).items():
        key = paging.key_in(cursors[name], rows.model, ORDER[name])
        part = paging.part_after(rows.select_related("instance"), ORDER[name], key, size, descending=False)
        parts.append(part.map(partial(_entry, name)))
    return merged(parts, lambda entry: entry.key, size)


def example(user: Any, cause: str) -> Problem | None:
    """Returns one open incident that has this cause."""
    row = _incidents(user).filter(cause=cause).values_list(*Problem._fields).first()
    return row and Problem(*row)


def examples(user: Any, causes: QuerySet[Any]) -> dict[str, Problem]:
    """Does what `example` does for many causes in one query. The caller's own rows give each `name`."""
    alike = _incidents(user).filter(cause=OuterRef("name"))
    rows = causes.values_list("name", *(Subquery(alike.values(field)[:1]) for field in Problem._fields))
    return {cause: Problem(*fields) for cause, *fields in rows if fields[0]}


def after_restore(user: Any) -> dict[str, Any]:
    """Says why a restore is `pending`, and how many instances are `fenced`, and how many `intents`."""
    fenced = visibility.instances(user).filter(fenced=True).count()
    intents = visibility.visible(user, models.Intent.objects.filter(state=IntentState.FENCED))
    pending = durable_context().store.restores.pending()
    return {"pending": pending, "fenced": fenced, "intents": fenced and intents.count()}


def _sources(user: Any, category: str) -> dict[str, QuerySet[Any]]:
    attempts, incidents = visibility.visible(user, unknown_attempts()), _incidents(user)
    match category:
        case "unknown":
            return {"attempts": attempts}
        case "discrepancy":
            return {"incidents": incidents.filter(kind__in=DISCREPANCIES)}
        case "incident":
            return {"incidents": incidents.exclude(kind__in=DISCREPANCIES)}
    return {"attempts": attempts, "incidents": incidents}


def _incidents(user: Any) -> QuerySet[models.Incident]:
    return visibility.visible(user, models.Incident.objects.all())


def _entry(source: str, row: models.Attempt | models.Incident) -> Entry:
    if isinstance(row, models.Attempt):
        problem = Problem("unknown", row.node_id, row.record.error or "")
    else:
        problem = Problem(row.kind, row.node_id, row.message)
    instance, key = row.instance, paging.key_of(row, ORDER[source])
    graph = durable_context().catalog.graph_of(instance.record)
    return Entry(problem, graph, instance.id, instance.title, instance.state, source, key)
