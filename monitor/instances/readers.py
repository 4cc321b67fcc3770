"""What puts history rows of many instances into words, in a number of queries that they do not change."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from monitor.instances.titles import Titles, migrations_of
from workflow_engine import WorkflowEngine
from workflow_engine.core.state import records
from workflow_engine.core.state.run import Run
from workflow_engine.core.state.tables import R
from workflow_engine.runtime.context import EngineContext
from workflow_engine.runtime.transactions.unit_of_work import UnitOfWork
from workflow_engine.store import models


class _ReadAhead:
    """An instance's records, of which some attempts are at hand."""

    small_table = 0

    def __init__(
        self, context: EngineContext, instance: models.Instance, attempts: Mapping[Any, Any]
    ) -> None:
        self._context, self._serial, self._attempts = context, instance.serial, attempts
        self.instance = instance.record

    def select(self, kind: type[R], field: str | None, value: Any) -> Iterable[R]:
        if kind is records.Attempt and field == "id" and (self._serial, value) in self._attempts:
            return [self._attempts[self._serial, value].record]
        stored = self._context.store.instances.read(self.instance.id)
        return stored.select(kind, field, value) if stored else ()


def readers_of(rows: Sequence[models.History]) -> dict[int, tuple[Run, Titles]]:
    """By the instance's serial. The rows must come with their instances."""
    context, instances = WorkflowEngine.durable().context, {row.instance_id: row.instance for row in rows}
    named = {data["attempt"] for row in rows for *_, data in row.transition.events if "attempt" in data}
    found = models.Attempt.objects.filter(instance__in=instances, id__in=named)
    attempts, migrations = {row.pk: row for row in found}, migrations_of(instances)
    reader = UnitOfWork(context)
    reader.now = context.now()
    runs = {serial: reader.open(_ReadAhead(context, row, attempts)) for serial, row in instances.items()}
    return {serial: (run, Titles(run.instance, migrations[serial])) for serial, run in runs.items()}
