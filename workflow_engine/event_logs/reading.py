"""Reads a process's traces a few at a time. Each statement stands alone, so nothing is locked meanwhile."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Max, QuerySet

from workflow_engine.core.state.records import Instance
from workflow_engine.definition.graph import Graph
from workflow_engine.errors import WorkflowError
from workflow_engine.event_logs.steps import Steps
from workflow_engine.event_logs.traces import Trace, Tracer
from workflow_engine.reports.names import Names
from workflow_engine.runtime.context import durable_context
from workflow_engine.runtime.maintenance import search
from workflow_engine.store import models
from workflow_engine.store.codec import from_json
from workflow_engine.store.database import histories, sizes

INSTANCES = 200


@dataclass
class EventLog:
    """The instances of a process that were created in a period, oldest first. Each is read as it is then."""

    process: str
    since: datetime | None = None
    until: datetime | None = None
    lifecycle: bool = False
    hidden: Callable[[set[str]], set[str]] = lambda _: set()
    """Says which of some callers and called instances the reader may not know of."""

    def __post_init__(self) -> None:
        """Raises NotFound for an unknown process."""
        self.name = durable_context().catalog.current(self.process).name or self.process
        self._last = models.Instance.objects.aggregate(last=Max("serial"))["last"] or 0
        self.trace_count = self.event_count = 0

    def variable_names(self) -> list[str]:
        names: set[str] = set()
        after = 0
        while serials := list(self._after(after).values_list("serial", flat=True)[: INSTANCES * 4]):
            names.update(_scalars(serials).values_list("id", flat=True).distinct())
            after = serials[-1]
        return sorted(names)

    def traces(self) -> Iterator[Trace]:
        tracer, after = None, 0
        while rows := sizes.first(self._after(after), INSTANCES):
            if not tracer or any(row.definition_version not in tracer.graphs for row in rows):
                tracer = Tracer(self._graphs(rows), Names(self.process), lifecycle=self.lifecycle)
            for trace in self._traces(tracer, rows):
                self.trace_count += 1
                self.event_count += len(trace.events)
                yield trace
            after = rows[-1].serial

    def _after(self, serial: int) -> QuerySet[models.Instance]:
        rows = search.instances(definition=self.process, created_after=self.since, created_before=self.until)
        return rows.filter(serial__gt=serial, serial__lte=self._last).order_by("serial")

    def _graphs(self, rows: Sequence[models.Instance]) -> dict[int, Graph]:
        """A version that cannot be read stops the export only if an instance is on it."""
        catalog = durable_context().catalog
        found = {row.definition_version: catalog.graph_of(row.record) for row in rows}
        for version in catalog.deployments(self.process):
            with suppress(WorkflowError):
                found[version.number] = version.definition.graph
        return found

    def _traces(self, tracer: Tracer, rows: Sequence[models.Instance]) -> Iterator[Trace]:
        instances = {row.serial: row.record for row in rows}
        variables: dict[int, dict[str, Any]] = defaultdict(dict)
        for serial, name, data in _scalars(list(instances)).values_list("instance_id", "id", "data"):
            variables[serial][name] = from_json(data).get("value")
        transitions = histories.rows_of(instances)
        pending = next(transitions, None)
        for serial, instance in instances.items():
            steps = Steps()
            while pending and pending[0] == serial:
                # It may have gone on since its row was read.
                if (entry := histories.entry_in(pending)).number <= instance.last_event:
                    steps.add(entry)
                pending = next(transitions, None)
            if steps.last_event == instance.last_event or not _is_purged(serial):
                self._hide_relatives(instance, steps)
                yield tracer.trace(instance, dict(sorted(variables.pop(serial, {}).items())), steps)

    def _hide_relatives(self, instance: Instance, steps: Steps) -> None:
        hidden = self.hidden({it for it in (instance.parent_id, *(step.called for step in steps.all)) if it})
        instance.parent_id = None if instance.parent_id in hidden else instance.parent_id
        for step in steps.all:
            step.called = None if step.called in hidden else step.called


def _is_purged(serial: int) -> bool:
    return not models.Instance.objects.filter(serial=serial).exists()


def _scalars(serials: Sequence[int]) -> QuerySet[models.Variable]:
    """Only a short scalar has a text for searching, so no large value is read."""
    return models.Variable.objects.filter(instance__in=serials).exclude(text=None)
