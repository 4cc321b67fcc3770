"""Rows as the runtime's views, with every digit, and in a number of queries that the rows do not change."""

from django.db.models import prefetch_related_objects

from workflow_engine.api.http.routes import ApiRequest
from workflow_engine.runtime.snapshots import Event, ProcessSnapshot, every_digit
from workflow_engine.store import models
from workflow_engine.store.base import HistoryEntry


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
