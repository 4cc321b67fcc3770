"""Finds instances. The filters are those of `runtime.maintenance.search`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import QuerySet

from workflow_engine.definition.graph import Graph
from workflow_engine.queries import paging, visibility
from workflow_engine.runtime.arguments import is_storable, tidy
from workflow_engine.runtime.context import durable_context
from workflow_engine.runtime.engine import ProcessInstance, WorkflowEngine
from workflow_engine.runtime.maintenance import retention, search
from workflow_engine.runtime.operations.public_ids import no_owner
from workflow_engine.runtime.snapshots import ProcessSnapshot, every_digit
from workflow_engine.runtime.transactions.unit_of_work import not_found
from workflow_engine.store import models
from workflow_engine.store.database import sizes

MOST_SCANNED = 100_000
SORTS = {
    "id": ("id",),
    "process": ("definition_id", "state", "serial"),
    "state": ("state", "serial"),
    "created": ("serial",),
    "updated": ("updated_at", "serial"),
}
"""The columns of each order. A `-` before its name reverses an order."""


class Row(NamedTuple):
    """An instance without its variables."""

    serial: int
    id: str
    definition_id: str
    definition_version: int
    state: str
    attention: bool
    fenced: bool
    created_at: datetime
    updated_at: datetime
    graph: Graph
    tokens: Mapping[str, int]
    reason: str | None
    has_unknown_outcome: bool


def get(user: Any, instance_id: str) -> ProcessInstance:
    """Returns a handle on the instance. A hidden one raises the same `NotFound` as a missing one."""
    instance = WorkflowEngine.durable().instance(instance_id)
    if _is_hidden(user, instance):
        raise not_found(instance.id)
    return instance


def owner_of(user: Any, public_id: str) -> ProcessInstance:
    """Returns a handle on the instance that an attempt, a user task, an intent or an incident belongs to."""
    instance = WorkflowEngine.durable().instance_of(public_id)
    if _is_hidden(user, instance):
        raise no_owner(public_id)
    return instance


def find(user: Any, at: paging.Position, **filters: Any) -> paging.Page[ProcessSnapshot]:
    """Lists instances with their variables, newest first."""
    page = at.read(_matching(user, filters), ["-serial"], sizes.variables_size())
    return page.with_rows(_snapshots(page.rows))


def listing(
    user: Any,
    filters: Mapping[str, str],
    sort: str,
    after: str,
    size: int,
    index: QuerySet[Any] | None = None,
) -> tuple[paging.Page[Row], str]:
    """Returns the page that follows the cursor `after`, and how many instances match.

    Instances have no index on `updated_at`. A caller whose own table has one, and a row for every
    `instance`, may pass that table as `index` when there are no filters.
    """
    matching, fields = _matching(user, filters), SORTS[sort.removeprefix("-")]
    if fields == SORTS["created"] and filters.keys() & search.TIME_FILTERS:
        fields = ("created_at", *fields)  # so that one index both filters and sorts
    key = paging.key_in(after, models.Instance, fields)
    ordered = matching if index is None else visibility.visible(user, index.select_related("instance"))
    found: list[Any] = paging.after(ordered, fields, key, size + 1, descending=sort.startswith("-"))
    rows = [_row(row if index is None else row.instance) for row in found[:size]]
    following = paging.cursor(paging.key_of(found[size - 1], fields)) if len(found) > size else None
    return paging.Page(rows, None, following), paging.count(matching) if key or following else str(len(rows))


def export(user: Any, filters: Mapping[str, str], sort: str, size: int) -> Iterator[list[ProcessSnapshot]]:
    """Checks the filters at once, and then reads all that match, `size` at a time."""
    # With a key that can change, a long download would have an instance twice or miss it.
    rows, fields = _matching(user, filters), SORTS[sort.removeprefix("-")][-1:]

    def parts() -> Iterator[list[ProcessSnapshot]]:
        key, descending, beside = None, sort.startswith("-"), sizes.variables_size()
        while found := paging.part_after(rows, fields, key, size, descending=descending, beside=beside):
            key = paging.key_of(found[-1], fields)
            yield _snapshots(found)

    return parts()


def newest(user: Any, limit: int) -> list[Row]:
    return list(map(_row, _matching(user, {})[:limit]))


def only_match(user: Any, text: str) -> str | None:
    """Returns the id that equals the text, or else that of the only instance that a search for it finds."""
    if is_storable(text) and visibility.instances(user).filter(id=text).exists():
        return text
    found = list(_matching(user, {"text": text}).values_list("id", flat=True)[:2])
    return found[0] if text and len(found) == 1 else None


def ids_containing(user: Any, text: str, limit: int) -> list[str]:
    """Finds "Order-4711" by "4711". No index serves this, so only the newest instances are read."""
    rows = _matching(user, {})
    last = rows.values_list("serial", flat=True).first() or 0
    similar = rows.filter(serial__gt=last - MOST_SCANNED, id__icontains=tidy(text))
    return list(similar.values_list("id", flat=True)[:limit])


def resolve_node(user: Any, filters: dict[str, str]) -> dict[str, str]:
    """Turns the filter `node` into `label` if no node has that id, since people type either."""
    node = filters.get("node", search.WHOLE_PROCESS)
    graphs = (graph for process, _, graph in search.graphs(filters) if visibility.is_visible(user, process))
    if node == search.WHOLE_PROCESS or any(node in graph.nodes for graph in graphs):
        return filters
    return {"label" if name == "node" else name: value for name, value in filters.items()}


def oldest_end(user: Any) -> datetime | None:
    ended = visibility.instances(user).filter(ended_at__isnull=False)
    return ended.order_by("ended_at").values_list("ended_at", flat=True).first()


def purgeable(user: Any, cutoff: datetime) -> list[int]:
    """Lists the serials of the instances that a purge would remove now."""
    visibility.require_all_visible(user)
    return retention.removable(cutoff)


def _matching(user: Any, filters: Mapping[str, Any]) -> QuerySet[models.Instance]:
    return visibility.visible(user, search.instances(**filters), "definition_id")


def _row(row: models.Instance) -> Row:
    record = row.record
    graph = durable_context().catalog.definition_of(record).graph
    columns = {name: value for name, value in vars(row).items() if name in Row._fields}
    return Row(
        **columns,
        graph=graph,
        tokens=record.tokens,
        reason=record.reason,
        has_unknown_outcome=bool(record.unsettled),
    )


@every_digit()
def _snapshots(rows: Sequence[models.Instance]) -> list[ProcessSnapshot]:
    catalog = durable_context().catalog
    variables: dict[int, dict[str, Any]] = defaultdict(dict)
    for variable in models.Variable.objects.filter(instance__in=rows).order_by("instance_id", "id"):
        variables[variable.instance_id][variable.id] = variable.record.value
    return [
        ProcessSnapshot.of(record := row.record, variables[row.serial], catalog.definition_of(record).graph)
        for row in rows
    ]


def _is_hidden(user: Any, instance: ProcessInstance) -> bool:
    # Finding the process costs a query, which a user who sees everything does not pay.
    processes = visibility.visible_processes(user)
    return processes is not None and instance.definition.id not in processes
