"""What nodes were called in the versions that an instance has run on."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, partial
from typing import NamedTuple

from workflow_engine import WorkflowEngine
from workflow_engine.core.operations.migration import REMOVED
from workflow_engine.core.state.records import Instance
from workflow_engine.store.models import History


class Migration(NamedTuple):
    event: int
    before: int
    """The version that the instance left."""


class Titles:
    def __init__(self, instance: Instance, migrations: Sequence[Migration]) -> None:
        self._migrations = migrations
        self._graph_of = cache(partial(WorkflowEngine.durable().context.catalog.graph_of, instance))

    def of(self, node_id: str | None, event: int | None = None) -> str:
        """As of that event. Without one, as of the last version that had the node."""
        if not node_id:
            return "The instance"
        left = [it.before for it in self._migrations if event and it.event >= event][:1]
        current = [] if node_id.endswith(REMOVED) else [None]
        for version in (*left, *current, *(it.before for it in reversed(self._migrations))):
            if node := self._graph_of(version).nodes.get(node_id.removesuffix(REMOVED)):
                return node.title
        return node_id


def migrations_of(serials: Iterable[int]) -> defaultdict[int, list[Migration]]:
    """By instance, oldest first."""
    found: defaultdict[int, list[Migration]] = defaultdict(list)
    rows = History.objects.filter(instance__in=serials, events__contains='"instance.migrated"')
    for row in rows.order_by("pk"):
        first, _, _, events = row.transition
        found[row.instance_id] += [
            Migration(number, data["before"])
            for number, (kind, _, _, data) in enumerate(events, first)
            if kind == "instance.migrated"
        ]
    return found
