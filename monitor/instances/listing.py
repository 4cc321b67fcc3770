"""The list of instances."""

from typing import Any
from urllib.parse import urlencode

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render

from monitor import statistics
from monitor.live import region
from monitor.models import Contribution
from workflow_engine import WorkflowEngine
from workflow_engine.access import Capability
from workflow_engine.access.guards import requires
from workflow_engine.core.state.lifecycle import ProcessState
from workflow_engine.core.state.records import Wait
from workflow_engine.definition.model import CONTAINERS, Kind
from workflow_engine.errors import InvalidInput, NotFound
from workflow_engine.queries import paging
from workflow_engine.runtime.arguments import is_storable, tidy
from workflow_engine.runtime.maintenance import search
from workflow_engine.store import models

PAGE = 50
NODES_NAMED = 2
MOST_SCANNED = 100_000
MOST_SIMILAR = 5
FOLLOWERS = CONTAINERS | {Kind.PARALLEL_GATEWAY, Kind.INCLUSIVE_GATEWAY}
SORTS = {
    "id": ("id",),
    "process": ("definition_id", "state", "serial"),
    "state": ("state", "serial"),
    "created": ("serial",),
    "updated": ("updated_at", "serial"),
}
NEWEST = "-created"
COLUMNS = (("id", "Instance"), ("process", "Process"), ("state", "State"), ("", "At"))
TIMES = (("created", "Created"), ("updated", "Last change"))
WAITS = {
    Wait.PERSON: "A person",
    Wait.EVENT: "A message, signal or timer",
    Wait.WORKER: "A worker",
    Wait.RESULT: "A call in flight",
    Wait.JOIN: "Another branch",
    Wait.CALLED_INSTANCE: "A called instance",
    Wait.BLOCKED: "Evidence (blocked)",
    Wait.SETTLEMENT: "A settlement",
    Wait.INCIDENT: "An incident’s repair",
}
FURTHER = ("version", "node", "wait", "created_after", "created_before", "id", "variable", "parent")


def filters_in(query: QueryDict) -> dict[str, str]:
    given = {name: query.get(name, "").strip() for name in search.FILTERS}
    given["state"] = ",".join(filter(None, query.getlist("state")))
    label = given.pop("label")  # a batch's page links back with it
    given["node"] = given["node"] or label
    return {name: value for name, value in given.items() if value}


def as_meant(filters: dict[str, str]) -> dict[str, str]:
    """The field for a node takes its id, or else the label that the list shows."""
    node = filters.get("node", search.WHOLE_PROCESS)
    if node == search.WHOLE_PROCESS or any(node in graph.nodes for *_, graph in search.graphs(filters)):
        return filters
    return {"label" if name == "node" else name: value for name, value in filters.items()}


def order_in(query: QueryDict) -> tuple[str, tuple[str, ...], bool]:
    sort = query.get("sort", "")
    sort = sort if sort.removeprefix("-") in SORTS else NEWEST
    fields = SORTS[sort.removeprefix("-")]
    if fields == SORTS["created"] and (query.get("created_after") or query.get("created_before")):
        fields = ("created_at", *fields)  # so that one index both filters and sorts
    return sort, fields, sort.startswith("-")


@requires(Capability.VIEW)
def page(request: HttpRequest) -> HttpResponse:
    if request.GET.get("open") != "only":
        return render(request, "interlock_monitor/instances/page.html")
    # The finder goes straight to the instance with that id, or to the only one that matches.
    text = request.GET.get("text", "").strip()
    found = list(models.Instance.objects.filter(id=text)) if is_storable(text) else []
    found = found or list(search.instances(text=text)[:2])
    if text and len(found) == 1:
        return redirect("interlock_monitor:instance", found[0].id)
    return redirect(f"{request.path}?{urlencode({'text': text})}")


@region("instances", "interlock_monitor/instances/live.html", every=30)
def _instances(user: Any, query: QueryDict) -> dict[str, Any]:
    filters, (sort, fields, descending) = filters_in(query), order_in(query)
    context = _choices(filters) | {
        "filters": filters,
        "filter_query": urlencode(filters),
        "further": sum(name in filters for name in FURTHER),
        "sort": "" if sort == NEWEST else sort,
        "columns": [_column(name, label, sort) for name, label in (*COLUMNS, *TIMES)],
    }
    try:
        matching = search.instances(**as_meant(filters))
        key = paging.key_in(query.get("after", ""), models.Instance, fields)
    except InvalidInput as error:
        return context | {"error": str(error)}
    # The tallies have an index on the last change, which instances lack.
    is_tallied = fields == SORTS["updated"] and not filters and statistics.catch_up()
    shares = Contribution.objects.filter(instance__isnull=False).select_related("instance")
    ordered: QuerySet[Any] = shares if is_tallied else matching
    found = paging.after(ordered, fields, key, PAGE + 1, descending=descending)
    context |= {
        "rows": [_row(row.instance if is_tallied else row) for row in found[:PAGE]],
        "total": str(len(found)) if key is None and len(found) <= PAGE else paging.count(matching),
        "next": paging.cursor(paging.key_of(found[PAGE - 1], fields)) if len(found) > PAGE else "",
    }
    if not context["rows"] and "text" in filters:
        context["similar"] = _ids_containing(filters["text"])
    return context


def _ids_containing(text: str) -> list[str]:
    """People know "4711" of "Order-4711". No index serves this, so only the newest are read."""
    rows = models.Instance.objects.order_by("-serial")
    newest = rows.values_list("serial", flat=True).first() or 0
    similar = rows.filter(serial__gt=newest - MOST_SCANNED, id__icontains=tidy(text))
    return list(similar.values_list("id", flat=True)[:MOST_SIMILAR])


def _row(row: models.Instance) -> dict[str, Any]:
    record = row.record
    graph = WorkflowEngine.durable().context.catalog.definition_of(record).graph
    nodes = [graph.nodes[node_id] for node_id in record.tokens]
    # A subprocess or a join only waits for the others.
    telling = [node for node in nodes if node.kind not in FOLLOWERS] or nodes
    places = [(node.title, record.tokens[node.id]) for node in telling]
    return {
        "instance": row,
        "process": graph.process.name or row.definition_id,
        "places": places[:NODES_NAMED],
        "elsewhere": len(places[NODES_NAMED:]),
        "reason": record.reason,
        "trouble": "unknown" if record.unsettled else "failed",
    }


def _column(name: str, label: str, sort: str) -> dict[str, Any]:
    is_time = name in dict(TIMES)
    order = {name: "ascending", f"-{name}": "descending"}.get(sort)
    then = f"-{name}" if order == "ascending" or (is_time and not order) else name
    return {"label": label, "sort": name and then, "order": order, "is_time": is_time}


def _choices(filters: dict[str, str]) -> dict[str, Any]:
    """What the address asks for is among them, so that the form never drops it."""
    versions = models.Deployment.objects.order_by("definition_id", "number")
    processes = dict(versions.values_list("definition_id", "name"))
    chosen, state = filters.get("definition"), filters.get("state")
    states = {str(it): it.capitalize() for it in ProcessState}
    states["created,running,suspended"] = "Not ended"
    nodes = {}
    if chosen in processes:
        version = filters.get("version", "")
        number = int(version) if version.isdecimal() and len(version) < 10 else None
        try:
            graph = WorkflowEngine.durable().deployment(chosen, number).definition.graph
            nodes = {
                id_: f"{node.title} ({id_})" if node.is_nameless else node.title
                for id_, node in graph.nodes.items()
            }
        except NotFound:
            pass
    elif chosen:
        processes[chosen] = chosen
    if state:
        states.setdefault(state, state.replace(",", ", ").capitalize())
    waits = {str(wait): label for wait, label in WAITS.items()}
    if wait := filters.get("wait"):
        waits.setdefault(wait, wait)
    return {
        "processes": list(processes.items()),
        "states": list(states.items()),
        "nodes": list(nodes.items()),
        "waits": list(waits.items()),
    }
