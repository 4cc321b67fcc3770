"""Rows as the runtime's views, with every digit, and in a number of queries that the rows do not change."""

from collections.abc import Sequence
from typing import Any, TypeVar

from django.db.models import QuerySet, prefetch_related_objects

from workflow_engine.api.http.pages import Paged
from workflow_engine.api.http.routes import ApiRequest
from workflow_engine.core.state import records
from workflow_engine.errors import RestorePending
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.runtime.snapshots import Event, ProcessSnapshot, every_digit
from workflow_engine.store import models
from workflow_engine.store.base import HistoryEntry
from workflow_engine.store.database import feed, sizes
from workflow_engine.store.parts import Part

Q = TypeVar("Q", bound=QuerySet[Any])


class OfInstances(Paged):
    instance: str | None = None
    """An instance's id."""
    definition: str | None = None
    """A process's id."""
    node: str | None = None

    def narrow(self, rows: Q, **more: Any) -> Q:
        """None does not filter."""
        wanted = {
            "instance__id": self.instance,
            "instance__definition_id": self.definition,
            "node_id": self.node,
            **more,
        }
        given = {name: value for name, value in wanted.items() if value is not None}
        return rows.select_related("instance").filter(**given)


@every_digit()
def snapshots(call: ApiRequest, rows: list[models.Instance]) -> list[ProcessSnapshot]:
    prefetch_related_objects(rows, "variables")
    return [
        ProcessSnapshot.of(
            record := row.record,
            {variable.id: variable.record.value for variable in row.variables.all()},
            call.engine.context.catalog.definition_of(record).graph,
        )
        for row in rows
    ]


@every_digit()
def events(instance_id: str, transition: HistoryEntry, after: int = 0) -> list[Event]:
    return list(Event.each_of(instance_id, transition, after))


def feed_after(cursor: str, limit: int) -> tuple[Part[feed.Entry], str]:
    """While a restore is pending, a cursor that has not plainly expired may yet do so."""
    pending = WorkflowEngine.durable().context.store.restores.pending()
    found = feed.read(feed.head() if cursor == "now" else cursor, limit)
    if pending:
        raise RestorePending(pending)
    return found


def with_attempts(rows: Sequence[Any]) -> list[tuple[records.Instance, Any, records.Attempt]]:
    """For tasks and intents, which share their key with the attempt that holds their inputs."""
    found = sizes.attempts_of(rows)
    return [(row.instance.record, row.record, found[row.pk].record) for row in rows if row.pk in found]
